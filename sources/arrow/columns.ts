/** Arrow's arrays as our columns. */
import * as arrow from 'apache-arrow';
import {
  type BytesColumn,
  boundsOf,
  type ColumnData,
  columnOf,
  type DataType,
  type FixedStorage,
  type FlatColumn,
  fixedValues,
  floorDivide,
  getOrCreate,
  lengthOf,
  range,
  storageOf,
  ValueWriter,
  valueReader,
  WIDTH,
} from '../../core/connector/index.ts';
import { nestColumns } from '../binary/nest.ts';
import { check } from '../files/errors.ts';
import { flatten } from '../writing/encoder.ts';
import { typeOf } from './schema.ts';

const is = arrow.DataType;
const SHORT_BUFFER = 'a buffer is too short';
const OUT_OF_RANGE = 'a value is outside the range of its type';
/** By `TimeUnit`. */
const NANOS_PER_UNIT = [1_000_000_000n, 1_000_000n, 1000n, 1n];
const MILLIS_PER_DAY = 86_400_000n;
const VIEW = { size: 16, longestInline: 12 };

/** Rows of an array, which the file may claim without holding them. */
interface Slice {
  readonly data: arrow.Data;
  readonly start: number;
  readonly count: number;
  readonly valid: Uint8Array | undefined;
}

function bitsOf(bitmap: Uint8Array, first: number, count: number): Uint8Array {
  check(first + count <= 8 * bitmap.length, SHORT_BUFFER);
  const flags = new Uint8Array(count);
  for (let i = 0, bit = first; i < count; i++, bit++) flags[i] = (bitmap[bit >>> 3] >> (bit & 7)) & 1;
  return flags;
}

function bytesOf({ data, start, count }: Slice, width: number): Uint8Array {
  const { buffer, byteOffset, byteLength } = data.values as ArrayBufferView;
  check((start + count) * width <= byteLength, SHORT_BUFFER);
  return new Uint8Array(buffer, byteOffset + start * width, count * width);
}

/** Where each row starts, counting from `first`. */
function offsetsOf({ data, start, count }: Slice, limit: number): { first: number; offsets: Int32Array } {
  const [stored, offsets] = [data.valueOffsets, new Int32Array(count + 1)];
  if (count === 0) return { first: 0, offsets };
  const [first, last] = [Number(stored[start]), Number(stored[start + count])];
  check(first >= 0 && last <= limit, SHORT_BUFFER);
  for (let row = 1; row <= count; row++) {
    offsets[row] = Number(stored[start + row]) - first;
    check(offsets[row] >= offsets[row - 1], 'its offsets are out of order');
  }
  check(offsets[count] === last - first, SHORT_BUFFER);
  return { first, offsets };
}

const evenOffsets = (count: number, size: number): Int32Array => new Int32Array(count + 1).map((_, row) => row * size);

/** A view holds a short value itself, and otherwise points into a buffer. */
function viewsColumn(slice: Slice): BytesColumn {
  const { data, count, valid } = slice;
  const views = bytesOf(slice, VIEW.size);
  const words = new DataView(views.buffer, views.byteOffset, views.length);
  const [writer, offsets] = [new ValueWriter(), new Int32Array(count + 1)];
  for (let row = 0, at = 0; row < count; row++, at += VIEW.size) {
    const size = valid?.[row] === 0 ? 0 : words.getUint32(at, true);
    const isInline = size <= VIEW.longestInline;
    const source = isInline ? views : data.variadicBuffers[words.getUint32(at + 8, true)];
    const from = isInline ? at + 4 : words.getUint32(at + 12, true);
    check(source && from + size <= source.length, SHORT_BUFFER);
    const to = writer.advance(size);
    for (let i = 0, { bytes } = writer; i < size; i++) bytes[to + i] = source[from + i];
    offsets[row + 1] = writer.length;
  }
  return { storage: 'bytes', offsets, bytes: writer.written, valid };
}

function bytesColumn(slice: Slice): BytesColumn {
  const { data, count, valid } = slice;
  const { type, values } = data;
  if (is.isUtf8View(type) || is.isBinaryView(type)) return viewsColumn(slice);
  if (is.isFixedSizeBinary(type)) {
    return {
      storage: 'bytes',
      bytes: bytesOf(slice, type.byteWidth),
      offsets: evenOffsets(count, type.byteWidth),
      valid,
    };
  }
  const { first, offsets } = offsetsOf(slice, values.length);
  return { storage: 'bytes', offsets, bytes: values.subarray(first, first + offsets[count]), valid };
}

function decimalColumn(slice: Slice, type: DataType): FlatColumn {
  const { count, valid } = slice;
  const { buffer, byteOffset } = new Uint8Array(bytesOf(slice, WIDTH.i128));
  const halves = new BigInt64Array(buffer, byteOffset, 2 * count);
  const { min, max } = boundsOf(type);
  if (storageOf(type) === 'i128') return { storage: 'i128', values: halves, valid };
  const values = new BigInt64Array(count);
  for (let row = 0; row < count; row++) {
    if (valid?.[row] === 0) continue;
    const value = halves[2 * row];
    check(value >= min && value <= max && halves[2 * row + 1] === value >> 63n, OUT_OF_RANGE);
    values[row] = value;
  }
  return { storage: 'i64', values, valid };
}

/** How to turn a stored number into ours, unless they are the same. */
function conversionFor(type: arrow.DataType): ((stored: never) => number | bigint) | undefined {
  if (is.isInt(type) && !type.isSigned) return type.bitWidth < 32 ? Number : BigInt;
  if (is.isFloat(type) && type.precision === arrow.Precision.HALF) return arrow.util.uint16ToFloat64;
  if (is.isDate(type) && type.unit === arrow.DateUnit.MILLISECOND) {
    return (millis: bigint) => Number(floorDivide(millis, MILLIS_PER_DAY));
  }
  if (!(is.isTimestamp(type) || is.isDuration(type)) || type.unit === arrow.TimeUnit.MICROSECOND) return undefined;
  return (stored: bigint) => {
    const micros = floorDivide(stored * NANOS_PER_UNIT[type.unit], 1000n);
    check(micros === BigInt.asIntN(64, micros), OUT_OF_RANGE);
    return micros;
  };
}

function fixedColumn(slice: Slice, type: DataType): FlatColumn {
  const { data, start, count, valid } = slice;
  if (is.isDecimal(data.type)) return decimalColumn(slice, type);
  if (type.kind === 'boolean') {
    return { storage: 'i8', values: new Int8Array(bitsOf(data.values, data.offset + start, count).buffer), valid };
  }
  const convert = conversionFor(data.type);
  if (convert) {
    check(start + count <= data.values.length, SHORT_BUFFER);
    return columnOf(
      type,
      range(count).map((row) => (valid?.[row] === 0 ? null : convert(data.values[start + row] as never))),
    );
  }
  const storage = storageOf(type) as FixedStorage;
  const { buffer, byteOffset } = bytesOf(slice, WIDTH[storage]);
  return { storage, values: fixedValues(storage, buffer, byteOffset, count), valid };
}

function nestedColumn(slice: Slice, type: DataType): FlatColumn {
  const { data, start, count, valid } = slice;
  const parts = (children: readonly arrow.Data[], first: number, length: number): FlatColumn[] =>
    children.map((child) => flatten(columnFrom(child, first, length)));
  if (type.kind === 'struct') return nestColumns(count, parts(data.children, start, count), valid);
  const [child] = data.children;
  const { first, offsets } = is.isFixedSizeList(data.type)
    ? { first: start * data.type.listSize, offsets: evenOffsets(count, data.type.listSize) }
    : offsetsOf(slice, child.length);
  return nestColumns(
    count,
    parts(type.kind === 'map' ? child.children : [child], first, offsets[count]),
    valid,
    offsets,
  );
}

/** Each has a NULL after the entries of its own. */
const dictionaries = new WeakMap<arrow.Vector, FlatColumn>();

function dictionaryColumn({ data, start, count, valid }: Slice, type: DataType): ColumnData {
  const entries = data.dictionary;
  check(entries && start + count <= data.values.length, SHORT_BUFFER);
  const dictionary = getOrCreate(dictionaries, entries, () => {
    const valuesIn = (part: arrow.Data) => {
      const read = valueReader(columnFrom(part, 0, part.length), type);
      return range(part.length).map(read);
    };
    return columnOf(type, [...entries.data.flatMap(valuesIn), null]);
  });
  const [size, codes] = [lengthOf(dictionary) - 1, new Uint32Array(count).fill(lengthOf(dictionary) - 1)];
  for (let row = 0; row < count; row++) {
    if (valid?.[row] === 0) continue;
    const code = Number(data.values[start + row]);
    check(code >= 0 && code < size, 'a value is not in its dictionary');
    codes[row] = code;
  }
  return { storage: 'dictionary', codes, dictionary };
}

/** Fixed-width values come at the full width of their type. */
export function columnFrom(data: arrow.Data, start: number, count: number): ColumnData {
  const type = typeOf(data.type);
  if (!type) throw new Error(`the type ${data.type} is not supported, though the other columns can be read`);
  check(start >= 0 && count >= 0 && start + count <= data.length, SHORT_BUFFER);
  if (type.kind === 'void') return { storage: 'i8', values: new Int8Array(count), valid: new Uint8Array(count) };
  const valid = data.nullCount > 0 ? bitsOf(data.nullBitmap, data.offset + start, count) : undefined;
  const slice = { data, start, count, valid };
  if (is.isDictionary(data.type)) return dictionaryColumn(slice, type);
  if (type.kind === 'string' || type.kind === 'binary') return bytesColumn(slice);
  return storageOf(type) === 'bytes' ? nestedColumn(slice, type) : fixedColumn(slice, type);
}
