// Skipping JSON values while checking them, and following a path on the way. These read up to 16 bytes past the end.

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const MINUS = 0x2d;
export const POINT = 0x2e;
export const ZERO = 0x30;
export const COLON = 0x3a;
export const OPEN_ARRAY = 0x5b;
export const BACKSLASH = 0x5c;
export const OPEN_OBJECT = 0x7b;
/** From an opening bracket to its closing one. */
export const TO_CLOSING = 2;

// As little-endian words.
export const NULL = 0x6c6c756e;
export const TRUE = 0x65757274;
export const ALSE = 0x65736c61;

/** In place of the position after a value. */
export const GAVE_UP: usize = 0;
const DEEPEST = 64;
const MOST_EXACT_DIGITS: usize = 15;

/** A path is a list of steps. A key's bytes follow its step. */
@unmanaged
class Step {
  kind: u32;
  /** An index, or the length of a key. */
  operand: u32;
}

const END = 0;
const KEY = 1;
const INDEX = 2;
export const OFF_PATH: usize = 0;

let end: usize = 0;
export let foundStart: usize = 0;
export let foundEnd: usize = 0;
export let foundMembers = false;
/** Counts what a compact copy would spell otherwise: escapes and some numbers. */
let oddities = 0;

export function beginText(textEnd: usize): void {
  end = textEnd;
  foundStart = 0;
  foundEnd = 0;
}

export function byteAt(at: usize): i32 {
  return at < end ? load<u8>(at) : 0;
}

export function skipBlanks(from: usize): usize {
  let at = from;
  for (
    let byte = byteAt(at);
    byte <= 32 && (byte === 32 || byte === 10 || byte === 13 || byte === 9);
    byte = byteAt(at)
  ) {
    at++;
  }
  return at;
}

function skipDigits(from: usize): usize {
  let at = from;
  while (u32(byteAt(at) - ZERO) < 10) at++;
  return at;
}

function isHex(byte: i32): bool {
  return u32(byte - ZERO) < 10 || u32((byte | 32) - 0x61) < 6;
}

function skipEscape(backslash: usize): usize {
  const letter = byteAt(backslash + 1);
  if (letter !== 0x75) {
    const known = i8x16(0x22, 0x5c, 0x2f, 0x62, 0x66, 0x6e, 0x72, 0x74, 0x22, 0x22, 0x22, 0x22, 0x22, 0x22, 0x22, 0x22);
    return v128.any_true(i8x16.eq(known, i8x16.splat(i8(letter)))) ? backslash + 2 : GAVE_UP;
  }
  for (let i = 2; i < 6; i++) if (!isHex(byteAt(backslash + i))) return GAVE_UP;
  return backslash + 6;
}

/** A bit for each of 16 bytes that cannot stand for itself in a string. */
export function specialBytes(at: usize): i32 {
  const bytes = v128.load(at);
  const marks = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
  return i8x16.bitmask(v128.or(marks, i8x16.lt_u(bytes, i8x16.splat(32))));
}

export function skipString(quote: usize): usize {
  let at = quote + 1;
  while (at < end) {
    const special = inline.always(specialBytes(at));
    if (special === 0) {
      at += 16;
      continue;
    }
    at += ctz(special);
    if (byteAt(at) === QUOTE) return at + 1;
    if (byteAt(at) !== BACKSLASH) break;
    oddities++;
    at = skipEscape(at);
    if (at === GAVE_UP) break;
  }
  return GAVE_UP;
}

/** Whether Java prints this fraction with the same digits, apart from zeros at its end. */
function isPlainFraction(digits: usize, point: usize, after: usize): bool {
  const isTiny = byteAt(digits) === ZERO && after - point > 3 && load<u32>(point) === 0x3030302e;
  return point - digits < 8 && after - digits <= MOST_EXACT_DIGITS + 1 && !isTiny;
}

function skipNumber(start: usize, isWanted: bool): usize {
  const digits = start + usize(byteAt(start) === MINUS);
  const point = skipDigits(digits);
  const startsWithZero = byteAt(digits) === ZERO;
  if (point === digits || (startsWithZero && point > digits + 1)) return GAVE_UP;
  let at = point;
  if (byteAt(point) === POINT) {
    at = skipDigits(point + 1);
    if (at === point + 1) return GAVE_UP;
    let last = at;
    while (last > point + 2 && byteAt(last - 1) === ZERO) last--;
    if (isWanted) foundEnd = last;
    if (!isPlainFraction(digits, point, at) || (last < at && !isWanted)) oddities++;
  } else if (startsWithZero && digits > start) {
    oddities++;
  }
  if ((byteAt(at) | 32) !== 0x65) return at;
  oddities++;
  const exponent = at + 1 + usize(byteAt(at + 1) === MINUS || byteAt(at + 1) === 0x2b);
  at = skipDigits(exponent);
  return at === exponent ? GAVE_UP : at;
}

function hasWord(at: usize, word: u32): bool {
  return at + 4 <= end && load<u32>(at) === word;
}

function isKey(step: usize, start: usize, length: usize): bool {
  if (changetype<Step>(step).kind !== KEY || changetype<Step>(step).operand !== u32(length)) return false;
  for (let i: usize = 0; i < length; i++) if (load<u8>(start + i) !== load<u8>(step + 8 + i)) return false;
  return true;
}

/** Skips an array or an object, and follows the path into the first member that it names. */
function skipMembers(open: usize, step: usize, depth: i32): usize {
  const opening = byteAt(open);
  let at = skipBlanks(open + 1);
  if (byteAt(at) === opening + TO_CLOSING) return at + 1;
  for (let index: u32 = 0; ; index++) {
    const isLooking = step !== OFF_PATH && foundStart === 0;
    let next = OFF_PATH;
    if (opening === OPEN_OBJECT) {
      const before = oddities;
      const afterKey = byteAt(at) === QUOTE ? skipString(at) : GAVE_UP;
      if (afterKey === GAVE_UP || (isLooking && oddities !== before)) return GAVE_UP;
      if (isLooking && isKey(step, at + 1, afterKey - at - 2)) next = step + 8 + changetype<Step>(step).operand;
      at = skipBlanks(afterKey);
      if (byteAt(at) !== COLON) return GAVE_UP;
      at = skipBlanks(at + 1);
      if (next !== OFF_PATH && hasWord(at, NULL)) next = OFF_PATH;
    } else if (isLooking && changetype<Step>(step).kind === INDEX && changetype<Step>(step).operand === index) {
      next = step + 8;
    }
    at = skipValue(at, next, depth + 1);
    if (at === GAVE_UP) break;
    at = skipBlanks(at);
    if (byteAt(at) === opening + TO_CLOSING) return at + 1;
    if (byteAt(at) !== COMMA) break;
    at = skipBlanks(at + 1);
  }
  return GAVE_UP;
}

export function skipValue(start: usize, step: usize, depth: i32): usize {
  const isWanted = step !== OFF_PATH && changetype<Step>(step).kind === END;
  const before = oddities;
  const first = byteAt(start);
  let after = GAVE_UP;
  if (first === QUOTE) after = skipString(start);
  else if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
    if (depth < DEEPEST) after = skipMembers(start, isWanted ? OFF_PATH : step, depth);
  } else if (first <= ZERO + 9) after = skipNumber(start, isWanted);
  else if (hasWord(start, NULL) || hasWord(start, TRUE)) after = start + 4;
  else if (first === 0x66 && hasWord(start + 1, ALSE)) after = start + 5;
  if (!isWanted || after === GAVE_UP) return after;

  const quotes = usize(first === QUOTE);
  foundStart = start + quotes;
  foundMembers = first === OPEN_OBJECT || first === OPEN_ARRAY;
  if (foundEnd === 0) foundEnd = after - quotes;
  return oddities === before ? after : GAVE_UP;
}
