/** Decoders of single streams. What one gives is in the heap, and lasts until its next call. */
import { type Arena, Region } from '../../core/connector/index.ts';
import { orcKernels } from '../../core/kernels/generated/orc.ts';
import { ByteReader, CUT_SHORT } from '../binary/byte-reader.ts';
import { check } from '../files/errors.ts';
import type { Chunks } from './compression.ts';

/** Gives the next number of a column's entry in the row index. */
export type Positions = () => number;

export interface Seekable {
  seek(positions: Positions): void;
}

const LONGEST_RUN = 512;

/** Expands a stream into the heap as far as it is needed. The bytes at hand lie from `at` up to `end`. */
export class ByteStream implements Seekable {
  at = 0;
  end = 0;
  private readonly input: ByteReader;
  private readonly window: Region;

  constructor(
    bytes: Uint8Array,
    private readonly chunks: Chunks,
    readonly arena: Arena,
  ) {
    this.input = new ByteReader(bytes);
    this.window = new Region(arena);
  }

  /** Adds a chunk to the bytes at hand, which may move. */
  extend(): void {
    check(this.input.left > 0, CUT_SHORT);
    const [chunk, kept] = [this.chunks.next(this.input), this.end - this.at];
    const { heap } = this.arena;
    if (kept > 0 && this.at !== this.window.address) heap.bytes.copyWithin(this.window.address, this.at, this.end);
    this.at = this.window.reserve(kept + chunk.length, kept);
    this.end = this.at + kept + chunk.length;
    heap.write(this.at + kept, chunk);
  }

  /** The address of the next `size` bytes. */
  take(size: number): number {
    while (this.end - this.at < size) this.extend();
    this.at += size;
    return this.at - size;
  }

  byte(): number {
    const address = this.take(1);
    return this.arena.heap.bytes[address];
  }

  seek(positions: Positions): void {
    this.input.at = 0;
    this.input.skip(positions());
    this.at = this.end;
    if (this.chunks.isCompressed) this.take(positions());
  }
}

export class IntegerStream implements Seekable {
  private readonly values: Region;
  private readonly input: Uint32Array;
  /** Of the values decoded, this many were last given out, and `ahead` more follow them. */
  private given = 0;
  private ahead = 0;

  /** Version 0 is bare varints. */
  constructor(
    private readonly stream: ByteStream,
    private readonly version: 0 | 1 | 2,
    private readonly isSigned: boolean,
  ) {
    const { arena } = stream;
    const address = arena.allocate(8);
    this.input = new Uint32Array(arena.heap.buffer, address, 2);
    this.values = new Region(arena);
  }

  /** The address of `count` 64-bit values, which the caller may change. */
  read(count: number): number {
    const { stream, values, input } = this;
    const rest = values.address + 8 * this.given;
    stream.arena.heap.bytes.copyWithin(values.address, rest, rest + 8 * this.ahead);
    let have = this.ahead;
    // Room is made as the values arrive, since a damaged file may ask for any number.
    while (have < count) {
      const wanted = Math.min(count, 2 * have + 65_536);
      const out = values.reserve(8 * (wanted + LONGEST_RUN), 8 * have);
      input.set([stream.at, stream.end]);
      have = orcKernels().readIntegers(input.byteOffset, this.version, Number(this.isSigned), out, have, wanted);
      check(have >= 0, 'a run of integers is damaged');
      stream.at = input[0];
      if (have < wanted) stream.extend();
    }
    [this.given, this.ahead] = [count, have - count];
    return values.address;
  }

  seek(positions: Positions): void {
    this.stream.seek(positions);
    this.ahead = 0;
    if (this.version > 0) this.read(positions());
  }
}

/** Bytes in runs, or with `isBits` the bits of those bytes, each as a byte. */
export class RunStream implements Seekable {
  private readonly values: Region;
  private leftInRun = 0;
  private repeated: number | undefined;
  private bits = 0;
  private bitsLeft = 0;

  constructor(
    private readonly stream: ByteStream,
    private readonly isBits: boolean,
  ) {
    this.values = new Region(stream.arena);
  }

  read(count: number): number {
    const address = this.values.reserve(count);
    const out = new Uint8Array(this.stream.arena.heap.buffer, address, count);
    for (let i = 0; i < count; i++) out[i] = this.isBits ? this.nextBit() : this.nextByte();
    return address;
  }

  seek(positions: Positions): void {
    this.stream.seek(positions);
    [this.leftInRun, this.bitsLeft] = [0, 0];
    for (let bytes = positions(); bytes > 0; bytes--) this.nextByte();
    for (let bits = this.isBits ? positions() : 0; bits > 0; bits--) this.nextBit();
  }

  private nextBit(): number {
    if (this.bitsLeft === 0) [this.bits, this.bitsLeft] = [this.nextByte(), 8];
    return (this.bits >> --this.bitsLeft) & 1;
  }

  private nextByte(): number {
    if (this.leftInRun === 0) {
      const control = this.stream.byte();
      this.leftInRun = control < 128 ? control + 3 : 256 - control;
      this.repeated = control < 128 ? this.stream.byte() : undefined;
    }
    this.leftInRun--;
    return this.repeated ?? this.stream.byte();
  }
}
