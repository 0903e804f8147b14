/** Writes Parquet's DELTA_BINARY_PACKED, with one miniblock in each block. */
import { integerAt, rowAt } from './shared/integers';

const BLOCK_SIZE: u32 = 256;

function putVarint(out: usize, value: u64): usize {
  for (; value >= 0x80; value >>= 7) store<u8>(out++, u8(value) | 0x80);
  store<u8>(out, u8(value));
  return out + 1;
}

function putZigzag(out: usize, value: i64): usize {
  return putVarint(out, u64((value << 1) ^ (value >> 63)));
}

/** Differences wrap around at the stored width, of which `unused` bits of 64 are not part. */
function deltaAt(values: usize, width: u32, rows: usize, index: u32, unused: i64): i64 {
  const delta = integerAt(values, width, rowAt(rows, index)) - integerAt(values, width, rowAt(rows, index - 1));
  return (delta << unused) >> unused;
}

/** `count` is at least 1. It gives the size written, which is at most `outWidth + 1` bytes a value and a block more. */
export function encodeDeltas(out: usize, outWidth: u32, values: usize, width: u32, rows: usize, count: u32): u32 {
  const unused = i64(64 - (outWidth << 3));
  let at = putVarint(putVarint(putVarint(out, BLOCK_SIZE), 1), count);
  at = putZigzag(at, integerAt(values, width, rowAt(rows, 0)));
  for (let first: u32 = 1; first < count; first += BLOCK_SIZE) {
    const end = min(first + BLOCK_SIZE, count);
    let least = i64.MAX_VALUE;
    let greatest = i64.MIN_VALUE;
    for (let i = first; i < end; i++) {
      const delta = deltaAt(values, width, rows, i, unused);
      least = min(least, delta);
      greatest = max(greatest, delta);
    }
    const bits = u32(64 - clz(greatest - least));
    at = putZigzag(at, least);
    store<u8>(at++, u8(bits));
    const size = (BLOCK_SIZE >> 3) * bits;
    memory.fill(at, 0, size + 9);
    for (let i = first; i < end; i++) {
      const excess = u64(deltaAt(values, width, rows, i, unused) - least);
      const bit = (i - first) * bits;
      const word = at + (bit >> 3);
      const shift = u64(bit & 7);
      store<u64>(word, load<u64>(word) | (excess << shift));
      if (shift + bits > 64) store<u8>(word, u8(excess >> (64 - shift)), 8);
    }
    at += size;
  }
  return u32(at - out);
}
