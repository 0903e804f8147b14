// Building and cutting UTF-8 text. These read, and write, up to 16 bytes past a string's end.
import { findBytes } from './bytes';

function copyLoosely(to: usize, from: usize, length: i32): void {
  let at = 0;
  do {
    v128.store(to + at, v128.load(from + at));
    at += 16;
  } while (at < length);
}

export function isAscii(text: usize, length: i32): i32 {
  for (let at = 0; at < length; at += 16) {
    const highBits = i8x16.bitmask(v128.load(text + at));
    if (highBits !== 0) return i32(at + ctz(highBits) >= length);
  }
  return 1;
}

/** Flips the case of the 26 letters from `firstLetter`. Gives 0, and leaves `to` unfinished, unless all is ASCII. */
export function flipAsciiCase(to: usize, from: usize, length: i32, firstLetter: i32): i32 {
  for (let at = 0; at < length; at += 16) {
    const bytes = v128.load(from + at);
    const highBits = i8x16.bitmask(bytes);
    if (highBits !== 0 && at + ctz(highBits) < length) return 0;
    const isLetter = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(i8(firstLetter))), i8x16.splat(26));
    v128.store(to + at, v128.xor(bytes, v128.and(isLetter, i8x16.splat(32))));
  }
  return 1;
}

function continuesCharacter(at: usize): bool {
  return load<i8>(at) < -64;
}

function sizeOfFirstCharacter(text: usize, length: i32): i32 {
  let size = 1;
  while (size < length && continuesCharacter(text + size)) size++;
  return size;
}

/** Zero for empty text. */
export function firstCodePoint(text: usize, length: i32): i32 {
  if (length === 0) return 0;
  const lead = i32(load<u8>(text));
  if (lead < 0x80) return lead;
  const size = sizeOfFirstCharacter(text, length);
  if (size !== clz(~(lead << 24))) return 0xfffd;
  let code = lead & (0x7f >> size);
  for (let at = 1; at < size; at++) code = (code << 6) | (load<u8>(text + at) & 0x3f);
  return code;
}

/** The number of bytes at the start of `text` that are characters of `set`. */
export function leadingRun(text: usize, length: i32, set: usize, setLength: i32): i32 {
  let at = 0;
  if (setLength === 1) {
    while (at < length && load<u8>(text + at) === load<u8>(set)) at++;
    return at;
  }
  while (at < length) {
    const size = sizeOfFirstCharacter(text + at, length - at);
    if (findBytes(set, setLength, text + at, size) < 0) break;
    at += size;
  }
  return at;
}

/** The number of bytes at the end of `text` that are characters of `set`. */
export function trailingRun(text: usize, length: i32, set: usize, setLength: i32): i32 {
  let end = length;
  if (setLength === 1) {
    while (end > 0 && load<u8>(text + end - 1) === load<u8>(set)) end--;
    return length - end;
  }
  while (end > 0) {
    let start = end - 1;
    while (start > 0 && continuesCharacter(text + start)) start--;
    if (findBytes(set, setLength, text + start, end - start) < 0) break;
    end = start;
  }
  return length - end;
}

/** Occurrences do not overlap, and an empty needle has none. */
export function countOccurrences(text: usize, length: i32, needle: usize, needleLength: i32): i32 {
  if (needleLength === 0) return 0;
  let count = 0;
  for (let at = 0; ; count++) {
    const found = findBytes(text + at, length - at, needle, needleLength);
    if (found < 0) break;
    at += found + needleLength;
  }
  return count;
}

/** The offset of occurrence `n`, from 1, or -1. Each search starts `step` bytes after the last occurrence. */
export function findNth(text: usize, length: i32, needle: usize, needleLength: i32, n: i32, step: i32): i32 {
  let at = -step;
  for (let i = 0; i < n; i++) {
    at += step;
    const found = findBytes(text + at, length - at, needle, needleLength);
    if (found < 0) return -1;
    at += found;
  }
  return at;
}

/** The offset of occurrence `n`, counted from the end, or -1. Occurrences may overlap. */
export function findNthLast(text: usize, length: i32, needle: usize, needleLength: i32, n: u32): i32 {
  let seen: u32 = 0;
  for (let at = length - needleLength; at >= 0; at--) {
    if (load<u8>(text + at) !== load<u8>(needle)) continue;
    if (findBytes(text + at, needleLength, needle, needleLength) === 0 && ++seen === n) return at;
  }
  return -1;
}

/** Writes `text` with each occurrence of `needle` replaced, and gives the length. */
export function replaceBytes(
  to: usize,
  text: usize,
  length: i32,
  needle: usize,
  needleLength: i32,
  replacement: usize,
  replacementLength: i32,
): i32 {
  let at = 0;
  let written = 0;
  while (needleLength > 0) {
    const found = findBytes(text + at, length - at, needle, needleLength);
    if (found < 0) break;
    copyLoosely(to + written, text + at, found);
    copyLoosely(to + written + found, replacement, replacementLength);
    written += found + replacementLength;
    at += found + needleLength;
  }
  copyLoosely(to + written, text + at, length - at);
  return written + length - at;
}

/** Fills `size` bytes with copies of `pattern`, which may be empty only if `size` is 0. */
export function fillRepeating(to: usize, size: i32, pattern: usize, patternLength: i32): void {
  if (patternLength === 1) {
    for (let at = 0; at < size; at += 16) v128.store(to + at, v128.load8_splat(pattern));
    return;
  }
  for (let at = 0; at < size; at += patternLength) copyLoosely(to + at, pattern, min(patternLength, size - at));
}

function hexDigit(value: u32): u32 {
  return value + (value < 10 ? 0x30 : 0x37);
}

/** Writes the digits so that they end at `end`, and gives where they start. */
export function writeHexInteger(end: usize, value: u64): usize {
  let at = end;
  let rest = value;
  do {
    store<u8>(--at, hexDigit(u32(rest & 15)));
    rest >>= 4;
  } while (rest !== 0);
  return at;
}

export function writeHexBytes(to: usize, from: usize, length: i32): void {
  for (let i = 0; i < length; i++) {
    const byte = u32(load<u8>(from + i));
    store<u16>(to + 2 * i, hexDigit(byte >> 4) | (hexDigit(byte & 15) << 8));
  }
}

/**
 * The edit distance between `short`, of 1 to 64 bytes, and `other`, by Myers's algorithm: a column of the table is
 * kept as the bits of its steps up and down.
 */
export function shortEditDistance(short: usize, shortLength: i32, other: usize, otherLength: i32): i32 {
  const last = u64(1) << (shortLength - 1);
  let distance = shortLength;
  let rises = ~u64(0);
  let falls = u64(0);
  for (let i = 0; i < otherLength; i++) {
    const wanted = v128.load8_splat(other + i);
    let equal = u64(0);
    for (let at = 0; at < shortLength; at += 16)
      equal |= u64(i8x16.bitmask(i8x16.eq(v128.load(short + at), wanted))) << at;
    const keepsDiagonal = (((equal & rises) + rises) ^ rises) | equal | falls;
    const gains = falls | ~(keepsDiagonal | rises);
    const losses = rises & keepsDiagonal;
    distance += i32((gains & last) !== 0) - i32((losses & last) !== 0);
    const shiftedGains = (gains << 1) | 1;
    rises = (losses << 1) | ~(keepsDiagonal | shiftedGains);
    falls = shiftedGains & keepsDiagonal;
  }
  return distance;
}
