// Compresses to Snappy's block format. Both buffers must be followed by 32 spare bytes.
import { copyWide } from './shared/parquet-bytes';

/** Positions within a window fit 16 bits. */
const WINDOW: usize = 65_536;
const HASH_BITS = 14;

function putLiteral(out: usize, from: usize, length: u32): usize {
  if (length === 0) return out;
  const isShort = length <= 60;
  store<u32>(out, isShort ? (length - 1) << 2 : (61 << 2) | ((length - 1) << 8));
  const to = out + (isShort ? 1 : 3);
  copyWide(to, from, length);
  return to + length;
}

function putCopy(out: usize, distance: u32, length: u32): usize {
  if (length < 12 && distance < 2048) {
    store<u16>(out, 1 | ((length - 4) << 2) | ((distance >> 8) << 5) | (distance << 8));
    return out + 2;
  }
  let to = out;
  for (let left = i32(length); left > 0; left -= 64, to += 3) {
    store<u32>(to, 2 | ((min(left, 64) - 1) << 2) | (distance << 8));
  }
  return to;
}

function matchLength(earlier: usize, at: usize, end: usize): u32 {
  let length: u32 = 4;
  for (; at + length < end; length += 8) {
    const differing = load<u64>(earlier + length) ^ load<u64>(at + length);
    if (differing !== 0) {
      length += u32(ctz(differing)) >> 3;
      break;
    }
  }
  return min(length, u32(end - at));
}

function compressWindow(out: usize, start: usize, end: usize, table: usize): usize {
  let to = out;
  let pending = start;
  let at = start;
  // Steps grow while nothing matches, so data that does not compress passes quickly.
  let misses: u32 = 32;
  while (at + 4 <= end) {
    const word = load<u32>(at);
    const slot = table + (((word * 0x1e35a7bd) >> (32 - HASH_BITS)) << 1);
    const earlier = start + load<u16>(slot);
    store<u16>(slot, at - start);
    if (earlier >= at || load<u32>(earlier) !== word) {
      at += misses++ >> 5;
      continue;
    }
    const length = matchLength(earlier, at, end);
    to = putCopy(putLiteral(to, pending, u32(at - pending)), u32(at - earlier), length);
    at += length;
    pending = at;
    misses = 32;
  }
  return putLiteral(to, pending, u32(end - pending));
}

/** `out` needs 32 + 7/6 of `size` bytes, and `table` 32,768 zeroed ones. Gives the size written. */
export function compress(out: usize, input: usize, size: u32, table: usize): u32 {
  let to = out;
  let rest = size;
  for (; rest >= 0x80; rest >>= 7) store<u8>(to++, rest | 0x80);
  store<u8>(to++, rest);
  for (let done: usize = 0; done < size; done += WINDOW) {
    to = compressWindow(to, input + done, input + min<usize>(done + WINDOW, size), table);
  }
  return u32(to - out);
}
