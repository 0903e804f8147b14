// Turns decoded Parquet values into columns. Every buffer must be followed by 64 spare bytes.
import { copyWide } from './shared/parquet-bytes';
import { held } from './shared/registers';

const MICROS_PER_DAY: i64 = 86_400_000_000;
const JULIAN_DAY_OF_1970: i64 = 2_440_588;

function signedAt(at: usize, width: u32): i64 {
  const spare = u64(64 - 8 * min<u32>(width, 8));
  return (load<i64>(at) << spare) >> spare;
}

function codeAt(codes: usize, index: u32, width: u32): u32 {
  return load<u32>(codes + index * width) & (u32.MAX_VALUE >> (32 - 8 * width));
}

/** A bit is set where two neighbours differ, so a value's top one is the last that it needs. Its lowest means nothing. */
function changesIn(values: v128): v128 {
  return v128.xor(values, i64x2.add(values, values));
}

/** The number of bits, with the sign, that the widest of some integers of 4, 8 or 16 bytes needs. */
export function bitsNeeded(values: usize, width: u32, count: u32): u32 {
  const end = values + count * width;
  let at = values;
  let low: i64 = 0;
  if (width === 16) {
    let high: i64 = 0;
    for (; at < end; at += 16) {
      const sign = load<i64>(at, 8) >> 63;
      low |= load<i64>(at) ^ sign;
      high |= load<i64>(at, 8) ^ sign;
    }
    return u32(high === 0 ? 65 - clz(low) : 129 - clz(high));
  }
  let changes = i64x2.splat(0);
  for (; at + 64 <= end; at += 64) {
    const first = v128.or(changesIn(v128.load(at)), changesIn(v128.load(at, 16)));
    changes = v128.or(changes, v128.or(first, v128.or(changesIn(v128.load(at, 32)), changesIn(v128.load(at, 48)))));
  }
  low = i64x2.extract_lane(changes, 0) | i64x2.extract_lane(changes, 1);
  if (width === 4) low = (low | (low >>> 32)) & 0xffffffff;
  for (; at < end; at += width) low |= signedAt(at, width) ^ (signedAt(at, width) << 1);
  return u32(64 - clz(low));
}

/** Copies signed integers to another width, which must hold them. */
export function resize(out: usize, outWidth: u32, values: usize, width: u32, count: u32): void {
  const end = out + count * outWidth;
  if (outWidth === width) {
    copyWide(out, values, count * width);
  } else if (width === 8 && outWidth === 4) {
    for (; out < end; out += 16, values += 32) {
      v128.store(out, v128.shuffle<i32>(v128.load(values), v128.load(values, 16), 0, 2, 4, 6));
    }
  } else if (width === 4 && outWidth === 2) {
    for (; out < end; out += 16, values += 32) {
      v128.store(out, i16x8.narrow_i32x4_s(v128.load(values), v128.load(values, 16)));
    }
  } else {
    for (; out < end; out += outWidth, values += width) {
      const value = signedAt(values, width);
      store<i64>(out, value);
      if (outWidth === 16) store<i64>(out, value >> 63, 8);
    }
  }
}

/** Doubles the width of unsigned integers of 4 or 8 bytes. */
export function widenUnsigned(out: usize, values: usize, width: u32, count: u32): void {
  for (let i: u32 = 0; i < count; i++, out += 2 * width, values += width) {
    store<u64>(out, load<u64>(values));
    store<u64>(out + width, 0);
  }
}

/** Reads big-endian integers as 16 bytes each. Gives 0 if one does not fit. */
export function fromBigEndian(out: usize, offsets: usize, bytes: usize, count: u32): i32 {
  for (let i: u32 = 0; i < count; i++, out += 16, offsets += 4) {
    let at = bytes + load<u32>(offsets);
    const end = bytes + load<u32>(offsets, 4);
    if (at === end) return 0;
    const head = min<u32>(u32(end - at), 8);
    let low = bswap<i64>(load<i64>(at)) >> (64 - 8 * head);
    let high = low >> 63;
    for (at += head; at < end; at++) {
      if ((high << 8) >> 8 !== high) return 0;
      high = (high << 8) | (low >>> 56);
      low = (low << 8) | load<u8>(at);
    }
    store<i64>(out, low);
    store<i64>(out, high, 8);
  }
  return 1;
}

/** Gives 0 if a time is too far off to count in microseconds. */
export function millisToMicros(out: usize, values: usize, count: u32): i32 {
  for (let at: u32 = 0; at < count << 3; at += 8) {
    const millis = load<i64>(values + at);
    if (millis > i64.MAX_VALUE / 1000 || millis < i64.MIN_VALUE / 1000) return 0;
    store<i64>(out + at, millis * 1000);
  }
  return 1;
}

export function nanosToMicros(out: usize, values: usize, count: u32): void {
  for (let at: u32 = 0; at < count << 3; at += 8) {
    const nanos = load<i64>(values + at);
    store<i64>(out + at, nanos / 1000 - i64(nanos % 1000 < 0));
  }
}

/** An INT96 is the nanoseconds of a day and its Julian day number. */
export function int96ToMicros(out: usize, values: usize, count: u32): void {
  for (let i: u32 = 0; i < count; i++, values += 12) {
    const days = i64(load<i32>(values, 8)) - JULIAN_DAY_OF_1970;
    store<i64>(out + (i << 3), days * MICROS_PER_DAY + load<i64>(values) / 1000);
  }
}

/** The greatest of some unsigned integers of 1, 2 or 4 bytes. */
export function greatest(values: usize, width: u32, count: u32): u32 {
  const end = values + count * width;
  let lanes = i32x4.splat(0);
  if (width === 1) for (; values + 16 <= end; values += 16) lanes = i8x16.max_u(lanes, v128.load(values));
  if (width === 2) for (; values + 16 <= end; values += 16) lanes = i16x8.max_u(lanes, v128.load(values));
  if (width === 1) lanes = i16x8.max_u(i16x8.extend_low_i8x16_u(lanes), i16x8.extend_high_i8x16_u(lanes));
  let result: u32 = 0;
  for (let lane = 0; lane < 8; lane++) {
    result = max<u32>(result, i16x8.extract_lane_u(lanes, 0));
    lanes = v128.shuffle<i16>(lanes, lanes, 1, 2, 3, 4, 5, 6, 7, 0);
  }
  for (; values < end; values += width) result = max(result, codeAt(values, 0, width));
  return result;
}

export function countEqual(bytes: usize, count: u32, value: u32): u32 {
  const wanted = i8x16.splat(i8(value));
  let found: u32 = 0;
  let i: u32 = 0;
  for (; i + 16 <= count; i += 16) found += popcnt(i8x16.bitmask(i8x16.eq(v128.load(bytes + i), wanted)));
  for (; i < count; i++) found += u32(load<u8>(bytes + i) === value);
  return found;
}

function gatherAs<Code, Entry>(out: usize, entries: usize, codes: usize, count: u32): void {
  const end = out + count * sizeof<Entry>();
  for (; out + 4 * sizeof<Entry>() <= end; out += 4 * sizeof<Entry>(), codes += 4 * sizeof<Code>()) {
    store<Entry>(out, entryAt<Entry>(entries, load<Code>(codes) as u32));
    store<Entry>(out, entryAt<Entry>(entries, load<Code>(codes, sizeof<Code>()) as u32), sizeof<Entry>());
    store<Entry>(out, entryAt<Entry>(entries, load<Code>(codes, 2 * sizeof<Code>()) as u32), 2 * sizeof<Entry>());
    store<Entry>(out, entryAt<Entry>(entries, load<Code>(codes, 3 * sizeof<Code>()) as u32), 3 * sizeof<Entry>());
  }
  for (; out < end; out += sizeof<Entry>(), codes += sizeof<Code>()) {
    store<Entry>(out, entryAt<Entry>(entries, load<Code>(codes) as u32));
  }
}

function entryAt<Entry>(entries: usize, code: u32): Entry {
  return load<Entry>(entries + code * sizeof<Entry>());
}

function gatherBy<Code>(out: usize, entries: usize, width: u32, codes: usize, count: u32): void {
  if (width === 1) gatherAs<Code, u8>(out, entries, codes, count);
  else if (width === 2) gatherAs<Code, u16>(out, entries, codes, count);
  else if (width === 4) gatherAs<Code, u32>(out, entries, codes, count);
  else if (width === 8) gatherAs<Code, u64>(out, entries, codes, count);
  else gatherAs<Code, v128>(out, entries, codes, count);
}

/** Looks up byte codes in up to 64 entries of a byte, 16 at a time. A swizzle gives 0 for a lane out of range. */
function gatherSmall(out: usize, entries: usize, codes: usize, count: u32): void {
  const step = held(i8x16.splat(16), out);
  for (let i: u32 = 0; i < count; i += 16) {
    const first = v128.load(codes + i);
    const second = i8x16.sub(first, step);
    const third = i8x16.sub(second, step);
    const low = v128.or(i8x16.swizzle(v128.load(entries), first), i8x16.swizzle(v128.load(entries, 16), second));
    const last = i8x16.swizzle(v128.load(entries, 48), i8x16.sub(third, step));
    v128.store(out + i, v128.or(low, v128.or(i8x16.swizzle(v128.load(entries, 32), third), last)));
  }
}

/** Looks up codes, which must have been checked, among `size` entries of `width` bytes. */
export function gather(
  out: usize,
  entries: usize,
  size: u32,
  width: u32,
  codes: usize,
  codeWidth: u32,
  count: u32,
): void {
  if (codeWidth === 1 && width === 1 && size <= 64) gatherSmall(out, entries, codes, count);
  else if (codeWidth === 1) gatherBy<u8>(out, entries, width, codes, count);
  else if (codeWidth === 2) gatherBy<u16>(out, entries, width, codes, count);
  else gatherBy<u32>(out, entries, width, codes, count);
}

/** Writes the offsets of the strings that codes stand for. Gives their total size, or -1 if it is over 2 GiB. */
export function gatherOffsets(out: usize, offsets: usize, codes: usize, codeWidth: u32, count: u32): i32 {
  let total: u32 = 0;
  store<u32>(out, 0);
  for (let i: u32 = 0; i < count; i++) {
    const entry = offsets + (codeAt(codes, i, codeWidth) << 2);
    total += load<u32>(entry, 4) - load<u32>(entry);
    if (i32(total) < 0) return -1;
    store<u32>(out + (i << 2), total, 4);
  }
  return total;
}

export function gatherStrings(
  out: usize,
  offsets: usize,
  bytes: usize,
  codes: usize,
  codeWidth: u32,
  count: u32,
): void {
  for (let i: u32 = 0; i < count; i++) {
    const entry = offsets + (codeAt(codes, i, codeWidth) << 2);
    const length = load<u32>(entry, 4) - load<u32>(entry);
    copyWide(out, bytes + load<u32>(entry), length);
    out += length;
  }
}

/** Moves values apart so that there is one for each `valid` byte, with `filler` for each NULL. */
export function spread(out: usize, values: usize, width: u32, valid: usize, count: u32, filler: u32): void {
  const rows = min<u32>(16 / width, 8);
  const rowMask = u64.MAX_VALUE >> (64 - 8 * rows);
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const rowOfLane = i8x16.shr_u(lanes, ctz(width));
  const byteOfLane = v128.and(lanes, i8x16.splat(i8(width - 1)));
  const fillers = i8x16.swizzle(i32x4(filler, 0, 0, 0), byteOfLane);
  const zero = held(i8x16.splat(0), out);
  // Multiplying flags by this gives, in each byte, the size of the values before it.
  const summer = u64(width) * 0x0101010101010100;
  for (const end = valid + count; valid < end; valid += rows, out += rows * width) {
    const flags = load<u64>(valid) & rowMask;
    const starts = i8x16.swizzle(i64x2.splat(flags * summer), rowOfLane);
    const isNull = i8x16.eq(i8x16.swizzle(i64x2.splat(flags), rowOfLane), zero);
    v128.store(out, v128.bitselect(fillers, i8x16.swizzle(v128.load(values), i8x16.add(starts, byteOfLane)), isNull));
    values += width * u32(popcnt(flags));
  }
}

/** The same for offsets, with an empty string for each NULL. */
export function spreadOffsets(out: usize, offsets: usize, valid: usize, count: u32): void {
  store<u32>(out, load<u32>(offsets));
  for (let i: u32 = 0; i < count; i++) {
    offsets += u32(load<u8>(valid + i)) << 2;
    store<u32>(out + (i << 2), load<u32>(offsets), 4);
  }
}

export function shiftOffsets(out: usize, offsets: usize, count: u32, shift: i32): void {
  for (let at: u32 = 0; at < count << 2; at += 16) {
    v128.store(out + at, i32x4.add(v128.load(offsets + at), i32x4.splat(shift)));
  }
}

/** The offsets of `count` strings of `width` bytes. */
export function evenOffsets(out: usize, width: u32, count: u32): void {
  for (let i: u32 = 0; i <= count; i++) store<u32>(out + (i << 2), i * width);
}
