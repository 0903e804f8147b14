import { ByteReader } from '../binary/byte-reader.ts';
import { check } from '../files/errors.ts';

const WIRE = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 };

/** A Protocol Buffers message, whose fields are decoded when they are asked for by number. */
export class Message {
  private readonly fields = new Map<number, Uint8Array[]>();

  constructor(bytes: Uint8Array) {
    for (const input = new ByteReader(bytes); input.left > 0; ) {
      const key = input.varint();
      const [field, value] = [Math.floor(key / 8), takeValue(input, key % 8)];
      if (!this.fields.get(field)?.push(value)) this.fields.set(field, [value]);
    }
  }

  number(field: number): number | undefined {
    return this.last(field, (bytes) => new ByteReader(bytes).varint());
  }

  signed(field: number): bigint | undefined {
    return this.last(field, (bytes) => new ByteReader(bytes).bigZigzag());
  }

  double(field: number): number | undefined {
    return this.last(field, (bytes) => Buffer.from(bytes).readDoubleLE());
  }

  text(field: number): string | undefined {
    return this.texts(field).at(-1);
  }

  message(field: number): Message | undefined {
    return this.last(field, (bytes) => new Message(bytes));
  }

  /** Packed or not. */
  numbers(field: number): number[] {
    const numbers: number[] = [];
    for (const bytes of this.all(field)) {
      for (const input = new ByteReader(bytes); input.left > 0; ) numbers.push(input.varint());
    }
    return numbers;
  }

  texts(field: number): string[] {
    return this.all(field).map((bytes) => Buffer.from(bytes).toString());
  }

  messages(field: number): Message[] {
    return this.all(field).map((bytes) => new Message(bytes));
  }

  all(field: number): readonly Uint8Array[] {
    return this.fields.get(field) ?? [];
  }

  private last<T>(field: number, decode: (bytes: Uint8Array) => T): T | undefined {
    const bytes = this.all(field).at(-1);
    return bytes && decode(bytes);
  }
}

function takeValue(input: ByteReader, wire: number): Uint8Array {
  if (wire === WIRE.bytes) return input.take(input.varint());
  if (wire === WIRE.fixed64 || wire === WIRE.fixed32) return input.take(wire === WIRE.fixed64 ? 8 : 4);
  check(wire === WIRE.varint, 'its metadata is damaged');
  const start = input.at;
  input.varint();
  return input.bytes.subarray(start, input.at);
}
