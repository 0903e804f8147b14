import type { FixedStorage } from '../storage.ts';

export type FixedValues = Int8Array | Int16Array | Int32Array | BigInt64Array | Float32Array | Float64Array;

export const ARRAY_TYPES = {
  i8: Int8Array,
  i16: Int16Array,
  i32: Int32Array,
  i64: BigInt64Array,
  i128: BigInt64Array,
  f32: Float32Array,
  f64: Float64Array,
} as const;

/** Numbers, booleans, dates and times. An `i128` takes two elements of `values`, the low half first. */
export interface FixedColumn {
  readonly storage: FixedStorage;
  readonly values: FixedValues;
  /** A byte a row: 1 for a value and 0 for NULL. Leave it out when there are no nulls. */
  readonly valid?: Uint8Array | undefined;
}

/** Text, binary and encoded nested values. Row `i` is `bytes` from `offsets[i]` up to `offsets[i + 1]`. */
export interface BytesColumn {
  readonly storage: 'bytes';
  readonly offsets: Int32Array;
  readonly bytes: Uint8Array;
  readonly valid?: Uint8Array | undefined;
}

export type FlatColumn = FixedColumn | BytesColumn;

/**
 * Row `i` is entry `codes[i]` of `dictionary`; a NULL row points at a NULL entry. The engine remembers what it has
 * worked out about a dictionary for as long as batches carry the same object, so never change one.
 */
export interface DictionaryColumn {
  readonly storage: 'dictionary';
  readonly codes: Uint8Array | Uint16Array | Uint32Array;
  readonly dictionary: FlatColumn;
}

export type ColumnData = FlatColumn | DictionaryColumn;

/**
 * Rows by column. The engine asks only for the columns that it turns out to need, each once, and all before it asks
 * for the next batch. So a source may decode on demand, and reuse its buffers.
 */
export interface Batch {
  readonly rowCount: number;
  column(index: number): ColumnData;
}

export const batchOfColumns = (rowCount: number, columns: readonly ColumnData[]): Batch => ({
  rowCount,
  column: (index) => columns[index],
});

export function lengthOf(column: ColumnData): number {
  if (column.storage === 'dictionary') return column.codes.length;
  if (column.storage === 'bytes') return column.offsets.length - 1;
  return column.storage === 'i128' ? column.values.length / 2 : column.values.length;
}

/** `count` values of `storage` over the bytes of `buffer` from `byteOffset` on. */
export function fixedValues(
  storage: FixedStorage,
  buffer: ArrayBufferLike,
  byteOffset: number,
  count: number,
): FixedValues {
  return new ARRAY_TYPES[storage](buffer as ArrayBuffer, byteOffset, storage === 'i128' ? 2 * count : count);
}
