// Finding one value in JSON text, for the usual case in which its text can be used as it stands. Anything else, and all
// faults in the text, are left to `catalyst/functions/formats`. These read up to 16 bytes past the text's end.

import {
  beginText,
  foundEnd,
  foundMembers,
  foundStart,
  GAVE_UP,
  QUOTE,
  skipBlanks,
  skipValue,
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
