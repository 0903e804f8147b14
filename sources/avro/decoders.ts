/** Avro's values go straight into the engine's encoding, so longs stay exact and no objects are made. */
import {
  arrayOf,
  Binary,
  Bool,
  boundsOf,
  CalendarDate,
  type DataType,
  Double,
  decimal,
  Float,
  floorDivide,
  Int,
  Long,
  MAX_PRECISION,
  mapOf,
  NULL_ELEMENT,
  structOf,
  Text,
  Timestamp,
  TimestampNtz,
  type ValueWriter,
  Void,
} from '../../core/connector/index.ts';
import type { ByteReader } from '../binary/byte-reader.ts';
import { check } from '../files/errors.ts';

export interface Decoder {
  readonly type: DataType;
  /** Appends the next value to `out`, and says whether it was one and not NULL. */
  read(input: ByteReader, out: ValueWriter): boolean;
  skip(input: ByteReader): void;
}

const OUT_OF_RANGE = 'a value is outside the range of its type';
/** Items such as NULLs take no bytes, so the size of the data does not bound their number. */
const MAX_ITEMS = 1 << 24;

type Step = (input: ByteReader) => unknown;

function leaf(type: DataType, skip: Step, append: (input: ByteReader, out: ValueWriter) => void): Decoder {
  return {
    type,
    skip,
    read(input, out) {
      append(input, out);
      return true;
    },
  };
}

function skipNumber(input: ByteReader): void {
  while (input.byte() > 127);
}

function copy(input: ByteReader, size: number, out: ValueWriter): void {
  const from = input.skip(size);
  const to = out.advance(size);
  for (let i = 0, { bytes } = out; i < size; i++) bytes[to + i] = input.bytes[from + i];
}

/** Bytes that follow their length, unless they have a fixed `size`. */
export const bytesAs = (type: DataType, size?: number): Decoder =>
  leaf(
    type,
    (input) => input.skip(size ?? input.zigzag()),
    (input, out) => copy(input, size ?? input.zigzag(), out),
  );

const intAs = (type: DataType): Decoder =>
  leaf(type, skipNumber, (input, out) => {
    const value = input.zigzag();
    check(value === (value | 0), OUT_OF_RANGE);
    const at = out.advance(4);
    out.view.setInt32(at, value, true);
  });

/** Most longs are exact as doubles, which are far cheaper than bigints. */
const longAs = (type: DataType): Decoder =>
  leaf(type, skipNumber, (input, out) => {
    const start = input.at;
    const value = input.zigzag();
    const at = out.advance(8);
    if (Math.abs(value) < 2 ** 51) {
      out.view.setInt32(at, value, true);
      out.view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
    } else {
      input.at = start;
      out.view.setBigInt64(at, input.bigZigzag(), true);
    }
  });

const timeAs = (type: DataType, nanosPerUnit: bigint): Decoder =>
  leaf(type, skipNumber, (input, out) => out.write(type, floorDivide(input.bigZigzag() * nanosPerUnit, 1000n)));

export const PRIMITIVES = new Map<string, Decoder>([
  ['null', { type: Void, read: () => false, skip() {} }],
  [
    'boolean',
    leaf(
      Bool,
      (input) => input.byte(),
      (input, out) => out.write(Bool, input.byte() !== 0),
    ),
  ],
  ['int', intAs(Int)],
  ['long', longAs(Long)],
  ['float', bytesAs(Float, 4)],
  ['double', bytesAs(Double, 8)],
  ['bytes', bytesAs(Binary)],
  ['string', bytesAs(Text)],
]);

/** By the primitive type and the logical one. As Avro asks, any other logical type is read as its primitive. */
export const LOGICAL_TYPES = new Map<string, Decoder>([
  ['int date', intAs(CalendarDate)],
  ['long timestamp-millis', timeAs(Timestamp, 1_000_000n)],
  ['long timestamp-micros', longAs(Timestamp)],
  ['long timestamp-nanos', timeAs(Timestamp, 1n)],
  ['long local-timestamp-millis', timeAs(TimestampNtz, 1_000_000n)],
  ['long local-timestamp-micros', longAs(TimestampNtz)],
  ['long local-timestamp-nanos', timeAs(TimestampNtz, 1n)],
]);

/** Big-endian two's complement. */
export function decimalDecoder(precision: number, scale: number, size: number | undefined): Decoder {
  check(precision > 0 && precision <= MAX_PRECISION && scale >= 0 && scale <= precision, 'a decimal is too wide');
  const type = decimal(precision, scale);
  const { min, max } = boundsOf(type);
  return leaf(type, bytesAs(type, size).skip, (input, out) => {
    const length = size ?? input.zigzag();
    let value = 0n;
    for (let i = 0; i < length; i++) {
      value = i === 0 ? BigInt((input.byte() << 24) >> 24) : (value << 8n) | BigInt(input.byte());
      check(value >= min && value <= max, OUT_OF_RANGE);
    }
    out.write(type, value);
  });
}

function chosen<T>(input: ByteReader, choices: readonly T[]): T {
  const choice = choices[input.zigzag()];
  check(choice !== undefined, 'a value is not among those that its type allows');
  return choice;
}

export function enumDecoder(symbols: readonly string[]): Decoder {
  const encoded = symbols.map((symbol) => Buffer.from(symbol));
  return leaf(Text, skipNumber, (input, out) => out.writeBytes(chosen(input, encoded)));
}

/** Appends the elements of an array, a struct or a map. */
function appendSequence(count: number, out: ValueWriter, appendElement: (index: number) => boolean): void {
  const start = out.advance(4 + 4 * count);
  out.view.setUint32(start, count, true);
  for (let i = 0; i < count; i++) {
    const flag = appendElement(i) ? 0 : NULL_ELEMENT;
    out.view.setUint32(start + 4 + 4 * i, out.length - start + flag, true);
  }
}

export function recordDecoder(names: readonly string[], fields: readonly Decoder[]): Decoder {
  return leaf(
    structOf(names.map((name, i) => ({ name, type: fields[i].type, nullable: true }))),
    (input) => {
      for (const field of fields) field.skip(input);
    },
    (input, out) => appendSequence(fields.length, out, (i) => fields[i].read(input, out)),
  );
}

/** Items come in blocks, until an empty one. A negative count is followed by the size of its block. */
function blockLength(input: ByteReader): number {
  const count = input.zigzag();
  if (count < 0) skipNumber(input);
  return Math.abs(count);
}

/** An item of an array has one part, and of a map two. */
function itemsDecoder(type: DataType, parts: readonly Decoder[]): Decoder {
  function skip(input: ByteReader): number {
    let total = 0;
    for (let count = blockLength(input); count > 0; count = blockLength(input)) {
      total += count;
      check(total <= MAX_ITEMS, `an array or map has over ${MAX_ITEMS} items`);
      for (let i = 0; i < count; i++) for (const part of parts) part.skip(input);
    }
    return total;
  }
  return leaf(type, skip, (input, out) => {
    const start = input.at;
    const total = skip(input);
    const end = input.at;
    input.at = start;
    let leftInBlock = 0;
    appendSequence(total * parts.length, out, (i) => {
      if (leftInBlock === 0) leftInBlock = blockLength(input) * parts.length;
      leftInBlock--;
      return parts[i % parts.length].read(input, out);
    });
    input.at = end;
  });
}

export const arrayDecoder = (item: Decoder): Decoder => itemsDecoder(arrayOf(item.type), [item]);
export const mapDecoder = (value: Decoder): Decoder => itemsDecoder(mapOf(Text, value.type), [bytesAs(Text), value]);

const floatAsDouble = leaf(
  Double,
  (input) => input.skip(4),
  (input, out) => out.write(Double, Buffer.from(input.take(4)).readFloatLE()),
);

/** As in Spark: NULL aside, one type is itself, two widths of number are the wider, and others make a struct. */
export function unionDecoder(written: readonly Decoder[]): Decoder {
  const members = written.filter(({ type }) => type.kind !== 'void');
  const kinds = members.map(({ type }) => type.kind).sort();
  const wider = { 'bigint,int': longAs(Long), 'double,float': floatAsDouble }[kinds.join()];
  const branches = written.map((branch) => (wider && ['int', 'float'].includes(branch.type.kind) ? wider : branch));
  const skip: Step = (input) => chosen(input, branches).skip(input);
  if (wider || members.length < 2) {
    return {
      type: (wider ?? members[0])?.type ?? Void,
      skip,
      read: (input, out) => chosen(input, branches).read(input, out),
    };
  }
  return {
    type: structOf(members.map(({ type }, i) => ({ name: `member${i}`, type, nullable: true }))),
    skip,
    read(input, out) {
      const branch = chosen(input, branches);
      if (branch.type.kind === 'void') return false;
      appendSequence(members.length, out, (i) => members[i] === branch && branch.read(input, out));
      return true;
    },
  };
}
