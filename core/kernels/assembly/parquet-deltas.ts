// Reads Parquet's DELTA_BINARY_PACKED. Every buffer must be followed by 64 spare bytes.
import { bitsAt, liftsOf, lowBitsOf, MAX_LANE_BITS, picksOf } from './shared/packed-bits';
import { storeLow, varintAt, varintEnd } from './shared/parquet-bytes';
import { held } from './shared/registers';

const FAILED = -1;

function zigzagAt(at: usize): u64 {
  const value = varintAt(at);
  return (value >> 1) ^ (0 - (value & 1));
}

function isSmall(value: u64): bool {
  return value + (1 << 29) < 1 << 30;
}

function runningTotals(lanes: v128, zero: v128): v128 {
  const pairs = i32x4.add(lanes, v128.shuffle<i32>(zero, lanes, 3, 4, 5, 6));
  return i32x4.add(pairs, v128.shuffle<i32>(zero, pairs, 2, 3, 4, 5));
}

function lastLane(lanes: v128): v128 {
  return v128.shuffle<i32>(lanes, lanes, 3, 3, 3, 3);
}

/** Like `addDeltas`, for deltas and totals of up to 32 bits. It is exported so as not to be inlined. */
export function addShortDeltas(out: usize, count: u32, input: usize, bits: u32, least: u32, value: u32): u32 {
  const half = bits >> 1;
  const lowPicks = picksOf(i32x4(0, 1, 2, 3), bits);
  const highPicks = i8x16.sub(picksOf(i32x4(4, 5, 6, 7), bits), i8x16.splat(i8(half)));
  const factors = i16x8.extend_low_i8x16_u(liftsOf(bits));
  const lowFactors = i32x4.extend_low_i16x8_u(factors);
  const highFactors = i32x4.extend_high_i16x8_u(factors);
  const mask = i32x4.splat(u32((u64(1) << bits) - 1));
  const leasts = i32x4.splat(least);
  const zero = held(i32x4.splat(0), out);
  const end = out + (count << 2);
  let before = i32x4.splat(value);
  do {
    let low = inline.always(lowBitsOf(v128.load(input), lowPicks, lowFactors));
    let high = inline.always(lowBitsOf(v128.load(input + half), highPicks, highFactors));
    if (bits > MAX_LANE_BITS) {
      low = v128.or(low, i32x4.shl(inline.always(lowBitsOf(v128.load(input + 1), lowPicks, lowFactors)), 8));
      high = v128.or(high, i32x4.shl(inline.always(lowBitsOf(v128.load(input + half + 1), highPicks, highFactors)), 8));
    }
    const lowTotals = inline.always(runningTotals(i32x4.add(v128.and(low, mask), leasts), zero));
    const highTotals = inline.always(runningTotals(i32x4.add(v128.and(high, mask), leasts), zero));
    v128.store(out, i32x4.add(lowTotals, before));
    before = i32x4.add(before, lastLane(lowTotals));
    v128.store(out, i32x4.add(highTotals, before), 16);
    before = i32x4.add(before, lastLane(highTotals));
    input += bits;
    out += 32;
  } while (out < end);
  return load<u32>(end - 4);
}

/** Writes the running totals of `count` packed deltas, and gives the last. It is exported so as not to be inlined. */
export function addDeltas(out: usize, width: u32, count: u32, input: usize, bits: u32, least: u64, value: u64): u64 {
  const last = out + count * width;
  const mask = (u64(1) << bits) - 1;
  let position: u64 = 0;
  // Up to 56 bits lie within one word wherever they start.
  if (bits <= 28) {
    for (const lastPair = last - width; out < lastPair; out += 2 * width) {
      const pair = load<u64>(input + usize(position >> 3)) >> (position & 7);
      value += least + (pair & mask);
      store<u64>(out, value);
      value += least + ((pair >> bits) & mask);
      store<u64>(out + width, value);
      position += 2 * bits;
    }
  }
  for (; out < last; out += width) {
    value += least + bitsAt(input, position, bits);
    store<u64>(out, value);
    position += bits;
  }
  return value;
}

/**
 * Gives the number of bytes that the values took, or -1 if they are damaged. With `onlySmall`, it also gives -1 unless
 * the first value is within 2^29 of zero, and each step from one to the next within 2^30.
 */
export function decodeDeltas(out: usize, width: u32, count: u32, input: usize, size: u32, onlySmall: i32): i32 {
  const end = input + size;
  const blockSize = varintAt(input);
  let at = varintEnd(input);
  const miniblocks = varintAt(at);
  at = varintEnd(at);
  if (varintAt(at) !== u64(count) || miniblocks === 0 || miniblocks > blockSize || blockSize > 1 << 30) return FAILED;
  at = varintEnd(at);
  let value = zigzagAt(at);
  if (onlySmall && !isSmall(value)) return FAILED;
  at = varintEnd(at);
  const miniblockSize = u32(blockSize / miniblocks);
  storeLow(out, 0, width, value);
  let done: u32 = 1;
  while (done < count) {
    if (at > end) return FAILED;
    const leastDelta = zigzagAt(at);
    const widths = varintEnd(at);
    if (u64(widths) + miniblocks > u64(end) || (onlySmall && !isSmall(leastDelta))) return FAILED;
    at = widths + usize(miniblocks);
    for (let miniblock: u32 = 0; miniblock < u32(miniblocks) && done < count; miniblock++) {
      const bits = u32(load<u8>(widths + miniblock));
      const length = min(miniblockSize, count - done);
      if (bits > u32(onlySmall ? 29 : 64) || (u64(length) * bits + 7) >> 3 > u64(end - at)) return FAILED;
      const to = out + done * width;
      value =
        width === 4 && bits <= 32
          ? addShortDeltas(to, length, at, bits, u32(leastDelta), u32(value))
          : addDeltas(to, width, length, at, bits, leastDelta, value);
      done += length;
      at += usize(min<u64>((u64(miniblockSize) * bits) >> 3, end - at));
    }
  }
  return at > end ? FAILED : i32(at - input);
}
