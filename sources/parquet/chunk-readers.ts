import type { Arena, Shelf } from '../../core/connector/index.ts';
import type { ByteRange, OpenFile } from '../files/data-file.ts';
import { columnFailure } from '../files/errors.ts';
import { loadCodec } from './codecs.ts';
import { unsupportedColumn } from './errors.ts';
import type { Footer } from './footer.ts';
import type { ColumnChunk, RowGroup } from './metadata.ts';
import { PageBodies } from './page-bodies.ts';
import type { PageSpot } from './page-index.ts';
import { PageReader } from './page-reader.ts';
import type { Leaf } from './schema.ts';

/** A row group that is being scanned. */
export interface OpenGroup {
  readonly footer: Footer;
  readonly group: RowGroup;
  readonly file: OpenFile;
  readonly arena: Arena;
  readonly shelf?: Shelf | undefined;
}

/** Old versions of parquet-mr leave the dictionary's header out of a chunk's size. */
const UNCOUNTED_HEADER_SIZE = 100;

export const withinFile = ({ file }: Footer, start: number, size: number): ByteRange => ({
  start: Math.min(start, file.size),
  end: Math.min(start + size, file.size),
});

export const extentOf = (footer: Footer, { start, size }: ColumnChunk): ByteRange =>
  withinFile(footer, start, size + UNCOUNTED_HEADER_SIZE);

export function bytesAt(file: OpenFile, { start, end }: ByteRange): Uint8Array {
  const bytes = new Uint8Array(end - start);
  file.readNow(bytes, start);
  return bytes;
}

/** Reads nothing from the file until pages are asked for. */
export async function openLeaf(
  { footer, group, file, arena, shelf }: OpenGroup,
  column: string,
  leaf: Leaf,
  spots?: readonly PageSpot[],
): Promise<PageReader> {
  const { path } = footer.file;
  const refuse = (what: string): Error => unsupportedColumn({ path, column, what });
  const chunk = group.chunks[leaf.index];
  if (leaf.unsupported) throw refuse(leaf.unsupported);
  if (!chunk) throw refuse('data that is encrypted or in another file');
  if (leaf.repetition === 0 && chunk.valueCount !== group.rowCount) {
    throw columnFailure(
      path,
      column,
      new Error(`a row group of ${group.rowCount} rows has ${chunk.valueCount} values`),
    );
  }
  const decompress = await loadCodec(chunk.codec);
  if (!decompress) throw refuse(`${chunk.codec ?? 'unknown'} compression`);
  const bodies = new PageBodies({ path, file, codec: chunk.codec, decompress, arena, shelf });
  return new PageReader({ file, end: extentOf(footer, chunk).end, leaf, chunk, spots, bodies, arena });
}
