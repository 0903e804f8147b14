// Parquet's encodings. Every buffer must be followed by 64 spare bytes. A result of -1 means damaged input.
import { bitsAt, liftsOf, lowBitsOf, picksOf } from './shared/packed-bits';
import { copyWide, varintAt, varintEnd } from './shared/parquet-bytes';

const DAMAGED = -1;

function unpackToBytes(out: usize, input: usize, count: u32, bits: u32): void {
  const starts = i16x8.mul(i16x8(0, 1, 2, 3, 4, 5, 6, 7), i16x8.splat(i16(bits)));
  const picks = i16x8.add(i16x8.mul(i16x8.shr_u(starts, 3), i16x8.splat(0x0101)), i16x8.splat(0x0100));
  const factors = i16x8.extend_low_i8x16_u(liftsOf(bits));
  const end = out + count;
  do {
    const lifted = i16x8.mul(i8x16.swizzle(v128.load(input), picks), factors);
    const values = v128.and(i16x8.shr_u(lifted, 7), i16x8.splat(i16((u32(1) << bits) - 1)));
    v128.store64_lane(out, i8x16.narrow_i16x8_u(values, values), 0);
    input += bits;
    out += 8;
  } while (out < end);
}

function unpackToShorts(out: usize, input: usize, count: u32, bits: u32): void {
  const lowPicks = picksOf(i32x4(0, 1, 2, 3), bits);
  const highPicks = picksOf(i32x4(4, 5, 6, 7), bits);
  const factors = i16x8.extend_low_i8x16_u(liftsOf(bits));
  const lowFactors = i32x4.extend_low_i16x8_u(factors);
  const highFactors = i32x4.extend_high_i16x8_u(factors);
  const mask = i32x4.splat((1 << bits) - 1);
  const end = out + (count << 1);
  do {
    const packed = v128.load(input);
    const low = inline.always(lowBitsOf(packed, lowPicks, lowFactors));
    const high = inline.always(lowBitsOf(packed, highPicks, highFactors));
    v128.store(out, i16x8.narrow_i32x4_u(v128.and(low, mask), v128.and(high, mask)));
    input += bits;
    out += 16;
  } while (out < end);
}

/** Widens `count` values of `bits` bits to `width` bytes each. */
export function unpack(out: usize, width: u32, input: usize, count: u32, bits: u32): void {
  if (width === 1) unpackToBytes(out, input, count, bits);
  else if (width === 2) unpackToShorts(out, input, count, bits);
  else for (let i: u32 = 0; i < count; i++) store<u32>(out + (i << 2), u32(bitsAt(input, u64(i) * bits, bits)));
}

function fill(out: usize, width: u32, count: u32, value: u32): void {
  const pattern = i32x4.splat(value * (width === 1 ? 0x01010101 : width === 2 ? 0x00010001 : 1));
  const end = out + count * width;
  do {
    v128.store(out, pattern);
    out += 16;
  } while (out < end);
}

/** Decodes a mix of repeated and bit-packed runs. */
export function decodeRuns(out: usize, width: u32, count: u32, input: usize, size: u32, bits: u32): i32 {
  const end = input + size;
  let left = count;
  while (left > 0) {
    let header = u64(load<u8>(input));
    if (header < 0x80) {
      input++;
    } else {
      header = varintAt(input);
      input = varintEnd(input);
    }
    if (input > end || header > u64(u32.MAX_VALUE)) return DAMAGED;
    const isPacked = (header & 1) === 1;
    const length = u32(min<u64>(isPacked ? (header >> 1) << 3 : header >> 1, left));
    const runSize = isPacked ? (u64(length) * bits + 7) >> 3 : u64((bits + 7) >> 3);
    if (runSize > u64(end - input)) return DAMAGED;
    if (isPacked) unpack(out, width, input, length, bits);
    else fill(out, width, length, load<u32>(input) & u32((u64(1) << bits) - 1));
    input += usize(runSize);
    out += length * width;
    left -= length;
  }
  return 0;
}

/** Decodes BYTE_STREAM_SPLIT. */
export function joinStreams(out: usize, width: u32, count: u32, input: usize): void {
  for (let stream: u32 = 0; stream < width; stream++) {
    for (let i: u32 = 0; i < count; i++) store<u8>(out + i * width + stream, load<u8>(input++));
  }
}

/** Splits byte strings that each follow their length into offsets and bytes. */
export function splitStrings(offsets: usize, bytes: usize, count: u32, input: usize, size: u32): i32 {
  if (u64(count) << 2 > u64(size)) return DAMAGED;
  const room = size - (count << 2);
  let total: u32 = 0;
  store<u32>(offsets, 0);
  for (const last = offsets + (count << 2); offsets < last; offsets += 4) {
    const length = load<u32>(input);
    if (length > room - total) return DAMAGED;
    const to = bytes + total;
    v128.store(to, v128.load(input, 4));
    v128.store(to, v128.load(input, 20), 16);
    v128.store(to, v128.load(input, 36), 32);
    if (length > 48) copyWide(to + 48, input + 52, length - 48);
    input += length + 4;
    total += length;
    store<u32>(offsets, total, 4);
  }
  return total;
}

/** Writes the running totals of `lengths`, plus those of `extra` if it is not 0, and gives the last. */
export function sumLengths(offsets: usize, count: u32, lengths: usize, extra: usize): i32 {
  let total: u64 = 0;
  store<u32>(offsets, 0);
  for (let at: u32 = 0; at < count << 2; at += 4) {
    total += u64(load<u32>(lengths + at)) + (extra === 0 ? 0 : u64(load<u32>(extra + at)));
    if (total > u64(i32.MAX_VALUE)) return DAMAGED;
    store<u32>(offsets + at, u32(total), 4);
  }
  return i32(total);
}

/** Builds strings that each start with a prefix of the one before. `prefixes` is 0 if they share nothing. */
export function joinPrefixes(bytes: usize, offsets: usize, count: u32, prefixes: usize, input: usize, size: u32): i32 {
  const end = input + size;
  let previous: u32 = 0;
  for (let at: u32 = 0; at < count << 2; at += 4) {
    const start = load<u32>(offsets + at);
    const shared: u32 = prefixes === 0 ? 0 : load<u32>(prefixes + at);
    const rest = load<u32>(offsets + at, 4) - start - shared;
    if (shared > start - previous || rest > end - input) return DAMAGED;
    copyWide(bytes + start, bytes + previous, shared);
    copyWide(bytes + start + shared, input, rest);
    input += rest;
    previous = start;
  }
  return 0;
}
