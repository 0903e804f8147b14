/** Encodings that make a cached column's integers or codes smaller, and that unpack about as fast as memory copies. */
import { alignUp } from '../collections.ts';
import { invariant } from '../errors.ts';
import { packingKernels } from '../kernels/generated/packing.ts';
import type { Region } from '../memory/arena.ts';
import type { Bounds } from '../storage.ts';

/** Run lengths; a few bits for each value above `base`; or frames of reference, in half the usual width. */
export const ENCODINGS = ['runs', 'bits', 'frames'] as const;

export interface Packing {
  readonly encoding: (typeof ENCODINGS)[number];
  /** For each value, unless they are in runs. */
  readonly bits: number;
  readonly base: number;
  readonly size: number;
}

export interface Packed extends Packing {
  readonly bytes: Uint8Array;
}

/** Bits and frames are packed this many rows at a time. */
const GROUP_ROWS = 128;

const groupSize = (encoding: Packing['encoding'], bits: number): number =>
  (GROUP_ROWS * bits) / 8 + (encoding === 'frames' ? 8 : 0);

/** Runs unpack fast only if they are long, so they must take less than this. */
const MAX_RUN_BITS_PER_ROW = 2;

/** Packs `count` integers of `width` bytes at the address `values` into `space`, if that about halves them or better. */
export function pack(values: number, count: number, width: number, bounds: Bounds, space: Region): Packed | undefined {
  if (width > 8 || count < GROUP_ROWS) return undefined;
  const span = bounds.max - bounds.min;
  const bits = width > 1 ? 4 * width : ([1, 2, 4].find((choice) => span < 2 ** choice) ?? 8);
  const base = width > 1 ? 0 : Number(bounds.min);
  const size = Math.ceil(count / GROUP_ROWS) * groupSize(width > 1 ? 'frames' : 'bits', bits);
  const out = space.reserve(size);
  const packed = (encoding: Packing['encoding'], used: number): Packed => {
    return { encoding, bits, base, size: used, bytes: new Uint8Array(space.arena.heap.buffer, out, used) };
  };

  const kernels = packingKernels();
  const runSize = kernels.packRuns(out, values, count, width, Math.min(size / 2, (count * MAX_RUN_BITS_PER_ROW) / 8));
  if (runSize > 0) return packed('runs', runSize);
  space.reserveZeroed(size);
  if (width > 1) return kernels.packFrames(out, values, count, width) ? packed('frames', size) : undefined;
  if (bits === 8) return undefined;
  kernels.packBits(out, values, count, bits, base);
  return packed('bits', size);
}

/** Unpacks the rows from `start` up to `end` into `space`, and gives their address. `read` gives packed bytes. */
export function unpack(
  { encoding, bits, base, size }: Packing,
  read: (offset: number, size: number) => Uint8Array,
  width: number,
  [start, end]: readonly [number, number],
  space: Region,
): number {
  const isSound =
    encoding === 'runs' ||
    (width > 1 ? encoding === 'frames' && bits === 4 * width : encoding === 'bits' && 4 % bits === 0);
  invariant(isSound && width <= 8, 'A packed column has a damaged header');
  const [first, last] = encoding === 'runs' ? [start, end] : [start - (start % GROUP_ROWS), alignUp(end, GROUP_ROWS)];
  const bytesBefore = (row: number): number => (row / GROUP_ROWS) * groupSize(encoding, bits);
  const [offset, length] = encoding === 'runs' ? [0, size] : [bytesBefore(first), bytesBefore(last - first)];
  const input = read(offset, length);
  invariant(input.length === length, 'A packed column is too short');

  const outSize = alignUp((last - first) * width + 16, 16);
  const out = space.reserve(outSize + length);
  const packed = out + outSize;
  space.arena.heap.write(packed, input);
  if (encoding === 'runs') packingKernels().unpackRuns(out, packed, length, width, start, end);
  else if (encoding === 'bits') packingKernels().unpackBits(out, packed, length, bits, base);
  else packingKernels().unpackFrames(out, packed, length, width);
  return out + (start - first) * width;
}
