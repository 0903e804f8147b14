// Tests on whole columns of integers, with a bit for each row. They work in steps of 16 rows.
import { held } from './shared/registers';

/** Clears the bits of the rows whose value is not from `low` to `high`. */
export function keepInRange8(bits: usize, values: usize, count: i32, low: i32, high: i32): void {
  const start = i8x16.splat(i8(low));
  const span = i8x16.splat(i8(high - low));
  for (let row = 0; row < count; row += 16) {
    const inside = i8x16.le_u(i8x16.sub(v128.load(values + row), start), span);
    keep(bits, row, inside);
  }
}

export function keepInRange16(bits: usize, values: usize, count: i32, low: i32, high: i32): void {
  const start = i16x8.splat(i16(low));
  const span = i16x8.splat(i16(high - low));
  for (let row = 0; row < count; row += 16) {
    const at = values + (row << 1);
    const first = i16x8.le_u(i16x8.sub(v128.load(at), start), span);
    const second = i16x8.le_u(i16x8.sub(v128.load(at, 16), start), span);
    keep(bits, row, i8x16.narrow_i16x8_s(first, second));
  }
}

export function keepInRange32(bits: usize, values: usize, count: i32, low: i32, high: i32): void {
  const start = i32x4.splat(low);
  const span = i32x4.splat(high - low);
  for (let row = 0; row < count; row += 16) {
    const at = values + (row << 2);
    const first = i16x8.narrow_i32x4_s(inside32(at, start, span), inside32(at + 16, start, span));
    const second = i16x8.narrow_i32x4_s(inside32(at + 32, start, span), inside32(at + 48, start, span));
    keep(bits, row, i8x16.narrow_i16x8_s(first, second));
  }
}

function inside32(at: usize, start: v128, span: v128): v128 {
  return i32x4.le_u(i32x4.sub(v128.load(at), start), span);
}

function keep(bits: usize, row: i32, inside: v128): void {
  const at = bits + (row >> 3);
  store<u16>(at, load<u16>(at) & i8x16.bitmask(inside));
}

/** Writes the least and the greatest of `count` values, at least 8, of 2 or 4 bytes each, as two 64-bit words. */
export function findBounds(out: usize, values: usize, width: i32, count: i32): void {
  const last = values + usize(count * width) - 16;
  let least = v128.load(last);
  let greatest = least;
  if (width === 4) {
    for (let at = values; at < last; at += 16) {
      least = i32x4.min_s(least, v128.load(at));
      greatest = i32x4.max_s(greatest, v128.load(at));
    }
  } else {
    for (let at = values; at < last; at += 16) {
      least = i16x8.min_s(least, v128.load(at));
      greatest = i16x8.max_s(greatest, v128.load(at));
    }
    least = i32x4.min_s(i32x4.extend_low_i16x8_s(least), i32x4.extend_high_i16x8_s(least));
    greatest = i32x4.max_s(i32x4.extend_low_i16x8_s(greatest), i32x4.extend_high_i16x8_s(greatest));
  }
  least = i32x4.min_s(least, i32x4.shuffle(least, least, 2, 3, 0, 1));
  greatest = i32x4.max_s(greatest, i32x4.shuffle(greatest, greatest, 2, 3, 0, 1));
  store<i64>(out, i64(min(i32x4.extract_lane(least, 0), i32x4.extract_lane(least, 1))));
  store<i64>(out, i64(max(i32x4.extract_lane(greatest, 0), i32x4.extract_lane(greatest, 1))), 8);
}

const FIRST_TRIES = 16;

/** The offsets of four values from `start`, or `span` for those outside the range. */
function offsets32(values: v128, start: v128, span: v128): v128 {
  return i32x4.min_u(i32x4.sub(values, start), span);
}

function widen(values: usize, width: i32, quarter: i32): v128 {
  return width === 4 ? v128.load(values + (quarter << 4)) : v128.load16x4_s(values + (quarter << 3));
}

/**
 * Clears the bits of the rows whose value is not in a bitmap of `size` bits from `first`, which ends with one more
 * that is clear. `width` is 2 or 4 bytes, and `space` is 64 bytes to work in.
 */
export function keepInBitmap(
  bits: usize,
  values: usize,
  width: i32,
  count: i32,
  bitmap: usize,
  first: i32,
  size: i32,
  space: usize,
): void {
  const start = i32x4.splat(first);
  const span = i32x4.splat(size);
  const base = i32x4.splat(i32(bitmap));
  const seven = held(i32x4.splat(7), bits);
  const bitAt = held(i8x16(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0), bits);
  const farthest = held(i8x16.splat(127), bits);
  const lowBits = held(i8x16.splat(7), bits);
  // Each group whose values lie far apart costs a try, and each that has them close together earns one.
  let triesLeft = FIRST_TRIES;
  for (let row = 0; row < count; row += 16) {
    const at = values + row * width;
    const a = offsets32(widen(at, width, 0), start, span);
    const b = offsets32(widen(at, width, 1), start, span);
    const c = offsets32(widen(at, width, 2), start, span);
    const d = offsets32(widen(at, width, 3), start, span);
    if (triesLeft > 0) {
      // Sorted keys mostly find their bits within sixteen bytes, which one swizzle looks up.
      const firstBit = i32x4.extract_lane(a, 0) & ~7;
      const from = i32x4.splat(firstBit);
      const near = i8x16.narrow_i16x8_s(
        i16x8.narrow_i32x4_s(i32x4.sub(a, from), i32x4.sub(b, from)),
        i16x8.narrow_i32x4_s(i32x4.sub(c, from), i32x4.sub(d, from)),
      );
      if (i8x16.bitmask(v128.or(near, i8x16.eq(near, farthest))) === 0) {
        const bytes = i8x16.swizzle(v128.load(bitmap + (firstBit >> 3)), i16x8.shr_u(v128.andnot(near, lowBits), 3));
        const bit = i8x16.swizzle(bitAt, v128.and(near, lowBits));
        keep(bits, row, i8x16.eq(v128.and(bytes, bit), bit));
        triesLeft++;
        continue;
      }
      triesLeft--;
    }
    v128.store(space, i32x4.add(i32x4.shr_u(a, 3), base));
    v128.store(space, i32x4.add(i32x4.shr_u(b, 3), base), 16);
    v128.store(space, i32x4.add(i32x4.shr_u(c, 3), base), 32);
    v128.store(space, i32x4.add(i32x4.shr_u(d, 3), base), 48);
    const low = i16x8.narrow_i32x4_s(v128.and(a, seven), v128.and(b, seven));
    const high = i16x8.narrow_i32x4_s(v128.and(c, seven), v128.and(d, seven));
    const wanted = i8x16.swizzle(bitAt, i8x16.narrow_i16x8_s(low, high));
    const found = v128.shuffle<u64>(inline.always(gatherEight(space)), inline.always(gatherEight(space + 32)), 0, 2);
    keep(bits, row, i8x16.eq(v128.and(found, wanted), wanted));
  }
}

/** The bytes at eight addresses, in the low half. */
function gatherEight(addresses: usize): v128 {
  let bytes = v128.load32_zero(load<u32>(addresses));
  bytes = v128.load8_lane(load<u32>(addresses, 4), bytes, 1);
  bytes = v128.load8_lane(load<u32>(addresses, 8), bytes, 2);
  bytes = v128.load8_lane(load<u32>(addresses, 12), bytes, 3);
  bytes = v128.load8_lane(load<u32>(addresses, 16), bytes, 4);
  bytes = v128.load8_lane(load<u32>(addresses, 20), bytes, 5);
  bytes = v128.load8_lane(load<u32>(addresses, 24), bytes, 6);
  return v128.load8_lane(load<u32>(addresses, 28), bytes, 7);
}

/** Like `keepInBitmap`, for byte codes and a bitmap of 256 bits. */
export function keepInSmallBitmap(bits: usize, codes: usize, count: i32, bitmap: usize): void {
  const low = v128.load(bitmap);
  const high = v128.load(bitmap, 16);
  const bitAt = held(i8x16(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0), bits);
  for (let row = 0; row < count; row += 16) {
    const values = v128.load(codes + row);
    const index = i8x16.shr_u(values, 3);
    const found = v128.or(i8x16.swizzle(low, index), i8x16.swizzle(high, i8x16.sub(index, i8x16.splat(16))));
    const wanted = i8x16.swizzle(bitAt, v128.and(values, i8x16.splat(7)));
    keep(bits, row, i8x16.eq(v128.and(found, wanted), wanted));
  }
}

export function setBits(bitmap: usize, positions: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const position = load<u32>(positions + (i << 2));
    store<u8>(bitmap + (position >> 3), u32(load<u8>(bitmap + (position >> 3))) | (1 << (position & 7)));
  }
}

/** A lane of ones for each of eight rows where `a` is less than `b`. */
function lessEight(a: usize, b: usize, width: i32): v128 {
  if (width === 2) return i16x8.lt_s(v128.load(a), v128.load(b));
  return i16x8.narrow_i32x4_s(i32x4.lt_s(v128.load(a), v128.load(b)), i32x4.lt_s(v128.load(a, 16), v128.load(b, 16)));
}

/** Keeps the rows where `a` is less than, equal to or greater than `b`, as bits 1, 2 and 4 of `outcomes` allow. */
export function keepCompared(bits: usize, a: usize, b: usize, width: i32, count: i32, outcomes: i32): void {
  const ifLess = i8x16.splat(outcomes & 1 ? -1 : 0);
  const ifEqual = i8x16.splat(outcomes & 2 ? -1 : 0);
  const ifGreater = i8x16.splat(outcomes & 4 ? -1 : 0);
  for (let row = 0; row < count; row += 16) {
    const at = usize(row * width);
    const half = at + usize(width << 3);
    const less = i8x16.narrow_i16x8_s(
      inline.always(lessEight(a + at, b + at, width)),
      inline.always(lessEight(a + half, b + half, width)),
    );
    const greater = i8x16.narrow_i16x8_s(
      inline.always(lessEight(b + at, a + at, width)),
      inline.always(lessEight(b + half, a + half, width)),
    );
    keep(bits, row, v128.bitselect(ifLess, v128.bitselect(ifGreater, ifEqual, greater), less));
  }
}

/** Clears the bits from `count` to the end of their 64-bit word, and gives the number of rows whose bit is set. */
export function countBits(bits: usize, count: i32): i32 {
  const last = bits + ((count >> 6) << 3);
  store<u64>(last, load<u64>(last) & ((u64(1) << (count & 63)) - 1));
  let total: u64 = 0;
  for (let at = bits; at <= last; at += 8) total += popcnt(load<u64>(at));
  return i32(total);
}

/** Like `selectBits` after `countBits`, and faster when few bits are set. */
export function selectFewBits(out: usize, bits: usize, count: i32): void {
  let end = out;
  for (let first = 0; first < count; first += 64) {
    let word = load<u64>(bits + (first >> 3));
    // Two a step whether or not there are two, which spares most of the mispredicted branches.
    const stop = end + (usize(popcnt(word)) << 2);
    do {
      store<u32>(end, first + i32(ctz(word)));
      word &= word - 1;
      store<u32>(end, first + i32(ctz(word)), 4);
      word &= word - 1;
      end += 8;
    } while (word !== 0);
    end = stop;
  }
}

/** Fills the 2,048 bytes that `selectBits` looks up: for each byte, the positions of its set bits. */
export function fillPositionTable(table: usize): void {
  for (let byte = 0; byte < 256; byte++) {
    let at = table + (byte << 3);
    for (let rest = byte; rest !== 0; rest &= rest - 1) store<u8>(at++, ctz(rest));
  }
}

/** Lists the rows whose bit is set, after `countBits`. It writes up to 32 bytes past the end of the list. */
export function selectBits(out: usize, bits: usize, count: i32, table: usize): void {
  const lastByte = bits + (count >> 3);
  const step = held(i32x4.splat(8), bits);
  let first = i32x4.splat(0);
  let end = out;
  for (let at = bits; at <= lastByte; at++) {
    const byte = u32(load<u8>(at));
    const positions = v128.load8x8_u(table + (byte << 3));
    v128.store(end, i32x4.add(i32x4.extend_low_i16x8_u(positions), first));
    v128.store(end, i32x4.add(i32x4.extend_high_i16x8_u(positions), first), 16);
    end += popcnt(byte) << 2;
    first = i32x4.add(first, step);
  }
}
