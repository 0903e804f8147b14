// Cutting JSON text into columns of spans. A span is a start and an end address, and starts at 0 if its value is
// missing. A kernel stops at whatever it does not expect, and `sources/json` works out what that was.
import {
  ALSE,
  BACKSLASH,
  beginText,
  byteAt,
  COLON,
  COMMA,
  GAVE_UP,
  MINUS,
  NULL,
  OFF_PATH,
  OPEN_ARRAY,
  OPEN_OBJECT,
  POINT,
  QUOTE,
  skipBlanks,
  skipString,
  skipValue,
  specialBytes,
  TO_CLOSING,
  TRUE,
  ZERO,
} from './shared/json-syntax';

/** One spelling of a key, quotes and all. Its bytes follow it. */
@unmanaged
class Key {
  /** The key that came after this one last time, and so probably does again. */
  successor: usize;
  /** The next in the list of all keys. */
  link: usize;
  /** Which column of spans takes its values, or -1. */
  slot: i32;
  length: u32;
}

/** The list of keys starts with a blank one, whose successor is an object's first. */
@unmanaged
class Members {
  keys: usize;
  spans: usize;
  /** The size of a column of spans. */
  stride: i32;
  slots: i32;
  /** Set to the span of a key that is not in the list. */
  unknownStart: usize;
  unknownEnd: usize;
}

@unmanaged
class Progress {
  at: usize;
  nesting: i32;
}

const NINE = ZERO + 9;

const OUTSIDE_ARRAY = 0;
const BEFORE_FIRST = 1;
const AFTER_ELEMENT = 2;

function setSpan(span: usize, start: usize, end: usize): void {
  store<u32>(span, start);
  store<u32>(span, end, 4);
}

function skipAnyBlanks(at: usize): usize {
  return load<u8>(at) > 32 ? at : skipBlanks(at);
}

function isSpeltAt(key: Key, at: usize): bool {
  const spelling = changetype<usize>(key) + offsetof<Key>();
  for (let done: u32 = 0; done < key.length; done += 16) {
    const same = ctz(~i8x16.bitmask(i8x16.eq(v128.load(at + done), v128.load(spelling + done))));
    if (same < 16) return done + same >= key.length;
  }
  return true;
}

function findKey(members: Members, previous: Key, at: usize): usize {
  for (let key = changetype<Key>(members.keys).link; key !== 0; key = changetype<Key>(key).link) {
    if (!isSpeltAt(changetype<Key>(key), at)) continue;
    previous.successor = key;
    return key;
  }
  members.unknownStart = at;
  members.unknownEnd = byteAt(at) === QUOTE ? skipString(at) : GAVE_UP;
  return 0;
}

function clearRow(members: Members, row: i32): void {
  for (let slot = 0; slot < members.slots; slot++) store<u64>(members.spans + slot * members.stride + 8 * row, 0);
}

/** The end of a value that is spelt in one of the commonest ways, or GAVE_UP if it may not be. */
function skipPlainValue(start: usize): usize {
  const first = i32(load<u8>(start));
  if (first === QUOTE) {
    let at = start + 1;
    let special = inline.always(specialBytes(at));
    for (; special === 0; special = inline.always(specialBytes(at))) at += 16;
    at += ctz(special);
    return load<u8>(at) === QUOTE ? at + 1 : GAVE_UP;
  }
  if (first > NINE) {
    const isFalse = i32(first === 0x66) & i32(load<u32>(start, 1) === ALSE);
    const isWord = isFalse | i32(load<u32>(start) === TRUE) | i32(load<u32>(start) === NULL);
    return isWord ? start + 4 + isFalse : GAVE_UP;
  }
  const digits = start + usize(first === MINUS);
  const others =
    i8x16.bitmask(i8x16.gt_u(i8x16.sub(v128.load(digits), i8x16.splat(i8(ZERO))), i8x16.splat(9))) | 0x30000;
  const whole = ctz(others);
  const hasPoint = load<u8>(digits + whole) === POINT;
  const length = select(ctz(others & (others - 1)), whole, hasPoint);
  const isOdd = i32(whole === 0) | i32(length === whole + 1) | (i32(load<u8>(digits) === ZERO) & i32(whole > 1));
  return isOdd | i32(length > 15) | i32((load<u8>(digits + length) | 32) === 0x65) ? GAVE_UP : digits + length;
}

/**
 * Nothing here but blanks can run over a line feed, and one lies at the end of the text, so the common case needs no
 * other test for that end.
 */
function splitObject(members: Members, row: i32, open: usize): usize {
  if (byteAt(open) !== OPEN_OBJECT) return GAVE_UP;
  let at = skipBlanks(open + 1);
  if (byteAt(at) === OPEN_OBJECT + TO_CLOSING) return at + 1;
  const spans = members.spans + 8 * row;
  let key = changetype<Key>(members.keys);
  while (true) {
    const likely = changetype<Key>(key.successor);
    key =
      key.successor !== 0 && inline.always(isSpeltAt(likely, at)) ? likely : changetype<Key>(findKey(members, key, at));
    if (changetype<usize>(key) === 0) return GAVE_UP;
    at += key.length;
    if (load<u8>(at) !== COLON) at = skipBlanks(at);
    if (load<u8>(at) !== COLON) return GAVE_UP;
    const start = inline.always(skipAnyBlanks(at + 1));
    at = inline.always(skipPlainValue(start));
    if (at === GAVE_UP) at = skipValue(start, OFF_PATH, 1);
    if (at === GAVE_UP) return GAVE_UP;
    if (key.slot >= 0 && load<u32>(start) !== NULL) setSpan(spans + key.slot * members.stride, start, at);
    at = inline.always(skipAnyBlanks(at));
    if (load<u8>(at) !== COMMA) return byteAt(at) === OPEN_OBJECT + TO_CLOSING ? at + 1 : GAVE_UP;
    at = inline.always(skipAnyBlanks(at + 1));
  }
}

/** Splits the objects that follow each other or fill arrays, as rows `from` up to `most`, and gives the next row. */
export function splitRecords(table: usize, state: usize, end: usize, from: i32, most: i32, records: usize): i32 {
  const members = changetype<Members>(table);
  const progress = changetype<Progress>(state);
  beginText(end);
  let row = from;
  while (row < most) {
    let at = skipBlanks(progress.at);
    progress.at = at;
    const isOutside = progress.nesting === OUTSIDE_ARRAY;
    if (byteAt(at) === (isOutside ? OPEN_ARRAY : OPEN_ARRAY + TO_CLOSING)) {
      progress.nesting = isOutside ? BEFORE_FIRST : OUTSIDE_ARRAY;
      progress.at = at + 1;
      continue;
    }
    if (progress.nesting === AFTER_ELEMENT) {
      if (byteAt(at) !== COMMA) break;
      at = skipBlanks(at + 1);
    }
    clearRow(members, row);
    const after = splitObject(members, row, at);
    if (after === GAVE_UP) break;
    setSpan(records + 8 * row++, at, after);
    progress.at = after;
    if (!isOutside) progress.nesting = AFTER_ELEMENT;
  }
  return row;
}

/** Splits a column of objects, and gives the first row that it cannot. */
export function splitObjects(table: usize, spans: usize, from: i32, count: i32): i32 {
  const members = changetype<Members>(table);
  for (let row = from; row < count; row++) {
    const start = load<u32>(spans + 8 * row);
    const end = load<u32>(spans + 8 * row, 4);
    beginText(end);
    clearRow(members, row);
    if (start !== 0 && splitObject(members, row, start) === GAVE_UP) return row;
  }
  return count;
}

/**
 * Lists the elements of a column of well-formed arrays or, given room for `keys`, the entries of objects. Gives the
 * first row that holds something else.
 */
export function splitElements(spans: usize, count: i32, offsets: usize, elements: usize, keys: usize): i32 {
  let total = 0;
  store<i32>(offsets, 0);
  for (let row = 0; row < count; row++) {
    const start = load<u32>(spans + 8 * row);
    const end = load<u32>(spans + 8 * row, 4);
    beginText(end);
    if (start !== 0 && byteAt(start) !== (keys === 0 ? OPEN_ARRAY : OPEN_OBJECT)) return row;
    for (let at = skipBlanks(start + 1); at + 1 < end; total++) {
      if (keys !== 0) {
        const afterKey = skipString(at);
        setSpan(keys + 8 * total, at, afterKey);
        at = skipBlanks(skipBlanks(afterKey) + 1);
      }
      const after = skipValue(at, OFF_PATH, 1);
      if (load<u32>(at) === NULL) setSpan(elements + 8 * total, 0, 0);
      else setSpan(elements + 8 * total, at, after);
      at = skipBlanks(skipBlanks(after) + 1);
    }
    store<i32>(offsets + 4 * row, total, 4);
  }
  return count;
}

/** Sets a byte for each value that is there, and gives the size of them all. */
export function markPresent(spans: usize, count: i32, valid: usize): i32 {
  let size = 0;
  for (let row = 0; row < count; row++) {
    store<u8>(valid + row, load<u32>(spans + 8 * row) !== 0);
    size += load<u32>(spans + 8 * row, 4) - load<u32>(spans + 8 * row);
  }
  return size;
}

/** Gives the first row that is not a boolean. */
export function readBooleans(spans: usize, count: i32, values: usize): i32 {
  for (let row = 0; row < count; row++) {
    const start = load<u32>(spans + 8 * row);
    if (start !== 0 && load<u32>(start) !== TRUE && load<u32>(start, 1) !== ALSE) return row;
    store<u8>(values + row, load<u32>(start) === TRUE);
  }
  return count;
}

function hexAt(at: usize): u32 {
  let code: u32 = 0;
  for (let i = 0; i < 4; i++) code = (code << 4) + (load<u8>(at + i) & 15) + 9 * u32(load<u8>(at + i) >> 6);
  return code;
}

function writeUtf8(out: usize, code: u32): usize {
  const extra = u32(code >= 0x80) + u32(code >= 0x800) + u32(code >= 0x10000);
  store<u8>(out, (extra === 0 ? 0 : 0xff80 >> extra) | (code >> (6 * extra)));
  for (let i: u32 = 1; i <= extra; i++) store<u8>(out + i, 0x80 | ((code >> (6 * (extra - i))) & 63));
  return out + extra + 1;
}

function escapedByte(letter: u8): u8 {
  if (letter === 0x6e) return 10;
  if (letter === 0x74) return 9;
  if (letter === 0x72) return 13;
  if (letter === 0x62) return 8;
  return letter === 0x66 ? 12 : letter;
}

function copyUnescaped(start: usize, end: usize, copy: usize): usize {
  let out = copy;
  for (let at = start; at < end; ) {
    const byte = load<u8>(at);
    if (byte !== BACKSLASH || load<u8>(at, 1) !== 0x75) {
      store<u8>(out++, byte === BACKSLASH ? escapedByte(load<u8>(at, 1)) : byte);
      at += byte === BACKSLASH ? 2 : 1;
      continue;
    }
    let code = hexAt(at + 2);
    at += 6;
    if (code >> 10 === 0x36 && load<u16>(at) === 0x755c && hexAt(at + 2) >> 10 === 0x37) {
      code = 0x10000 + ((code & 1023) << 10) + (hexAt(at + 2) & 1023);
      at += 6;
    }
    out = writeUtf8(out, code >> 11 === 0x1b ? 0xfffd : code);
  }
  return out;
}

function hasEscape(start: usize, end: usize): bool {
  for (let at = start; at < end; at += 16) {
    const found = i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(i8(BACKSLASH))));
    if (found !== 0) return at + ctz(found) < end;
  }
  return false;
}

/** Gives the spans of what strings hold, which lie in `scratch` if they had escapes. Other values keep their spans. */
export function unquote(spans: usize, count: i32, texts: usize, scratch: usize): void {
  let out = scratch;
  for (let row = 0; row < count; row++) {
    let start: usize = load<u32>(spans + 8 * row);
    let end: usize = load<u32>(spans + 8 * row, 4);
    if (start !== 0 && load<u8>(start) === QUOTE && hasEscape(++start, --end)) {
      end = copyUnescaped(start, end, out);
      start = out;
      out = end;
    }
    setSpan(texts + 8 * row, start, end);
  }
}
