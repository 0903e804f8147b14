import { storageOf, WIDTH } from '../storage.ts';
import type { DataType } from '../types.ts';
import { decoderFor, FIXED_WRITERS, fixedDecoder, ValueWriter, viewsOf } from '../values/encoding.ts';
import type { Value } from '../values/value.ts';
import { type ColumnData, type FlatColumn, fixedValues } from './batch.ts';

/** Reads the rows of a column as exact values. */
export function valueReader(column: ColumnData, type: DataType): (row: number) => Value {
  if (column.storage === 'dictionary') {
    const entry = valueReader(column.dictionary, type);
    return (row) => entry(column.codes[row]);
  }
  const read = presentReader(column, type);
  const { valid } = column;
  return valid ? (row) => (valid[row] ? read(row) : null) : read;
}

function presentReader(column: FlatColumn, type: DataType): (row: number) => Value {
  if (column.storage === 'bytes') {
    const [source, decode, { offsets }] = [viewsOf(column.bytes), decoderFor(type), column];
    return (row) => decode(source, offsets[row], offsets[row + 1]);
  }
  const [source, decode, width] = [viewsOf(column.values), fixedDecoder(column.storage, type), WIDTH[column.storage]];
  return (row) => decode(source, row * width);
}

/** A column of exact values. */
export function columnOf(type: DataType, values: readonly Value[]): FlatColumn {
  const valid = values.includes(null) ? Uint8Array.from(values, (value) => Number(value !== null)) : undefined;
  const storage = storageOf(type);
  if (storage === 'bytes') {
    const writer = new ValueWriter();
    const offsets = new Int32Array(values.length + 1);
    values.forEach((value, row) => {
      if (value !== null) writer.write(type, value);
      offsets[row + 1] = writer.length;
    });
    return { storage, offsets, bytes: writer.written, valid };
  }
  const data = fixedValues(storage, new ArrayBuffer(values.length * WIDTH[storage]), 0, values.length);
  const [target, write, width] = [viewsOf(data), FIXED_WRITERS[storage], WIDTH[storage]];
  values.forEach((value, row) => {
    if (value !== null) write(target, row * width, value);
  });
  return { storage, values: data, valid };
}
