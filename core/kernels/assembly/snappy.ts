// Snappy's block format. Both buffers must be followed by 32 spare bytes.
import { copyWide, varintAt, varintEnd } from './shared/parquet-bytes';

const LITERAL = 0;
const NEAR_COPY = 1;
const FAR_COPY = 3;

/** Gives 1 if the input expands to exactly `outSize` bytes, and 0 if it is damaged. */
export function decompress(out: usize, outSize: u32, input: usize, inputSize: u32): i32 {
  if (varintAt(input) !== u64(outSize)) return 0;
  const inputEnd = input + inputSize;
  const outEnd = out + outSize;
  let from = varintEnd(input);
  let to = out;
  while (from < inputEnd && to < outEnd) {
    const ahead = load<u64>(from);
    let word = u32(ahead);
    // Columns of numbers alternate between a literal of up to four bytes and a copy. Each tag's place depends on the
    // last, so taking both from one load shortens the chain that sets the pace.
    if ((word & 0xf3) === LITERAL) {
      const extra = (word >> 2) & 3;
      store<u32>(to, u32(ahead >> 8));
      word = u32((ahead >> 16) >> u64((word & 12) << 1));
      to += extra + 1;
      from += extra + 2;
      if (from >= inputEnd || to >= outEnd) break;
    }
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
