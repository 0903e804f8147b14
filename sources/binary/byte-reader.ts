import { check } from '../files/errors.ts';

export const CUT_SHORT = 'the data ends too soon';

/** Reads through bytes, and throws rather than pass their end. */
export class ByteReader {
  at = 0;

  constructor(readonly bytes: Uint8Array) {}

  get left(): number {
    return this.bytes.length - this.at;
  }

  /** Passes `size` bytes, and gives their position. */
  skip(size: number): number {
    const start = this.at;
    check(size >= 0 && size <= this.bytes.length - start, CUT_SHORT);
    this.at = start + size;
    return start;
  }

  take(size: number): Uint8Array {
    return this.bytes.subarray(this.skip(size), this.at);
  }

  byte(): number {
    check(this.at < this.bytes.length, CUT_SHORT);
    return this.bytes[this.at++];
  }

  littleEndian(size: number): number {
    let value = 0;
    for (let i = 0; i < size; i++) value += this.byte() * 256 ** i;
    return value;
  }

  /** Exact up to 2^53. */
  varint(): number {
    let byte = this.byte();
    let value = byte & 127;
    for (let weight = 128; byte > 127; weight *= 128) {
      check(weight < 2 ** 64, 'a number is too long');
      byte = this.byte();
      value += (byte & 127) * weight;
    }
    return value;
  }

  zigzag(): number {
    const value = this.varint();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }

  bigZigzag(): bigint {
    let value = 0n;
    for (let shift = 0n, byte = 128; byte > 127; shift += 7n) {
      check(shift < 133n, 'a number is too long');
      byte = this.byte();
      value |= BigInt(byte & 127) << shift;
    }
    return (value >> 1n) ^ -(value & 1n);
  }
}
