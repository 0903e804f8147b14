// The encodings of integers in cached blocks. Unpacking may write up to 16 bytes past its output.
import { integerAt } from './shared/integers';

/** A run is its value, repeated to fill eight bytes, and then the row at which it ends. */
const RUN: u32 = 12;

const FRAME_ROWS: u32 = 128;

/**
 * Packs bytes less `base` into 1, 2 or 4 bits each, in zeroed memory. Sixteen neighbouring values lie in the same
 * bits of sixteen neighbouring bytes, so that one shift and one mask unpack them.
 */
export function packBits(out: usize, values: usize, count: u32, bits: u32, base: i32): void {
  const lanes = 8 / bits;
  for (let row: u32 = 0; row < count; row++) {
    const at = out + (((row >> 4) / lanes) << 4) + (row & 15);
    const value = (load<u8>(values + row) - base) & ((1 << bits) - 1);
    store<u8>(at, load<u8>(at) | (value << (((row >> 4) % lanes) * bits)));
  }
}

/** Unpacks all the values in `size` bytes, a multiple of 16. */
export function unpackBits(out: usize, packed: usize, size: u32, bits: u32, base: i32): void {
  const mask = i8x16.splat(i8((i32(1) << bits) - 1));
  const bases = i8x16.splat(i8(base));
  for (let at = packed, to = out; at < packed + size; at += 16) {
    const group = v128.load(at);
    for (let shift: u32 = 0; shift < 8; shift += bits, to += 16)
      v128.store(to, i8x16.add(v128.and(i16x8.shr_u(group, shift), mask), bases));
  }
}

/**
 * Stores each frame of integers as its least value, in eight bytes, and then their distances from that in half their
 * `width`. Gives 0 if a distance does not fit.
 */
export function packFrames(out: usize, values: usize, count: u32, width: u32): i32 {
  const half = width >> 1;
  for (let first: u32 = 0, frame = out; first < count; first += FRAME_ROWS, frame += 8 + FRAME_ROWS * half) {
    const end = min(first + FRAME_ROWS, count);
    let least = i64.MAX_VALUE;
    for (let row = first; row < end; row++) least = min(least, integerAt(values, width, row));
    store<i64>(frame, least);
    for (let row = first; row < end; row++) {
      const distance = u64(integerAt(values, width, row) - least);
      if (distance >> (8 * half) !== 0) return 0;
      store<u64>(frame + (row - first) * half, distance, 8);
    }
  }
  return 1;
}

export function unpackFrames(out: usize, packed: usize, size: u32, width: u32): void {
  for (let at = packed, to = out; at < packed + size; ) {
    const least = load<i64>(at);
    const end = at + 8 + FRAME_ROWS * (width >> 1);
    at += 8;
    if (width === 2) {
      const bases = i16x8.splat(i16(least));
      for (; at < end; at += 8, to += 16) v128.store(to, i16x8.add(v128.load8x8_u(at), bases));
    } else if (width === 4) {
      const bases = i32x4.splat(i32(least));
      for (; at < end; at += 8, to += 16) v128.store(to, i32x4.add(v128.load16x4_u(at), bases));
    } else {
      const bases = i64x2.splat(least);
      for (; at < end; at += 8, to += 16) v128.store(to, i64x2.add(v128.load32x2_u(at), bases));
    }
  }
}

/** Gives the size of the runs, or 0 if it would be over `limit`. */
export function packRuns(out: usize, values: usize, count: u32, width: u32, limit: u32): u32 {
  const mask = u64.MAX_VALUE >> (64 - 8 * width);
  let size: u32 = 0;
  for (let row: u32 = 0; row < count; size += RUN) {
    if (size + RUN > limit) return 0;
    const value = integerAt(values, width, row);
    while (row < count && integerAt(values, width, row) === value) row++;
    store<u64>(out + size, (u64(value) & mask) * (u64.MAX_VALUE / mask));
    store<u32>(out + size, row, 8);
  }
  return size;
}

/** Unpacks the rows from `start` up to `end`. Rows that no run covers are zero. */
export function unpackRuns(out: usize, runs: usize, size: u32, width: u32, start: u32, end: u32): void {
  let row = start;
  for (let run = runs; run + RUN <= runs + size && row < end; run += RUN) {
    const next = min(max(load<u32>(run, 8), row), end);
    const value = v128.load64_splat(run);
    for (let at = out + (row - start) * width; at < out + (next - start) * width; at += 16) v128.store(at, value);
    row = next;
  }
  memory.fill(out + (row - start) * width, 0, (end - row) * width);
}
