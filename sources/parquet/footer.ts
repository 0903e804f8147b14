import { foldName, getOrCreate, messageOf, QuernError } from '../../core/connector/index.ts';
import { type DataFile, openFile } from '../files/data-file.ts';
import { check } from '../files/errors.ts';
import { unreadableFooter } from './errors.ts';
import { parseFileMetadata, type RowGroup } from './metadata.ts';
import { columnsOf, type FileColumn } from './schema.ts';

/** A file ends with its metadata, the metadata's size, and the magic word. */
const TAIL_SIZE = 8;
/** Enough for most footers, which then take one request. */
const FOOTER_GUESS = 64 << 10;
const MAGIC = 'PAR1';
const ENCRYPTED_MAGIC = 'PARE';
/** Counted as stored; parsed footers take several times as much. */
const CACHE_SIZE = 8 << 20;

export interface Footer {
  readonly file: DataFile;
  readonly size: number;
  /** By folded name, in the file's order. */
  readonly columns: ReadonlyMap<string, FileColumn>;
  readonly rowGroups: readonly RowGroup[];
}

async function readMetadata(file: DataFile, signal: AbortSignal | undefined): Promise<Buffer> {
  check(file.size >= MAGIC.length + TAIL_SIZE, `it has only ${file.size} bytes`);
  const opened = openFile(file, signal);
  try {
    const ending = Buffer.allocUnsafe(Math.min(file.size, FOOTER_GUESS));
    await opened.read(ending, file.size - ending.length);
    const tail = ending.subarray(-TAIL_SIZE);
    const magic = tail.toString('latin1', 4);
    check(magic !== ENCRYPTED_MAGIC, 'it is encrypted');
    check(magic === MAGIC, `it does not end with '${MAGIC}', so it is truncated or in another format`);
    const size = tail.readUInt32LE();
    check(size <= file.size - TAIL_SIZE, 'its footer claims to be larger than the file');
    if (size + TAIL_SIZE <= ending.length) return Buffer.from(ending.subarray(-TAIL_SIZE - size, -TAIL_SIZE));
    const metadata = Buffer.alloc(size);
    await opened.read(metadata, file.size - TAIL_SIZE - size);
    return metadata;
  } finally {
    opened.close();
  }
}

function parseFooter(file: DataFile, metadata: Buffer): Footer {
  let parsed: { list: FileColumn[]; rowGroups: RowGroup[] };
  try {
    const { elements, rowGroups } = parseFileMetadata(metadata);
    parsed = { list: columnsOf(elements), rowGroups };
  } catch (cause) {
    throw new Error(`its footer is damaged (${messageOf(cause)})`, { cause });
  }
  const columns = new Map<string, FileColumn>();
  for (const column of parsed.list) {
    check(!columns.has(foldName(column.name)), `two of its columns are named '${column.name}'`);
    columns.set(foldName(column.name), column);
  }
  return { file, size: metadata.length, columns, rowGroups: parsed.rowGroups };
}

/** By path, with the least recently used first. */
const cache = new Map<string, Footer>();
let cachedSize = 0;

function forget(path: string): void {
  cachedSize -= cache.get(path)?.size ?? 0;
  cache.delete(path);
}

function remember(footer: Footer): Footer {
  forget(footer.file.path);
  for (const path of cache.keys()) {
    if (cachedSize + footer.size <= CACHE_SIZE) break;
    forget(path);
  }
  cache.set(footer.file.path, footer);
  cachedSize += footer.size;
  return footer;
}

async function readFooter(file: DataFile, signal: AbortSignal | undefined): Promise<Footer> {
  try {
    return parseFooter(file, await readMetadata(file, signal));
  } catch (cause) {
    signal?.throwIfAborted();
    if (cause instanceof QuernError) throw cause;
    throw unreadableFooter({ path: file.path, reason: messageOf(cause) }, { cause });
  }
}

/** For files that their paths do not identify, and that must not outlive their query. */
const privateFooters = new WeakMap<DataFile, Promise<Footer>>();

/** Each thread parses a footer once for each version of the file. */
export async function footerOf(file: DataFile, signal?: AbortSignal): Promise<Footer> {
  if (file.readHere) return getOrCreate(privateFooters, file, () => readFooter(file, signal));
  const cached = cache.get(file.path);
  const isCurrent = cached?.file.version === file.version && cached.file.size === file.size;
  return remember(isCurrent ? cached : await readFooter(file, signal));
}
