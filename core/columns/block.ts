/**
 * A block is a batch as one self-describing run of bytes: the form in which rows are cached and exchanged.
 * It starts with a header of `HEADER_WORDS` 32-bit words for each column, and every buffer is 8-byte aligned.
 */

import { closeSync, openSync, readSync } from 'node:fs';
import { alignUp, sumOf } from '../collections.ts';
import { defineError, messageOf } from '../errors.ts';
import { copyBytes } from '../memory/copy.ts';
import { type Storage, WIDTH } from '../storage.ts';
import { type Batch, type ColumnData, type FlatColumn, fixedValues, lengthOf } from './batch.ts';

export interface Block {
  readonly rowCount: number;
  /** Only the header, if the block is in a file or on another machine. */
  readonly bytes: Uint8Array;
  readonly file?: { readonly path: string; readonly position: number; readonly size: number } | undefined;
  /** Set if a pool's worker holds it. The engine fetches it for whatever task reads it. */
  readonly remote?: { readonly size: number } | undefined;
}

const STORAGES: readonly Storage[] = ['i8', 'i16', 'i32', 'i64', 'i128', 'f32', 'f64', 'bytes'];
const CODE_ARRAYS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array } as const;

/** Storage, entry count and code width, then the positions of the values, bytes, validity and codes (0 for none). */
const HEADER_WORDS = 7;

export const headerSizeOf = (columnCount: number): number => alignUp(4 * HEADER_WORDS * columnCount, 8);

const entriesOf = (column: ColumnData): FlatColumn => (column.storage === 'dictionary' ? column.dictionary : column);

function buffersOf(column: ColumnData): (ArrayBufferView | undefined)[] {
  const entries = entriesOf(column);
  const codes = column.storage === 'dictionary' ? column.codes : undefined;
  if (entries.storage !== 'bytes') return [entries.values, undefined, entries.valid, codes];
  return [entries.offsets, entries.bytes.subarray(0, entries.offsets.at(-1)), entries.valid, codes];
}

export const byteSizeOf = (column: ColumnData): number => sumOf(buffersOf(column), (buffer) => buffer?.byteLength ?? 0);

/** Copies columns into bytes from `allocate`, which must be 8-byte aligned. */
export function writeBlock(
  rowCount: number,
  columns: readonly ColumnData[],
  allocate: (size: number) => Uint8Array,
): Block {
  const buffers = columns.map(buffersOf);
  const headerSize = headerSizeOf(columns.length);
  const bytes = allocate(
    buffers.flat().reduce((size, buffer) => size + alignUp(buffer?.byteLength ?? 0, 8), headerSize),
  );
  const header = new Uint32Array(bytes.buffer, bytes.byteOffset, HEADER_WORDS * columns.length);
  const target = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  let end = headerSize;
  const append = (buffer: ArrayBufferView | undefined): number => {
    if (!buffer) return 0;
    const start = end;
    copyBytes(target, start, new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength));
    end += alignUp(buffer.byteLength, 8);
    return start;
  };
  columns.forEach((column, i) => {
    const entries = entriesOf(column);
    const codeWidth = column.storage === 'dictionary' ? column.codes.BYTES_PER_ELEMENT : 0;
    header.set(
      [STORAGES.indexOf(entries.storage), lengthOf(entries), codeWidth, ...buffers[i].map(append)],
      HEADER_WORDS * i,
    );
  });
  return { rowCount, bytes };
}

const spillLost = defineError(
  'SPILL_FAILED',
  (p: { path: string; reason: string }) => `Rows that were spilled to '${p.path}' cannot be read back: ${p.reason}.`,
);

function bytesOf({ bytes, file }: Block, offset: number, size: number): Uint8Array {
  if (!file) return bytes.subarray(offset, offset + size);
  const target = Buffer.allocUnsafeSlow(size);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file.path, 'r');
    if (readSync(descriptor, target, 0, size, file.position + offset) < size) throw new Error('the file is too short');
    return target;
  } catch (cause) {
    throw spillLost({ path: file.path, reason: messageOf(cause) }, { cause });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function readEntries(block: Block, header: Uint32Array, start: number, end: number): FlatColumn {
  const [storage, valuesAt, bytesAt, validAt] = [STORAGES[header[0]], header[3], header[4], header[5]];
  const count = end - start;
  const valid = validAt === 0 ? undefined : bytesOf(block, validAt + start, count);
  if (storage !== 'bytes') {
    const { buffer, byteOffset } = bytesOf(block, valuesAt + start * WIDTH[storage], count * WIDTH[storage]);
    return { storage, values: fixedValues(storage, buffer, byteOffset, count), valid };
  }
  const { buffer, byteOffset } = bytesOf(block, valuesAt + 4 * start, 4 * (count + 1));
  const offsets = new Int32Array(buffer, byteOffset, count + 1);
  const skipped = block.file ? offsets[0] : 0;
  for (let i = 0; skipped > 0 && i <= count; i++) offsets[i] -= skipped;
  return { storage, offsets, bytes: bytesOf(block, bytesAt + skipped, offsets[count]), valid };
}

/** Whether a column may hold NULLs, which the header alone tells. */
export const hasNullsIn = ({ bytes }: Block, index: number): boolean =>
  new Uint32Array(bytes.buffer, bytes.byteOffset + 4 * HEADER_WORDS * index, HEADER_WORDS)[5] !== 0;

/** The block's rows from `start` up to `end`. Nothing is copied, and from a file only what is asked for is read. */
export function readBlock(block: Block, start = 0, end = block.rowCount): Batch {
  const column = (index: number): ColumnData => {
    const header = new Uint32Array(block.bytes.buffer, block.bytes.byteOffset + 4 * HEADER_WORDS * index, HEADER_WORDS);
    const [entryCount, codeWidth, codesAt] = [header[1], header[2] as 0 | 1 | 2 | 4, header[6]];
    if (codeWidth === 0) return readEntries(block, header, start, end);
    const { buffer, byteOffset } = bytesOf(block, codesAt + start * codeWidth, (end - start) * codeWidth);
    const codes = new CODE_ARRAYS[codeWidth](buffer as ArrayBuffer, byteOffset, end - start);
    return { storage: 'dictionary', codes, dictionary: readEntries(block, header, 0, entryCount) };
  };
  return { rowCount: end - start, column };
}
