/** LZ4 and LZO, for blocks of unknown size, which the libraries that we have for Parquet cannot expand. */
import { ValueWriter } from '../../core/connector/index.ts';
import { check } from '../files/errors.ts';
import { ByteReader } from './byte-reader.ts';

const LZ4_MAGIC = 0x184d2204;
const LZ4_FLAGS = { blockChecksums: 16, contentSize: 8, dictionary: 1 };
const LZ4_STORED = 2 ** 31;

class Output {
  private readonly writer = new ValueWriter();

  constructor(private readonly limit: number) {}

  get bytes(): Uint8Array {
    return this.writer.written;
  }

  literal(input: ByteReader, size: number): void {
    const [from, to] = [input.skip(size), this.advance(size)];
    const { bytes } = this.writer;
    for (let i = 0; i < size; i++) bytes[to + i] = input.bytes[from + i];
  }

  repeat(distance: number, size: number): void {
    const to = this.advance(size);
    check(distance > 0 && distance <= to, 'a copy starts before the block');
    const { bytes } = this.writer;
    for (let i = to; i < to + size; i++) bytes[i] = bytes[i - distance];
  }

  private advance(size: number): number {
    check(this.writer.length + size <= this.limit, 'the block is too large');
    return this.writer.advance(size);
  }
}

function lz4Length(input: ByteReader, nibble: number): number {
  let length = nibble;
  for (let more = nibble === 15 ? 255 : 0; more === 255; length += more) more = input.byte();
  return length;
}

function appendLz4(input: ByteReader, output: Output): void {
  for (;;) {
    const token = input.byte();
    output.literal(input, lz4Length(input, token >> 4));
    if (input.left === 0) return;
    output.repeat(input.byte() | (input.byte() << 8), lz4Length(input, token & 15) + 4);
  }
}

export function expandLz4Block(bytes: Uint8Array, limit: number): Uint8Array {
  const output = new Output(limit);
  appendLz4(new ByteReader(bytes), output);
  return output.bytes;
}

export function expandLz4Frame(bytes: Uint8Array, limit: number): Uint8Array {
  const [input, output] = [new ByteReader(bytes), new Output(limit)];
  check(input.littleEndian(4) === LZ4_MAGIC, 'it is no LZ4 frame');
  const flags = input.byte();
  input.skip(2 + (flags & LZ4_FLAGS.contentSize ? 8 : 0) + (flags & LZ4_FLAGS.dictionary ? 4 : 0));
  for (let size = input.littleEndian(4); size > 0; size = input.littleEndian(4)) {
    if (size >= LZ4_STORED) output.literal(input, size - LZ4_STORED);
    else appendLz4(new ByteReader(input.take(size)), output);
    if (flags & LZ4_FLAGS.blockChecksums) input.skip(4);
  }
  return output.bytes;
}

/** The bits of `mask` in an instruction hold a length, or are zero if it is too long for them. */
function lzoLength(input: ByteReader, instruction: number, mask: number): number {
  if (instruction & mask) return instruction & mask;
  for (let length = mask; ; length += 255) {
    const more = input.byte();
    if (more > 0) return length + more;
  }
}

/** LZO1X. What an instruction below 16 means depends on how many literals came just before it. */
export function expandLzo(bytes: Uint8Array, limit: number): Uint8Array {
  const [input, output] = [new ByteReader(bytes), new Output(limit)];
  let literals = bytes[0] > 17 ? input.byte() - 17 : 0;
  for (;;) {
    output.literal(input, literals);
    const instruction = input.byte();
    if (instruction >= 64) {
      output.repeat((input.byte() << 3) + ((instruction >> 2) & 7) + 1, (instruction >> 5) + 1);
      literals = instruction & 3;
    } else if (instruction >= 16) {
      const isNear = instruction >= 32;
      const size = lzoLength(input, instruction, isNear ? 31 : 7) + 2;
      const word = input.littleEndian(2);
      const distance = (word >> 2) + (isNear ? 1 : 16_384 + ((instruction & 8) << 11));
      if (!isNear && distance === 16_384) return output.bytes;
      output.repeat(distance, size);
      literals = word & 3;
    } else if (literals === 0) {
      literals = lzoLength(input, instruction, 15) + 3;
    } else {
      const isFar = literals > 3;
      output.repeat((input.byte() << 2) + (instruction >> 2) + (isFar ? 2049 : 1), isFar ? 3 : 2);
      literals = instruction & 3;
    }
  }
}
