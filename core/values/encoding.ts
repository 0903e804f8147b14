/**
 * Values as bytes. Inside the engine an array, struct or map is one byte string, so operators move it as they move text.
 *
 * A sequence is `count: u32`, then `count` end offsets (u32, from the sequence's start, with the top bit set for
 * NULL), then the elements back to back. An array is a sequence of its elements, a struct of its fields, and a map
 * of its keys and values in turn. Scalars are little-endian at the width of `storageOf`.
 */
import { type FixedStorage, storageOf, WIDTH } from '../storage.ts';
import type { DataType } from '../types.ts';
import { CALENDAR_INTERVAL_PARTS, isBigintType, type MapEntries, type Value } from './value.ts';

export const NULL_ELEMENT = 0x8000_0000;

/** Bytes, with the two views that reading and writing them takes. */
export interface ByteViews {
  readonly bytes: Buffer;
  readonly view: DataView;
}

export const viewsOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): ByteViews => ({
  bytes: Buffer.from(buffer, byteOffset, byteLength),
  view: new DataView(buffer, byteOffset, byteLength),
});

export type Decoder = (source: ByteViews, start: number, end: number) => Value;

export function decoderFor(type: DataType): Decoder {
  switch (type.kind) {
    case 'void':
      return () => null;
    case 'boolean':
      return ({ bytes }, start) => bytes[start] !== 0;
    case 'string':
      return ({ bytes }, start, end) => decodeText(bytes, start, end);
    case 'binary':
      return ({ bytes }, start, end) => new Uint8Array(bytes.subarray(start, end));
    case 'interval':
      return decoderFor(CALENDAR_INTERVAL_PARTS);
    case 'array':
      return sequenceDecoder([type.element]);
    case 'struct':
      return sequenceDecoder(type.fields.map((field) => field.type));
    case 'map': {
      const decode = sequenceDecoder([type.key, type.value]);
      return (source, start, end) => pairUp(decode(source, start, end) as Value[]);
    }
    default:
      return fixedDecoder(storageOf(type) as FixedStorage, type);
  }
}

/** Reads a value of `type` that is stored as `storage`. */
export function fixedDecoder(storage: FixedStorage, type: DataType): (source: ByteViews, start: number) => Value {
  const read = FIXED_READERS[storage];
  if (type.kind === 'boolean') return (source, start) => read(source, start) !== 0;
  if (isBigintType(type) === (storage === 'i64' || storage === 'i128')) return read;
  return isBigintType(type)
    ? (source, start) => BigInt(read(source, start))
    : (source, start) => Number(read(source, start));
}

const FIXED_READERS: Record<FixedStorage, (source: ByteViews, at: number) => number | bigint> = {
  i8: ({ view }, at) => view.getInt8(at),
  i16: ({ view }, at) => view.getInt16(at, true),
  i32: ({ view }, at) => view.getInt32(at, true),
  i64: ({ view }, at) => view.getBigInt64(at, true),
  i128: ({ view }, at) => (view.getBigInt64(at + 8, true) << 64n) | view.getBigUint64(at, true),
  f32: ({ view }, at) => view.getFloat32(at, true),
  f64: ({ view }, at) => view.getFloat64(at, true),
};

export const FIXED_WRITERS: Record<FixedStorage, (target: ByteViews, at: number, value: Value) => void> = {
  i8: ({ view }, at, value) => view.setInt8(at, Number(value)),
  i16: ({ view }, at, value) => view.setInt16(at, Number(value), true),
  i32: ({ view }, at, value) => view.setInt32(at, Number(value), true),
  i64: ({ view }, at, value) => view.setBigInt64(at, value as bigint, true),
  i128: ({ view }, at, value) => {
    view.setBigInt64(at, value as bigint, true);
    view.setBigInt64(at + 8, (value as bigint) >> 64n, true);
  },
  f32: ({ view }, at, value) => view.setFloat32(at, value as number, true),
  f64: ({ view }, at, value) => view.setFloat64(at, value as number, true),
};

export const decodeText = (bytes: Buffer, start: number, end: number): string => bytes.toString('utf8', start, end);

/** Element `i` has the type `types[i % types.length]`. */
function sequenceDecoder(types: readonly DataType[]): Decoder {
  const decoders = types.map(decoderFor);
  return (source, start) => {
    const count = source.view.getUint32(start, true);
    const elements: Value[] = [];
    let from = start + 4 + 4 * count;
    for (let i = 0; i < count; i++) {
      const entry = source.view.getUint32(start + 4 + 4 * i, true);
      const to = start + (entry & ~NULL_ELEMENT);
      elements.push(entry >= NULL_ELEMENT ? null : decoders[i % decoders.length](source, from, to));
      from = to;
    }
    return elements;
  };
}

const pairUp = (flat: readonly Value[]): MapEntries =>
  Array.from({ length: flat.length / 2 }, (_, i) => [flat[2 * i], flat[2 * i + 1]]);

/** A growing byte string that values are appended to. */
export class ValueWriter implements ByteViews {
  bytes: Buffer = Buffer.alloc(256);
  view: DataView = viewsOf(this.bytes).view;
  length = 0;

  /** What has been written; valid until the next write. */
  get written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Appends a value that is not NULL. */
  write(type: DataType, value: Value): void {
    switch (type.kind) {
      case 'string':
        this.writeText(value as string);
        break;
      case 'binary':
        this.writeBytes(value as Uint8Array);
        break;
      case 'interval':
        this.write(CALENDAR_INTERVAL_PARTS, value);
        break;
      case 'array':
        this.writeSequence(value as readonly Value[], () => type.element);
        break;
      case 'struct':
        this.writeSequence(value as readonly Value[], (i) => type.fields[i].type);
        break;
      case 'map':
        this.writeSequence((value as MapEntries).flat(), (i) => (i % 2 === 0 ? type.key : type.value));
        break;
      default: {
        const storage = storageOf(type) as FixedStorage;
        FIXED_WRITERS[storage](this, this.advance(WIDTH[storage]), value);
      }
    }
  }

  writeBytes(bytes: Uint8Array): void {
    const start = this.advance(bytes.length);
    this.bytes.set(bytes, start);
  }

  /** Makes room for `size` more bytes, and gives their position. It may replace `bytes` and `view`. */
  advance(size: number): number {
    const start = this.length;
    this.length += size;
    if (this.length > this.bytes.length) {
      this.bytes = Buffer.concat([this.bytes], 2 * this.length);
      this.view = viewsOf(this.bytes).view;
    }
    return start;
  }

  private writeText(text: string): void {
    const start = this.advance(3 * text.length);
    this.length = start + this.bytes.write(text, start);
  }

  private writeSequence(elements: readonly Value[], typeAt: (index: number) => DataType): void {
    const start = this.advance(4 + 4 * elements.length);
    this.view.setUint32(start, elements.length, true);
    elements.forEach((element, i) => {
      if (element !== null) this.write(typeAt(i), element);
      this.view.setUint32(start + 4 + 4 * i, this.length - start + (element === null ? NULL_ELEMENT : 0), true);
    });
  }
}
