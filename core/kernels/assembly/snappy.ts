// Snappy's block format. Both buffers must be followed by 64 spare bytes.
//
// Each tag's place depends on the one before, and that chain sets the pace. So SIMD first works out, for every byte of
// a window, the step that would start there: a literal of up to eight bytes, if there is one, and a copy. Following
// the steps then takes one load each. The two loops are exported so that they are not inlined, and keep their registers.
import { copyWide, varintAt, varintEnd } from './shared/parquet-bytes';
import { held } from './shared/registers';

const LITERAL = 0;
const NEAR_COPY = 1;
const FAR_COPY = 3;

const WINDOW: u32 = 2048;
/** No step reads further ahead. */
const STEP_REACH: u32 = 16;
const TABLE_SIZE: u32 = WINDOW + 80;

// The tables have a byte for each of the window's.
/** The size of the step, or 0 if it is not one that `takeSteps` knows. */
const ADVANCES: u32 = 0;
/** How far on the step's copy tag is. */
const SKIPS: u32 = TABLE_SIZE;
/** The length of a copy, and the high byte of its distance. */
const LENGTHS: u32 = 2 * TABLE_SIZE;
const HIGH_BYTES: u32 = 3 * TABLE_SIZE;
const BYTES: u32 = 4 * TABLE_SIZE;

export function spaceSize(): u32 {
  return 5 * TABLE_SIZE;
}

export function tabulateSteps(space: usize, input: usize, size: u32): void {
  const zero = held(i8x16.splat(0), space);
  const one = held(i8x16.splat(1), space);
  const two = held(i8x16.splat(2), space);
  const three = held(i8x16.splat(3), space);
  const seven = held(i8x16.splat(7), space);
  const sixteen = held(i8x16.splat(16), space);
  const sixBits = held(i8x16.splat(63), space);
  const clearInShortLiteral = held(i8x16.splat(i8(0xe3)), space);
  const lanes = held(i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), space);
  const end = input + size;
  do {
    const tags = v128.load(input);
    const isNear = i8x16.eq(v128.and(tags, three), one);
    const upper = v128.and(i16x8.shr_u(tags, 2), sixBits);
    const lengths = i8x16.add(v128.bitselect(i8x16.add(v128.and(upper, seven), three), upper, isNear), one);
    v128.store(space, tags, BYTES);
    v128.store(space, lengths, LENGTHS);
    v128.store(space, v128.bitselect(v128.and(i16x8.shr_u(tags, 5), seven), v128.load(input, 2), isNear), HIGH_BYTES);

    const skips = v128.and(i8x16.add(upper, two), i8x16.eq(v128.and(tags, clearInShortLiteral), zero));
    const at = i8x16.add(lanes, skips);
    const copyTags = v128.or(i8x16.swizzle(tags, at), i8x16.swizzle(v128.load(input, 16), i8x16.sub(at, sixteen)));
    const copySizes = i8x16.add(v128.and(copyTags, three), one);
    const isKnown = i8x16.eq(v128.and(copySizes, two), two);
    v128.store(space, skips, SKIPS);
    v128.store(space, v128.and(i8x16.add(skips, copySizes), isKnown), ADVANCES);
    input += 16;
    space += 16;
  } while (input < end);
}

/** Follows the tables from `at` up to a step that is unusual or damaged. Gives `to` in the high half, and `at` in the low. */
export function takeSteps(at: usize, to: usize, out: usize, outEnd: usize): u64 {
  while (to < outEnd) {
    const advance = u32(load<u8>(at, ADVANCES));
    if (advance === 0) break;
    const skip = u32(load<u8>(at, SKIPS));
    const literalSize = skip - u32(skip !== 0);
    const size = literalSize + u32(load<u8>(at + skip, LENGTHS));
    const distance = u32(load<u8>(at + skip, BYTES + 1)) | (u32(load<u8>(at + skip, HIGH_BYTES)) << 8);
    if (distance > to - out) break;
    const source = to - distance;
    const literal = load<u64>(at, BYTES + 1);
    if (distance === 8) {
      // A number like the one before, or a run of it. Were it stored in two parts, the next load would stall.
      if (literalSize === 8) break;
      const value = i64x2.splat(((load<u64>(source) ^ literal) & (u64.MAX_VALUE << (literalSize << 3))) ^ literal);
      v128.store(to, value);
      v128.store(to, value, 16);
      v128.store(to, value, 32);
      v128.store(to, value, 48);
      if (size > 64) break;
    } else {
      if (distance < size) break;
      store<u64>(to, literal);
      v128.store(to + literalSize, v128.load(source + literalSize));
      if (size > 16) {
        if (size > 32) break;
        v128.store(to + literalSize, v128.load(source + literalSize, 16), 16);
      }
    }
    to += size;
    at += advance;
  }
  return (u64(to) << 32) | at;
}

/** Gives 1 if the input expands to exactly `outSize` bytes, and 0 if it is damaged. It works in `spaceSize()` bytes. */
export function decompress(out: usize, outSize: u32, input: usize, inputSize: u32, space: usize): i32 {
  if (varintAt(input) !== u64(outSize)) return 0;
  const inputEnd = input + inputSize;
  const outEnd = out + outSize;
  let from = varintEnd(input);
  let to = out;
  let windowStart = from;
  let windowEnd = from;
  while (from < inputEnd && to < outEnd) {
    if (from >= windowEnd && inputEnd - from > 2 * STEP_REACH) {
      const size = min<u32>(WINDOW, u32(inputEnd - from) - STEP_REACH);
      tabulateSteps(space, from, size + STEP_REACH);
      v128.store(space + size, i8x16.splat(0), ADVANCES);
      windowStart = from;
      windowEnd = from + size;
    }
    if (from < windowEnd) {
      const reached = takeSteps(space + (from - windowStart), to, out, outEnd);
      from = windowStart + (usize(reached) - space);
      to = usize(reached >> 32);
      if (to >= outEnd) break;
    }
    const word = load<u32>(from);
    const kind = word & 3;
    let length = ((word >> 2) & 63) + 1;
    if (kind === LITERAL) {
      from++;
      if (length <= 16) {
        v128.store(to, v128.load(from));
      } else {
        if (length > 60) {
          const lengthBytes = length - 60;
          length = (load<u32>(from) & (u32.MAX_VALUE >> (32 - 8 * lengthBytes))) + 1;
          from += lengthBytes;
        }
        if (from > inputEnd || length > inputEnd - from || length > outEnd - to) return 0;
        copyWide(to, from, length);
      }
      from += length;
    } else {
      const isNear = kind === NEAR_COPY;
      length = select<u32>(((word >> 2) & 7) + 4, length, isNear);
      let distance = select<u32>(((word & 0xe0) << 3) | ((word >> 8) & 0xff), (word >> 8) & 0xffff, isNear);
      if (kind === FAR_COPY) {
        distance = load<u32>(from, 1);
        from++;
      }
      from += kind + 1;
      if (distance - 1 >= to - out) return 0;
      if (length <= min<u32>(distance, 16)) {
        v128.store(to, v128.load(to - distance));
      } else {
        if (length > outEnd - to) return 0;
        repeat(to, distance, length);
      }
    }
    to += length;
  }
  return i32(from === inputEnd && to === outEnd);
}

/** Copies from `distance` bytes back, where the source may run into what is being written. */
function repeat(out: usize, distance: u32, length: u32): void {
  const from = out - distance;
  const end = out + length;
  let to = out;
  while (to - from < 16 && to < end) {
    v128.store(to, v128.load(from));
    to += to - from;
  }
  if (to < end) copyWide(to, from, end - to);
}
