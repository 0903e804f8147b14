/** Columns whose arrays all look into the heap, so that a `byteOffset` is an address. */
import {
  type Arena,
  type BytesColumn,
  type ColumnData,
  type DictionaryColumn,
  type FixedColumn,
  type FixedStorage,
  type FlatColumn,
  fixedValues,
  lengthOf,
  limitExceeded,
  sumOf,
  WIDTH,
} from '../../core/connector/index.ts';
import { parquetValuesKernels as kernels } from '../../core/kernels/generated/parquet-values.ts';
import { bytesOf, type Span } from './codecs.ts';

const CODE_ARRAYS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array } as const;
const MAX_TEXT_SIZE = 2 ** 31 - 1;

export type CodeWidth = keyof typeof CODE_ARRAYS;

const tooMuchText = (): Error => limitExceeded({ what: 'The size of one batch of a column', limit: MAX_TEXT_SIZE });

export const fixedColumn = (arena: Arena, storage: FixedStorage, address: number, count: number): FixedColumn => ({
  storage,
  values: fixedValues(storage, arena.heap.buffer, address, count),
});

export const bytesColumn = ({ heap }: Arena, offsets: number, count: number, bytes: Span): BytesColumn => ({
  storage: 'bytes',
  offsets: new Int32Array(heap.buffer, offsets, count + 1),
  bytes: bytesOf(heap, bytes),
});

export function codedColumn(
  arena: Arena,
  dictionary: FlatColumn,
  address: number,
  width: CodeWidth,
  count: number,
): DictionaryColumn {
  const codes = new CODE_ARRAYS[width](arena.heap.buffer as ArrayBuffer, address, count);
  return { storage: 'dictionary', codes, dictionary };
}

export const allocateBytes = (arena: Arena, size: number): Uint8Array =>
  bytesOf(arena.heap, { address: arena.allocate(size), size });

const ifAnyNull = (valid: Uint8Array | undefined): Uint8Array | undefined =>
  valid && kernels().countEqual(valid.byteOffset, valid.length, 0) > 0 ? valid : undefined;

export function slice(column: ColumnData, start: number, end: number): ColumnData {
  if (column.storage === 'dictionary') {
    return { storage: 'dictionary', codes: column.codes.subarray(start, end), dictionary: column.dictionary };
  }
  const valid = ifAnyNull(column.valid?.subarray(start, end));
  if (column.storage === 'bytes') {
    return { storage: 'bytes', offsets: column.offsets.subarray(start, end + 1), bytes: column.bytes, valid };
  }
  const step = column.storage === 'i128' ? 2 : 1;
  return { storage: column.storage, values: column.values.subarray(step * start, step * end), valid };
}

/** Puts a NULL wherever `valid` has a 0. */
export function withNulls(arena: Arena, column: FlatColumn, valid: Uint8Array): FlatColumn {
  const count = valid.length;
  if (column.storage === 'bytes') {
    const offsets = arena.allocate(4 * (count + 1));
    kernels().spreadOffsets(offsets, column.offsets.byteOffset, valid.byteOffset, count);
    return { ...column, offsets: new Int32Array(arena.heap.buffer, offsets, count + 1), valid };
  }
  const width = WIDTH[column.storage];
  const out = arena.allocate(count * width);
  kernels().spread(out, column.values.byteOffset, width, valid.byteOffset, count, 0);
  return { ...fixedColumn(arena, column.storage, out, count), valid };
}

/** Replaces codes with the entries that they stand for. */
export function flatten(arena: Arena, column: ColumnData): FlatColumn {
  if (column.storage !== 'dictionary') return column;
  const { dictionary } = column;
  const { byteOffset: codes, BYTES_PER_ELEMENT: codeWidth, length: count } = column.codes;
  const gather = (entries: ArrayBufferView, width: number): number => {
    const out = arena.allocate(count * width);
    kernels().gather(out, entries.byteOffset, lengthOf(dictionary), width, codes, codeWidth, count);
    return out;
  };
  const valid = ifAnyNull(
    dictionary.valid && bytesOf(arena.heap, { address: gather(dictionary.valid, 1), size: count }),
  );
  if (dictionary.storage !== 'bytes') {
    const { storage } = dictionary;
    return {
      storage,
      values: fixedColumn(arena, storage, gather(dictionary.values, WIDTH[storage]), count).values,
      valid,
    };
  }
  const offsets = arena.allocate(4 * (count + 1));
  const size = kernels().gatherOffsets(offsets, dictionary.offsets.byteOffset, codes, codeWidth, count);
  if (size < 0) throw tooMuchText();
  const address = arena.allocate(size);
  kernels().gatherStrings(address, dictionary.offsets.byteOffset, dictionary.bytes.byteOffset, codes, codeWidth, count);
  return { ...bytesColumn(arena, offsets, count, { address, size }), valid };
}

/** The address of the arrays' values back to back, at `width` bytes each. */
function joinArrays(arena: Arena, parts: readonly { array: ArrayBufferView; width: number }[], width: number): number {
  const counts = parts.map((part) => part.array.byteLength / part.width);
  const out = arena.allocate(width * sumOf(counts, (count) => count));
  let at = out;
  for (const [i, part] of parts.entries()) {
    kernels().resize(at, width, part.array.byteOffset, part.width, counts[i]);
    at += width * counts[i];
  }
  return out;
}

function joinStrings(arena: Arena, pieces: readonly BytesColumn[], count: number): BytesColumn {
  const parts = pieces.map(({ offsets, bytes }) => ({ array: bytes.subarray(offsets[0], offsets.at(-1)), width: 1 }));
  const out = arena.allocate(4 * (count + 1));
  let [row, size] = [0, 0];
  for (const [i, { offsets }] of pieces.entries()) {
    kernels().shiftOffsets(out + 4 * row, offsets.byteOffset, offsets.length, size - offsets[0]);
    row += offsets.length - 1;
    size += parts[i].array.length;
  }
  if (size > MAX_TEXT_SIZE) throw tooMuchText();
  return bytesColumn(arena, out, count, { address: joinArrays(arena, parts, 1), size });
}

function joinFixed(arena: Arena, pieces: readonly FixedColumn[], count: number): FixedColumn {
  const { storage } = pieces.reduce((a, b) => (WIDTH[a.storage] >= WIDTH[b.storage] ? a : b));
  const parts = pieces.map((piece) => ({ array: piece.values, width: WIDTH[piece.storage] }));
  return fixedColumn(arena, storage, joinArrays(arena, parts, WIDTH[storage]), count);
}

function joinValid(arena: Arena, pieces: readonly FlatColumn[], count: number): Uint8Array | undefined {
  if (!pieces.some(({ valid }) => valid)) return undefined;
  const valid = allocateBytes(arena, count);
  let row = 0;
  for (const piece of pieces) {
    if (piece.valid) arena.heap.write(valid.byteOffset + row, piece.valid);
    else arena.heap.fill(valid.byteOffset + row, lengthOf(piece), 1);
    row += lengthOf(piece);
  }
  return valid;
}

/** Joins pieces of one column chunk, which therefore share their dictionary. */
export function concatenate(arena: Arena, pieces: readonly ColumnData[]): ColumnData {
  if (pieces.length === 1) return pieces[0];
  const count = sumOf(pieces, lengthOf);
  if (pieces.every((piece) => piece.storage === 'dictionary')) {
    const parts = pieces.map(({ codes }) => ({ array: codes, width: codes.BYTES_PER_ELEMENT }));
    const width = parts[0].width as CodeWidth;
    if (parts.every((part) => part.width === width)) {
      return codedColumn(arena, pieces[0].dictionary, joinArrays(arena, parts, width), width, count);
    }
  }
  const flat = pieces.map((piece) => flatten(arena, piece));
  const joined = flat.every((piece) => piece.storage === 'bytes')
    ? joinStrings(arena, flat, count)
    : joinFixed(arena, flat as FixedColumn[], count);
  return { ...joined, valid: joinValid(arena, flat, count) };
}
