// Spells columns as lines of CSV or JSON.
import { integerAt, lengthOf, startOf } from './shared/integers';
import { copyWide } from './shared/parquet-bytes';

// Kinds of field, in the order of `SPELLINGS` in sources/writing/lines.ts.
const NUMBER = 0;
const DOUBLE = 1;
const DATE = 2;
const TIMESTAMP = 3;
const CSV_TEXT = 4;
const JSON_TEXT = 5;

const QUOTE: u8 = 0x22;
const BACKSLASH: u8 = 0x5c;
const SPACE: u8 = 0x20;
const MINUS: u8 = 0x2d;
const DOT: u8 = 0x2e;
const COLON: u8 = 0x3a;
const ZERO: u8 = 0x30;

const MICROS_PER_DAY: i64 = 86_400_000_000;
/** The first of the year 1 and the last of 9999. */
const FIRST_DAY: i64 = -719_162;
const LAST_DAY: i64 = 2_932_896;
const DOUBLE_SCALE = 6;

@unmanaged
class Field {
  kind: i32;
  values: usize;
  width: u32;
  bytes: usize;
  valid: usize;
  /** Digits after the point, or for a timestamp 1 if it ends in Z. */
  scale: i32;
  /** A byte for each row, which is 1 if its text gets an apostrophe in front. */
  guarded: usize;
  /** What comes before the value. */
  lead: usize;
  leadLength: u32;
}

function put(to: usize, byte: u32): usize {
  store<u8>(to, byte);
  return to + 1;
}

function putDigits(to: usize, value: u64, count: u32): usize {
  let at = to + count;
  let rest = value;
  for (; rest > u32.MAX_VALUE; rest /= 10) store<u8>(--at, ZERO + u32(rest % 10));
  for (let small = u32(rest); at > to; small /= 10) store<u8>(--at, ZERO + (small % 10));
  return to + count;
}

function putPair(to: usize, value: u32): usize {
  store<u16>(to, 0x3030 + value / 10 + ((value % 10) << 8));
  return to + 2;
}

function putNumber(out: usize, unscaled: i64, scale: i32): usize {
  const to = unscaled < 0 ? put(out, MINUS) : out;
  const magnitude = u64(abs(unscaled));
  let digits = 1;
  for (let power: u64 = 10; power <= magnitude; power *= 10) digits++;
  const end = putDigits(to, magnitude, max(digits, scale + 1));
  if (scale === 0) return end;
  for (let at = end; at > end - scale; at--) store<u8>(at, load<u8>(at - 1));
  store<u8>(end - scale, DOT);
  return end + 1;
}

function withoutTrailingZeros(end: usize): usize {
  let to = end;
  while (load<u8>(to - 1) === ZERO && load<u8>(to - 2) !== DOT) to--;
  return to;
}

/** By Howard Hinnant's civil_from_days, which counts years from March. */
function putDate(out: usize, days: i64): usize {
  const shifted = u32(days + 719_468);
  const ofEra = shifted % 146_097;
  const yearOfEra = (ofEra - ofEra / 1460 + ofEra / 36_524 - ofEra / 146_096) / 365;
  const ofYear = ofEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100);
  const month = (5 * ofYear + 2) / 153;
  const year = yearOfEra + (shifted / 146_097) * 400 + u32(month >= 10);
  const afterYear = put(putPair(putPair(out, year / 100), year % 100), MINUS);
  return putPair(
    put(putPair(afterYear, month < 10 ? month + 3 : month - 9), MINUS),
    ofYear - (153 * month + 2) / 5 + 1,
  );
}

function dayOf(micros: i64): i64 {
  return micros / MICROS_PER_DAY - i64(micros % MICROS_PER_DAY < 0);
}

function putTimestamp(out: usize, micros: i64, isUtc: bool): usize {
  const ofDay = u64(micros - dayOf(micros) * MICROS_PER_DAY);
  const seconds = u32(ofDay / 1_000_000);
  let to = putPair(put(putDate(out, dayOf(micros)), 0x54), seconds / 3600);
  to = putPair(put(putPair(put(to, COLON), (seconds / 60) % 60), COLON), seconds % 60);
  if (ofDay % 1_000_000 !== 0) to = withoutTrailingZeros(putDigits(put(to, DOT), ofDay % 1_000_000, 6));
  return isUtc ? put(to, 0x5a) : to;
}

function matches(bytes: v128, byte: u8): v128 {
  return i8x16.eq(bytes, i8x16.splat(byte));
}

/** Copies text, and tells whether it has a control character, a quote or one of three other bytes. */
function copyFinding(to: usize, text: usize, length: u32, a: u8, b: u8, c: u8): bool {
  for (let done: u32 = 0; done < length; done += 16) {
    const bytes = v128.load(text + done);
    v128.store(to + done, bytes);
    const always = v128.or(i8x16.lt_u(bytes, i8x16.splat(SPACE)), matches(bytes, QUOTE));
    const found = i8x16.bitmask(
      v128.or(v128.or(always, matches(bytes, a)), v128.or(matches(bytes, b), matches(bytes, c))),
    );
    if (found !== 0) return done + ctz(found) < length;
  }
  return false;
}

/** Spreadsheets in some locales also split at semicolons. */
function putCsvText(out: usize, text: usize, length: u32, separator: u8, isGuarded: bool): usize {
  const hasEdge = length === 0 || load<u8>(text) === SPACE || load<u8>(text + length - 1) === SPACE;
  if (!hasEdge && !isGuarded && !copyFinding(out, text, length, separator, 0x2c, 0x3b)) return out + length;
  let to = put(out, QUOTE);
  if (isGuarded) to = put(to, 0x27);
  if (!copyFinding(to, text, length, QUOTE, QUOTE, QUOTE)) return put(to + length, QUOTE);
  for (let at = text; at < text + length; at++) {
    if (load<u8>(at) === QUOTE) to = put(to, QUOTE);
    to = put(to, load<u8>(at));
  }
  return put(to, QUOTE);
}

function putJsonText(out: usize, text: usize, length: u32): usize {
  let to = put(out, QUOTE);
  if (!copyFinding(to, text, length, BACKSLASH, BACKSLASH, BACKSLASH)) return put(to + length, QUOTE);
  for (let at = text; at < text + length; at++) {
    const byte = load<u8>(at);
    if (byte < SPACE) {
      store<u32>(to, 0x3030755c); // \u00
      to = put(put(to + 4, ZERO + (byte >> 4)), (byte & 15) + ((byte & 15) < 10 ? ZERO : 0x57));
    } else {
      to = put(byte === QUOTE || byte === BACKSLASH ? put(to, BACKSLASH) : to, byte);
    }
  }
  return put(to, QUOTE);
}

function isNull(field: Field, row: u32): bool {
  return field.valid !== 0 && load<u8>(field.valid + row) === 0;
}

function scaledDouble(field: Field, row: u32): i64 {
  return i64(nearest(load<f64>(field.values + (row << 3)) * 1e6));
}

/** Whether `writeLines` can spell every value: years must have four digits, and doubles at most 15, of which 6 decimals. */
export function canSpell(fieldAddress: usize, count: u32): i32 {
  const field = changetype<Field>(fieldAddress);
  if (field.kind === NUMBER) return 1;
  for (let row: u32 = 0; row < count; row++) {
    if (isNull(field, row)) continue;
    const value = integerAt(field.values, field.width, row);
    if (field.kind === DOUBLE) {
      if (!(abs(reinterpret<f64>(value)) < 1e9)) return 0;
      if (reinterpret<i64>(f64(scaledDouble(field, row)) / 1e6) !== value) return 0;
    } else {
      const day = field.kind === DATE ? value : dayOf(value);
      if (day < FIRST_DAY || day > LAST_DAY) return 0;
    }
  }
  return 1;
}

function putValue(out: usize, field: Field, row: u32, separator: u8): usize {
  const kind = field.kind;
  if (kind >= CSV_TEXT) {
    const text = field.bytes + startOf(field.values, row);
    const length = lengthOf(field.values, row);
    if (kind === JSON_TEXT) return putJsonText(out, text, length);
    const isGuarded = field.guarded !== 0 && load<u8>(field.guarded + row) !== 0;
    if (kind === CSV_TEXT) return putCsvText(out, text, length, separator, isGuarded);
    copyWide(out, text, length);
    return out + length;
  }
  if (kind === DOUBLE) return withoutTrailingZeros(putNumber(out, scaledDouble(field, row), DOUBLE_SCALE));
  const value = integerAt(field.values, field.width, row);
  if (kind === NUMBER) return putNumber(out, value, field.scale);
  const start = separator === 0 ? put(out, QUOTE) : out;
  const end = kind === TIMESTAMP ? putTimestamp(start, value, field.scale !== 0) : putDate(start, value);
  return separator === 0 ? put(end, QUOTE) : end;
}

/** Writes a line for each row, as CSV or, if `separator` is 0, as JSON. Gives the size written. */
export function writeLines(out: usize, fields: usize, fieldCount: u32, count: u32, separator: u8): u32 {
  let to = out;
  const end = fields + fieldCount * offsetof<Field>();
  for (let row: u32 = 0; row < count; row++) {
    for (let at = fields; at < end; at += offsetof<Field>()) {
      const field = changetype<Field>(at);
      copyWide(to, field.lead, field.leadLength);
      to += field.leadLength;
      if (!isNull(field, row)) {
        to = putValue(to, field, row, separator);
      } else if (separator === 0) {
        store<u32>(to, 0x6c6c756e); // null
        to += 4;
      }
    }
    to = put(separator === 0 ? put(to, 0x7d) : to, 0x0a);
  }
  return u32(to - out);
}
