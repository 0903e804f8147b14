// Comparing, hashing and searching byte strings. These read up to 16 bytes past a string's end.

/** The position of the first byte at which two strings differ, or at least `length` if none does. */
function firstDifference(a: usize, b: usize, length: i32): i32 {
  let at = 0;
  do {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (differing !== 0) return at + ctz(differing);
    at += 16;
  } while (at < length);
  return at;
}

/** Negative, zero or positive as `a` sorts before, with or after `b`. */
export function compareBytes(a: usize, aLength: i32, b: usize, bLength: i32): i32 {
  const common = min(aLength, bLength);
  const at = firstDifference(a, b, common);
  return at < common ? i32(load<u8>(a + at)) - i32(load<u8>(b + at)) : aLength - bLength;
}

/** The offset of the first `needle` in `text`, or -1. Candidates must match the needle's first and last bytes. */
export function findBytes(text: usize, length: i32, needle: usize, needleLength: i32): i32 {
  if (needleLength === 0) return 0;
  const lastStart = length - needleLength;
  const first = v128.load8_splat(needle);
  const last = v128.load8_splat(needle + needleLength - 1);
  for (let at = 0; at <= lastStart; at += 16) {
    const starts = i8x16.eq(v128.load(text + at), first);
    const ends = i8x16.eq(v128.load(text + at + needleLength - 1), last);
    for (let candidates = i8x16.bitmask(v128.and(starts, ends)); candidates !== 0; candidates &= candidates - 1) {
      const start = at + ctz(candidates);
      if (start > lastStart) return -1;
      if (firstDifference(text + start, needle, needleLength) >= needleLength) return start;
    }
  }
  return -1;
}

/** A bit for each of the next 16 bytes that starts a UTF-8 character. */
function characterStarts(at: usize): i32 {
  return i8x16.bitmask(i8x16.gt_s(v128.load(at), i8x16.splat(-65)));
}

export function countCharacters(text: usize, length: i32): i32 {
  let count = 0;
  let at = 0;
  for (; at + 16 <= length; at += 16) count += popcnt(characterStarts(text + at));
  return count + popcnt(characterStarts(text + at) & ((1 << (length - at)) - 1));
}

/** The number of bytes in the first `count` characters, or `length` if there are fewer. */
export function skipCharacters(text: usize, length: i32, count: i32): i32 {
  let remaining = count;
  for (let at = 0; at < length; at += 16) {
    let starts = characterStarts(text + at);
    if (popcnt(starts) > remaining) {
      if (starts === 0xffff) return min(at + remaining, length);
      for (; remaining > 0; remaining--) starts &= starts - 1;
      return min(at + ctz(starts), length);
    }
    remaining -= popcnt(starts);
  }
  return length;
}
