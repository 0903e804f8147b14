/**
 * A block is a batch as one self-describing run of bytes: the form in which rows are cached and exchanged.
 * It starts with a header of `HEADER_WORDS` 32-bit words for each column, and every buffer is 8-byte aligned.
 */
import { alignUp, sumOf } from '../collections.ts';
import { copyBytes } from '../memory/copy.ts';
import type { Storage } from '../storage.ts';
import { type Batch, type ColumnData, type FlatColumn, fixedValues, lengthOf } from './batch.ts';

export interface Block {
  readonly rowCount: number;
  readonly bytes: Uint8Array;
}

const STORAGES: readonly Storage[] = ['i8', 'i16', 'i32', 'i64', 'i128', 'f32', 'f64', 'bytes'];
const CODE_ARRAYS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array } as const;

/** Storage, entry count and code width, then the positions of the values, bytes, validity and codes (0 for none). */
const HEADER_WORDS = 7;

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
  const headerSize = alignUp(4 * HEADER_WORDS * columns.length, 8);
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

/** The block's rows, without a copy. */
export function readBlock({ rowCount, bytes }: Block): Batch {
  const buffer = bytes.buffer as ArrayBuffer;
  const base = bytes.byteOffset;
  const column = (index: number): ColumnData => {
    const header = new Uint32Array(buffer, base + 4 * HEADER_WORDS * index, HEADER_WORDS);
    const [storageIndex, count, codeWidth, valuesAt, bytesAt, validAt, codesAt] = header;
    const storage = STORAGES[storageIndex];
    const valid = validAt === 0 ? undefined : new Uint8Array(buffer, base + validAt, count);
    let entries: FlatColumn;
    if (storage === 'bytes') {
      const offsets = new Int32Array(buffer, base + valuesAt, count + 1);
      entries = { storage, offsets, bytes: new Uint8Array(buffer, base + bytesAt, offsets[count]), valid };
    } else {
      entries = { storage, values: fixedValues(storage, buffer, base + valuesAt, count), valid };
    }
    if (codeWidth === 0) return entries;
    const codes = new CODE_ARRAYS[codeWidth as 1 | 2 | 4](buffer, base + codesAt, rowCount);
    return { storage: 'dictionary', codes, dictionary: entries };
  };
  return { rowCount, column };
}
