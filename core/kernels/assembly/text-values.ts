// Reading values from text. A span is two addresses, a start and an end. Each `read…` kernel takes the rows from
// `from` up to `count`, skips those that are not `valid`, and returns the first that is not in the plainest spelling
// of its type, for the caller to read or refuse. They read and write up to 16 bytes past a span.

const MINUS: u8 = 45;
const COLON: u8 = 58;
const DOT: u8 = 46;
const NOT_A_DATE = i32.MIN_VALUE;

function startOf(spans: usize, row: i32): usize {
  return load<u32>(spans + 8 * row);
}

function endOf(spans: usize, row: i32): usize {
  return load<u32>(spans + 8 * row, 4);
}

function digitAt(at: usize): u32 {
  return u32(load<u8>(at)) - 48;
}

export function countByte(text: usize, end: usize, byte: u8): i32 {
  const wanted = i8x16.splat(byte);
  let count = 0;
  let at = text;
  for (; at + 16 <= end; at += 16) count += popcnt(i8x16.bitmask(i8x16.eq(v128.load(at), wanted)));
  return count + popcnt(i8x16.bitmask(i8x16.eq(v128.load(at), wanted)) & ((1 << i32(end - at)) - 1));
}

/** Makes NULL the rows that spell `text`, and gives the number of NULLs in all. */
export function markNulls(spans: usize, valid: usize, count: i32, text: usize, length: usize): i32 {
  let nulls = 0;
  for (let row = 0; row < count; row++) {
    const start = startOf(spans, row);
    if (endOf(spans, row) - start === length && memory.compare(start, text, length) === 0) store<u8>(valid + row, 0);
    nulls += 1 - load<u8>(valid + row);
  }
  return nulls;
}

export function copyTexts(spans: usize, valid: usize, count: i32, offsets: usize, bytes: usize): void {
  let size: usize = 0;
  store<u32>(offsets, 0);
  for (let row = 0; row < count; row++) {
    const start = startOf(spans, row);
    const length = load<u8>(valid + row) ? endOf(spans, row) - start : 0;
    let done: usize = 0;
    do {
      v128.store(bytes + size + done, v128.load(start + done));
      done += 16;
    } while (done < length);
    size += length;
    store<u32>(offsets + 4 * row, size, 4);
  }
}

/**
 * Reads `-12.5`. With a `scale`, values are 64-bit integers of that many decimal places, which must be at most
 * `largest` in size. With -1 they are doubles: 15 digits and a power of ten are both exact, so their quotient is
 * rounded correctly.
 */
export function readNumbers(
  spans: usize,
  valid: usize,
  from: i32,
  count: i32,
  values: usize,
  point: u8,
  scale: i32,
  largest: i64,
): i32 {
  for (let row = from; row < count; row++) {
    if (!load<u8>(valid + row)) {
      store<i64>(values + 8 * row, 0);
      continue;
    }
    const end = endOf(spans, row);
    const isNegative = load<u8>(startOf(spans, row)) === MINUS;
    const first = startOf(spans, row) + usize(isNegative);
    let at = first;
    let digits: i64 = 0;
    for (; at < end && digitAt(at) < 10; at++) digits = 10 * digits + digitAt(at);
    const whole = i32(at - first);
    if (whole === 0 || (whole > 1 && digitAt(first) === 0)) return row;
    let places = 0;
    let divisor: i64 = 1;
    if (at < end) {
      places = i32(end - at) - 1;
      if (load<u8>(at) !== point || places === 0) return row;
      for (at++; at < end; at++) {
        if (digitAt(at) > 9) return row;
        digits = 10 * digits + digitAt(at);
        divisor *= 10;
      }
    }
    if (scale < 0) {
      if (whole + places > 18 || digits > 1 << 53) return row;
      const value = f64(digits) / f64(divisor);
      store<f64>(values + 8 * row, isNegative ? -value : value);
    } else {
      if (places > scale || whole + scale > 18) return row;
      for (; places < scale; places++) digits *= 10;
      if (digits > largest) return row;
      store<i64>(values + 8 * row, isNegative ? -digits : digits);
    }
  }
  return count;
}

/** The number that two digits spell, or one far too large for any part of a date. */
function pairAt(at: usize): u32 {
  return max(digitAt(at), digitAt(at + 1)) > 9 ? 100_000 : 10 * digitAt(at) + digitAt(at + 1);
}

/** The days since 1970 of `yyyy-mm-dd`. */
function daysAt(at: usize): i32 {
  const year = 100 * pairAt(at) + pairAt(at + 2);
  const month = pairAt(at + 5);
  const day = pairAt(at + 8);
  if (load<u8>(at, 4) !== MINUS || load<u8>(at, 7) !== MINUS || year - 1 > 9998 || month - 1 > 11) return NOT_A_DATE;
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const length: u32 = month === 2 ? 28 + u32(isLeap) : 30 + ((month + (month >> 3)) & 1);
  if (day - 1 >= length) return NOT_A_DATE;
  // Years run from March, which puts the leap day last.
  const marchYear = year - u32(month <= 2);
  const leapDays = marchYear / 4 - marchYear / 100 + marchYear / 400;
  return i32(365 * marchYear + leapDays + (153 * ((month + 9) % 12) + 2) / 5 + day) - 719_469;
}

export function readDates(spans: usize, valid: usize, from: i32, count: i32, values: usize): i32 {
  for (let row = from; row < count; row++) {
    const start = startOf(spans, row);
    let days = 0;
    if (load<u8>(valid + row)) days = endOf(spans, row) - start === 10 ? daysAt(start) : NOT_A_DATE;
    if (days === NOT_A_DATE) return row;
    store<i32>(values + 4 * row, days);
  }
  return count;
}

/** Reads `yyyy-mm-dd hh:mm:ss[.ffffff][Z]`. A time without the `Z` is `offset` microseconds east of UTC. */
export function readTimestamps(spans: usize, valid: usize, from: i32, count: i32, values: usize, offset: i64): i32 {
  for (let row = from; row < count; row++) {
    store<i64>(values + 8 * row, 0);
    if (!load<u8>(valid + row)) continue;
    const start = startOf(spans, row);
    const isUtc = load<u8>(endOf(spans, row) - 1) === 90;
    const length = i32(endOf(spans, row) - start) - i32(isUtc);
    if (length < 19 || length > 26 || (length > 19 && load<u8>(start, 19) !== DOT)) return row;
    const days = daysAt(start);
    const divider = load<u8>(start, 10);
    if (days === NOT_A_DATE || (divider !== 32 && divider !== 84)) return row;
    const hour = pairAt(start + 11);
    const minute = pairAt(start + 14);
    const second = pairAt(start + 17);
    if (load<u8>(start, 13) !== COLON || load<u8>(start, 16) !== COLON) return row;
    if (hour > 23 || minute > 59 || second > 59) return row;
    let micros = i64(days) * 86_400 + (3600 * hour + 60 * minute + second);
    for (let place = 20; place < 26; place++) {
      const digit = place < length ? digitAt(start + place) : 0;
      if (digit > 9) return row;
      micros = 10 * micros + digit;
    }
    store<i64>(values + 8 * row, isUtc ? micros : micros - offset);
  }
  return count;
}
