// Reading values from text. A span is two addresses, a start and an end. Each `read…` kernel takes the rows from
// `from` up to `count`, skips those that are not `valid`, and returns the first that is not in the plainest spelling
// of its type, for the caller to read or refuse. They read up to 16 bytes on either side of a span.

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
  for (; at + 32 <= end; at += 32) {
    const low = i8x16.bitmask(i8x16.eq(v128.load(at), wanted));
    count += popcnt(low | (i8x16.bitmask(i8x16.eq(v128.load(at, 16), wanted)) << 16));
  }
  for (; at < end; at++) count += i32(load<u8>(at) === byte);
  return count;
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

/** Up to 10^15, with no table and no branch. */
function powerOfTen(exponent: i32): i64 {
  const low = select<i64>(10, 1, exponent & 1) * select<i64>(100, 1, exponent & 2);
  return low * select<i64>(10_000, 1, exponent & 4) * select<i64>(100_000_000, 1, exponent & 8);
}

/** The number that 16 digits spell, each as its value. */
function joinDigits(digits: v128): i64 {
  const pairs = i16x8.shr_u(i16x8.mul(digits, i16x8.splat(2561)), 8);
  const fours = i32x4.dot_i16x8_s(pairs, i32x4.splat(0x1_0064));
  const eights = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_u(fours, fours), i32x4.splat(0x1_2710));
  return i64(i32x4.extract_lane(eights, 0)) * 100_000_000 + i32x4.extract_lane(eights, 1);
}

/** The upper half of a double's bits, so that products of halves are exact. */
function upperHalf(value: f64): f64 {
  const scaled = value * 134_217_729;
  return scaled - (scaled - value);
}

/** Rounds correctly, by way of the exact remainder, or gives NaN if the quotient is too near a tie to tell. */
function divideExactly(digits: i64, divisor: f64): f64 {
  const quotient = f64(digits) / divisor;
  const product = quotient * divisor;
  const q = upperHalf(quotient);
  const d = upperHalf(divisor);
  const lost = q * d - product + q * (divisor - d) + (quotient - q) * d + (quotient - q) * (divisor - d);
  const correction = (f64(digits) - product - lost + f64(digits - i64(f64(digits)))) / divisor;
  const rounded = quotient + correction * (1 + 1e-9);
  return rounded === quotient + correction * (1 - 1e-9) ? rounded : NaN;
}

/** The slower way for a number without a sign that is over 16 bytes long. It gives false if it cannot. */
function readLongNumber(first: usize, end: usize, out: usize, point: u8, scale: i32, largest: i64): bool {
  let digits: i64 = 0;
  let places = -1;
  let divisor: f64 = 1;
  for (let at = first; at < end; at++) {
    if (places < 0 && load<u8>(at) === point) {
      places = 0;
      continue;
    }
    if (digitAt(at) > 9 || digits >= 900_000_000_000_000_000) return false;
    digits = 10 * digits + digitAt(at);
    if (places >= 0) divisor *= 10;
    places += i32(places >= 0);
  }
  const whole = i32(end - first) - places - 1;
  if (whole === 0 || places === 0 || (whole > 1 && digitAt(first) === 0)) return false;
  if (scale < 0) {
    store<f64>(out, divideExactly(digits, divisor));
    return whole <= 15 && places <= 22 && load<f64>(out) >= 0;
  }
  if (places > scale || (scale > 0 && whole + scale > 18)) return false;
  for (places = max(places, 0); places < scale; places++) digits *= 10;
  store<i64>(out, digits);
  return digits <= largest;
}

/**
 * Reads `-12.5`. With a `scale`, values are 64-bit integers of that many decimal places, which must be at most
 * `largest` in size. With -1 they are doubles: 15 digits and a power of ten are both exact, so their quotient is
 * rounded correctly. Lengths vary too much to be predicted, so the digits are joined with no branch on them.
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
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  for (let row = from; row < count; row++) {
    const out = values + 8 * row;
    if (!load<u8>(valid + row)) {
      store<i64>(out, 0);
      continue;
    }
    const end = endOf(spans, row);
    const isNegative = load<u8>(startOf(spans, row)) === MINUS;
    const first = startOf(spans, row) + usize(isNegative);
    const length = i32(end - first);
    if (length > 16) {
      if (!readLongNumber(first, end, out, point, scale, largest)) return row;
    } else {
      const inside = i8x16.gt_s(lanes, i8x16.splat(i8(15 - length)));
      const digits = v128.and(i8x16.sub(v128.load(end - 16), i8x16.splat(48)), inside);
      const others = i8x16.bitmask(i8x16.gt_u(digits, i8x16.splat(9)));
      const pointLane = 31 - clz(others);
      const places = select(15 - pointLane, 0, others);
      const whole = length - places - i32(others !== 0);
      if (others !== 0 && (popcnt(others) > 1 || places === 0 || load<u8>(end - places - 1) !== point)) return row;
      if (whole <= 0 || (digitAt(first) === 0 && whole > 1)) return row;
      // The digits before the point move up a lane, over it.
      const number = joinDigits(i8x16.swizzle(digits, i8x16.add(lanes, i8x16.le_s(lanes, i8x16.splat(i8(pointLane))))));
      if (scale < 0) {
        if (number > 1 << 53) return row;
        store<f64>(out, f64(number) / f64(powerOfTen(places)));
      } else {
        if (u32(scale - places) > 15 || whole + scale > 18) return row;
        store<i64>(out, scale === 0 ? number : number * powerOfTen(scale - places));
        if (load<i64>(out) > largest) return row;
      }
    }
    if (isNegative) store<i64>(out, scale < 0 ? load<i64>(out) | i64.MIN_VALUE : -load<i64>(out));
  }
  return count;
}

/** Reads `true` and `false` in any letter case. */
export function readFlags(spans: usize, valid: usize, from: i32, count: i32, values: usize): i32 {
  for (let row = from; row < count; row++) {
    const length = endOf(spans, row) - startOf(spans, row);
    const letters = load<u64>(startOf(spans, row)) | 0x20_2020_2020;
    const isTrue = i32(length === 4) & i32(u32(letters) === 0x6575_7274);
    const isFalse = i32(length === 5) & i32((letters & 0xff_ffff_ffff) === 0x65_736c_6166);
    if ((isTrue | isFalse) < i32(load<u8>(valid + row))) return row;
    store<u8>(values + row, isTrue);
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
