// Encoding Parquet's pages. `rows` lists the positions to take, and a kernel that fills `out` gives the size written.
import { compareBytes } from './bytes';
import { integerAt, lengthOf, rowAt, startOf } from './shared/integers';
import { copyWide } from './shared/parquet-bytes';

/** Lists the rows that are not NULL, and gives their number. */
export function presentRows(rows: usize, valid: usize, count: u32): u32 {
  let present: u32 = 0;
  for (let row: u32 = 0; row < count; row++) {
    store<u32>(rows + (present << 2), row);
    present += u32(valid === 0 || load<u8>(valid + row) !== 0);
  }
  return present;
}

/** Packs the low `bits` bits of each value, up to 16, and pads to a group of eight. Without `rows` it takes all. */
export function packBits(out: usize, values: usize, width: u32, rows: usize, count: u32, bits: u32): u32 {
  const mask = (u64(1) << bits) - 1;
  let to = out;
  let word: u64 = 0;
  let filled: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    word |= (u64(load<u16>(values + (rows === 0 ? i : rowAt(rows, i)) * width)) & mask) << filled;
    filled += bits;
    if (filled >= 32) {
      store<u64>(to, word);
      to += 4;
      word >>= 32;
      filled -= 32;
    }
  }
  store<u64>(to, word);
  v128.store(to, i64x2.splat(0), 8);
  return ((count + 7) >> 3) * bits;
}

/** Little-endian values of `outWidth` bytes. Floats pass as their bits. */
export function plainWords(out: usize, outWidth: u32, values: usize, width: u32, rows: usize, count: u32): u32 {
  for (let i: u32 = 0; i < count; i++) store<i64>(out + i * outWidth, integerAt(values, width, rowAt(rows, i)));
  return count * outWidth;
}

function lowHalf(values: usize, width: u32, row: u32): i64 {
  return width === 16 ? load<i64>(values + (row << 4)) : integerAt(values, width, row);
}

function highHalf(values: usize, width: u32, row: u32): i64 {
  return width === 16 ? load<i64>(values + (row << 4), 8) : integerAt(values, width, row) >> 63;
}

/** Big-endian integers of 16 bytes. */
export function plainWide(out: usize, values: usize, width: u32, rows: usize, count: u32): u32 {
  for (let i: u32 = 0; i < count; i++) {
    store<i64>(out + (i << 4), bswap(highHalf(values, width, rowAt(rows, i))));
    store<i64>(out + (i << 4), bswap(lowHalf(values, width, rowAt(rows, i))), 8);
  }
  return count << 4;
}

export function plainBytes(out: usize, offsets: usize, bytes: usize, valid: usize, rows: usize, count: u32): u32 {
  let to = out;
  for (let i: u32 = 0; i < count; i++) {
    const row = rowAt(rows, i);
    const length = valid !== 0 && load<u8>(valid + row) === 0 ? 0 : lengthOf(offsets, row);
    store<u32>(to, length);
    copyWide(to + 4, bytes + startOf(offsets, row), length);
    to += 4 + length;
  }
  return u32(to - out);
}

/**
 * Gives each distinct value a 16-bit code, stored at its row, and lists the first row of each in `firsts`. It gives the
 * number of codes, or -1 if there would be over `limit`. `slots` is a zeroed table of 65,536 u16s.
 */
export function encodeWords(
  codes: usize,
  firsts: usize,
  values: usize,
  width: u32,
  rows: usize,
  count: u32,
  limit: u32,
  slots: usize,
): i32 {
  let size: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const row = rowAt(rows, i);
    const value = integerAt(values, width, row);
    let slot = u32((u64(value ^ (value >>> 32)) * 0x9e3779b97f4a7c15) >> 48);
    let entry = u32(load<u16>(slots + (slot << 1)));
    while (entry !== 0 && integerAt(values, width, rowAt(firsts, entry - 1)) !== value) {
      slot = (slot + 1) & 0xffff;
      entry = load<u16>(slots + (slot << 1));
    }
    if (entry === 0) {
      if (size === limit) return -1;
      store<u32>(firsts + (size << 2), row);
      entry = ++size;
      store<u16>(slots + (slot << 1), entry);
    }
    store<u16>(codes + (row << 1), entry - 1);
  }
  return size;
}

function isLess(values: usize, width: u32, a: u32, b: u32): bool {
  if (width < 16) return integerAt(values, width, a) < integerAt(values, width, b);
  const highA = highHalf(values, width, a);
  const highB = highHalf(values, width, b);
  return highA === highB ? u64(lowHalf(values, width, a)) < u64(lowHalf(values, width, b)) : highA < highB;
}

/** The row with the least value, or with `wantsGreatest` the greatest. So too the next two. */
export function extremeInteger(values: usize, width: u32, rows: usize, count: u32, wantsGreatest: i32): i32 {
  let best = rowAt(rows, 0);
  for (let i: u32 = 1; i < count; i++) {
    const row = rowAt(rows, i);
    if (wantsGreatest ? isLess(values, width, best, row) : isLess(values, width, row, best)) best = row;
  }
  return best;
}

function floatAt(values: usize, width: u32, row: u32): f64 {
  return width === 4 ? f64(load<f32>(values + (row << 2))) : load<f64>(values + (row << 3));
}

/** A NaN beats every number. */
export function extremeFloat(values: usize, width: u32, rows: usize, count: u32, wantsGreatest: i32): i32 {
  let best = rowAt(rows, 0);
  for (let i: u32 = 0; i < count; i++) {
    const value = floatAt(values, width, rowAt(rows, i));
    if (F64.isNaN(value)) return rowAt(rows, i);
    if (wantsGreatest ? value > floatAt(values, width, best) : value < floatAt(values, width, best))
      best = rowAt(rows, i);
  }
  return best;
}

/** It passes over NULLs. */
export function extremeBytes(
  offsets: usize,
  bytes: usize,
  valid: usize,
  rows: usize,
  count: u32,
  wantsGreatest: i32,
): i32 {
  let best = -1;
  for (let i: u32 = 0; i < count; i++) {
    const row = rowAt(rows, i);
    if (valid !== 0 && load<u8>(valid + row) === 0) continue;
    if (best < 0) best = row;
    const text = bytes + startOf(offsets, row);
    const order = compareBytes(text, lengthOf(offsets, row), bytes + startOf(offsets, best), lengthOf(offsets, best));
    if (wantsGreatest ? order > 0 : order < 0) best = row;
  }
  return best;
}
