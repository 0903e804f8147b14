// Finding values in JSON text, for the usual case in which their text can be used as it stands. Anything else, and all
// faults in the text, are left to `catalyst/functions/formats`. These read up to 16 bytes past the text's end.

import {
  beginText,
  byteAt,
  COLON,
  COMMA,
  foundEnd,
  foundMembers,
  foundStart,
  GAVE_UP,
  OFF_PATH,
  OPEN_OBJECT,
  QUOTE,
  skipBlanks,
  skipString,
  skipValue,
  specialBytes,
  TO_CLOSING,
} from './shared/json-syntax';

/**
 * The address of the value at `path`, with its length in the high half; 0 if there is none; -1 if it gives up.
 * A string is given without its quotes, and an array or an object with its length negated.
 */
export function findJsonValue(text: usize, length: i32, path: usize): i64 {
  const end = text + length;
  beginText(end);
  const after = skipValue(skipBlanks(text), path, 0);
  if (after === GAVE_UP || skipBlanks(after) !== end) return -1;
  const size = i64(foundEnd - foundStart);
  return ((foundMembers ? -size : size) << 32) | u64(foundStart);
}

/** Copies JSON that has no escapes without the blanks between its tokens, and gives the length of the copy. */
export function compactJson(text: usize, length: i32, copy: usize): i32 {
  let size = 0;
  let isInString = false;
  for (let at = 0; at < length; at++) {
    const byte = load<u8>(text + at);
    if (byte === QUOTE) isInString = !isInString;
    store<u8>(copy + size, byte);
    size += i32(isInString || byte > 32);
  }
  return size;
}

/** The position of the first quote, backslash or control character, or else `end`. */
export function endOfPlainText(from: usize, end: usize): usize {
  for (let at = from; at < end; at += 16) {
    const special = inline.always(specialBytes(at));
    if (special !== 0) return min(at + ctz(special), end);
  }
  return end;
}

/** The position after the value at `start`; 0 if it gives up. */
export function endOfJsonValue(start: usize, end: usize): usize {
  beginText(end);
  return skipValue(start, OFF_PATH, 0);
}

/** The number of members of the array or object whose bracket is at `open`; -1 if it gives up. */
export function countJsonMembers(open: usize, end: usize): i32 {
  beginText(end);
  const opening = byteAt(open);
  let at = skipBlanks(open + 1);
  if (byteAt(at) === opening + TO_CLOSING) return 0;
  for (let count = 1; ; count++) {
    if (opening === OPEN_OBJECT) {
      at = byteAt(at) === QUOTE ? skipString(at) : GAVE_UP;
      if (at === GAVE_UP || byteAt(skipBlanks(at)) !== COLON) break;
      at = skipBlanks(skipBlanks(at) + 1);
    }
    at = skipValue(at, OFF_PATH, 0);
    if (at === GAVE_UP) break;
    at = skipBlanks(at);
    if (byteAt(at) === opening + TO_CLOSING) return count;
    if (byteAt(at) !== COMMA) break;
    at = skipBlanks(at + 1);
  }
  return -1;
}
