// Arithmetic on 128-bit integers, and numbers to and from text.

const HALF: u64 = 0xffff_ffff;
/** Magnitudes stay under 2^126, so that the sum of two cannot wrap around to a value that looks valid. */
const HIGH_LIMIT: u64 = 1 << 62;

function highProduct(a: u64, b: u64): u64 {
  const first = (a >> 32) * (b & HALF) + (((a & HALF) * (b & HALF)) >> 32);
  const second = (a & HALF) * (b >> 32) + (first & HALF);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

/** The high word of the negated value. */
function negatedHigh(low: u64, high: u64): u64 {
  return ~high + u64(low === 0);
}

function storeSigned(out: usize, low: u64, high: u64, isNegative: bool): void {
  store<u64>(out, isNegative ? 0 - low : low);
  store<u64>(out, isNegative ? negatedHigh(low, high) : high, 8);
}

/** Stores the product at `out`. Gives 1 if it is too large. */
export function multiplyWide(signedLow: i64, signedHigh: i64, signedFactor: i64, out: usize): i32 {
  const factor = u64(abs(signedFactor));
  const isNegative = signedHigh < 0;
  const low = u64(isNegative ? -signedLow : signedLow);
  const high = isNegative ? negatedHigh(signedLow, signedHigh) : u64(signedHigh);
  if (high !== 0 && (highProduct(high, factor) !== 0 || high * factor >= HIGH_LIMIT)) return 1;
  const productHigh = high * factor + highProduct(low, factor);
  storeSigned(out, low * factor, productHigh, isNegative !== signedFactor < 0);
  return i32(productHigh >= HIGH_LIMIT);
}

/** One 32-bit digit of a long division by a `divisor` whose top bit is set (Knuth's algorithm D). */
function quotientDigit(upper: u64, next: u64, divisor: u64): u64 {
  const leading = divisor >> 32;
  let digit = upper / leading;
  let rest = upper - digit * leading;
  while (digit > HALF || digit * (divisor & HALF) > ((rest << 32) | next)) {
    digit--;
    rest += leading;
    if (rest > HALF) break;
  }
  return digit;
}

/** Divides 128 bits by 64, where `high` is less than `divisor`. */
function divideWords(low: u64, high: u64, divisor: u64): u64 {
  if (high === 0) return low / divisor;
  const shift = clz(divisor);
  const normalized = divisor << shift;
  const upper = (high << shift) | ((low >> 1) >> (63 - shift));
  const lower = low << shift;
  const first = quotientDigit(upper, lower >> 32, normalized);
  const rest = ((upper << 32) | (lower >> 32)) - first * normalized;
  return (first << 32) | quotientDigit(rest, lower & HALF, normalized);
}

/** Stores the quotient at `out`, with halves rounded away from zero if `rounds`. Gives 1 if the dividend is too large. */
export function divideWide(signedLow: i64, signedHigh: i64, signedDivisor: i64, rounds: i32, out: usize): i32 {
  const isNegative = signedHigh < 0;
  const low = u64(isNegative ? -signedLow : signedLow);
  const high = isNegative ? negatedHigh(signedLow, signedHigh) : u64(signedHigh);
  if (high >= HIGH_LIMIT) return 1;
  const divisor = u64(abs(signedDivisor));
  const quotientHigh = high < divisor ? 0 : high / divisor;
  const truncated = divideWords(low, high - quotientHigh * divisor, divisor);
  const remainder = low - truncated * divisor;
  const quotient = truncated + u64(rounds !== 0 && remainder >= divisor - remainder);
  storeSigned(out, quotient, quotientHigh + u64(quotient < truncated), isNegative !== signedDivisor < 0);
  return 0;
}

/** Writes `unscaled` with `scale` digits after the point, so that it ends at `end`. Gives where it starts. */
export function writeDecimal(end: usize, unscaled: i64, scale: i32): usize {
  let rest = u64(abs(unscaled));
  let at = end;
  if (scale > 0) {
    for (let i = 0; i < scale; i++, rest /= 10) store<u8>(--at, 0x30 + u32(rest % 10));
    store<u8>(--at, 0x2e);
  }
  for (; rest > HALF; rest /= 10) store<u8>(--at, 0x30 + u32(rest % 10));
  let small = u32(rest);
  do {
    const tens = small / 10;
    store<u8>(--at, 0x30 + small - 10 * tens);
    small = tens;
  } while (small !== 0);
  if (unscaled < 0) store<u8>(--at, 0x2d);
  return at;
}

/** Reads `[-]digits[.digits]`, of at most 18 characters, into `out`. Gives the digits after the point, or -1 for other text. */
export function readDecimal(text: usize, length: i32, out: usize): i32 {
  const isNegative = load<u8>(text) === 0x2d;
  const first = i32(isNegative);
  if (length <= first || length - first > 18) return -1;
  let value: i64 = 0;
  let scale = 0;
  for (let at = first; at < length; at++) {
    const byte = u32(load<u8>(text + at));
    if (byte - 0x30 < 10) value = value * 10 + i64(byte - 0x30);
    else if (byte === 0x2e && scale === 0 && at < length - 1) scale = length - 1 - at;
    else return -1;
  }
  store<i64>(out, isNegative ? -value : value);
  return scale;
}
