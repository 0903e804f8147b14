// A stable sort of byte strings, none of which is a prefix of another. It is a most-significant-digit radix sort over
// 16-byte entries: eight bytes of the key as a big-endian word, then the row's position.

const ENTRY: usize = 16;
const SMALL: usize = 24 * ENTRY;
const COUNTS_SIZE: usize = 1024;
/** A pending range is its start, its end and the number of key bytes before its words. */
const RANGE: usize = 12;

function swapBytes(word: u64): u64 {
  const pairs = ((word >> 8) & 0x00ff00ff00ff00ff) | ((word & 0x00ff00ff00ff00ff) << 8);
  return rotl<u64>(((pairs >> 16) & 0x0000ffff0000ffff) | ((pairs & 0x0000ffff0000ffff) << 16), 32);
}

/** Loads each entry's key bytes from `depth` on, and says whether any key reaches that far. */
function loadWords(start: usize, end: usize, offsets: usize, bytes: usize, depth: i32): bool {
  let longest = 0;
  for (let entry = start; entry < end; entry += ENTRY) {
    const offset = offsets + (load<u32>(entry, 8) << 2);
    const from = load<i32>(offset) + depth;
    const remaining = load<i32>(offset, 4) - from;
    let word: u64 = remaining > 0 ? swapBytes(load<u64>(bytes + from)) : 0;
    if (remaining > 0 && remaining < 8) word &= ~(u64.MAX_VALUE >> (remaining << 3));
    store<u64>(entry, word);
    longest = max(longest, remaining);
  }
  return longest > 0;
}

function insertionSort(start: usize, end: usize): void {
  for (let next = start + ENTRY; next < end; next += ENTRY) {
    const entry = v128.load(next);
    const word = load<u64>(next);
    let hole = next;
    for (; hole > start && load<u64>(hole - ENTRY) > word; hole -= ENTRY) v128.store(hole, v128.load(hole - ENTRY));
    v128.store(hole, entry);
  }
}

function differingBits(start: usize, end: usize): u64 {
  const first = load<u64>(start);
  let bits: u64 = 0;
  for (let entry = start; entry < end; entry += ENTRY) bits |= load<u64>(entry) ^ first;
  return bits;
}

/** Orders entries by the eight bits at `shift`, and leaves in `counts` where each digit's entries end. */
function distribute(start: usize, end: usize, spare: usize, counts: usize, shift: u64): void {
  memory.fill(counts, 0, COUNTS_SIZE);
  for (let entry = start; entry < end; entry += ENTRY) {
    const slot = counts + ((usize(load<u64>(entry) >> shift) & 255) << 2);
    store<u32>(slot, load<u32>(slot) + ENTRY);
  }
  let total: u32 = 0;
  for (let slot = counts; slot < counts + COUNTS_SIZE; slot += 4) {
    const size = load<u32>(slot);
    store<u32>(slot, total);
    total += size;
  }
  for (let entry = start; entry < end; entry += ENTRY) {
    const slot = counts + ((usize(load<u64>(entry) >> shift) & 255) << 2);
    const position = load<u32>(slot);
    v128.store(spare + position, v128.load(entry));
    store<u32>(slot, position + ENTRY);
  }
  memory.copy(start, spare, end - start);
}

function push(top: usize, start: usize, end: usize, depth: i32): usize {
  if (end - start <= ENTRY) return top;
  store<u32>(top, start);
  store<u32>(top, end, 4);
  store<i32>(top, depth, 8);
  return top + RANGE;
}

/** The bytes of working space that `sortKeys` needs. Pending ranges hold two entries or more, and never overlap. */
export function sortSpace(count: i32): f64 {
  return f64(count) * f64(2 * ENTRY + RANGE / 2) + f64(COUNTS_SIZE + RANGE);
}

/** Writes to `out` the positions of `count` keys in sorted order. */
export function sortKeys(out: usize, offsets: usize, bytes: usize, count: i32, space: usize): void {
  const size = usize(count) * ENTRY;
  const spare = space + size;
  const counts = spare + size;
  const stack = counts + COUNTS_SIZE;
  for (let row = 0; row < count; row++) store<u32>(space + usize(row) * ENTRY, row, 8);
  loadWords(space, spare, offsets, bytes, 0);

  for (let top = push(stack, space, spare, 0); top > stack; ) {
    top -= RANGE;
    const start = usize(load<u32>(top));
    const end = usize(load<u32>(top, 4));
    const depth = load<i32>(top, 8);
    const differing = differingBits(start, end);
    let runStart = start;
    if (differing === 0) {
      if (loadWords(start, end, offsets, bytes, depth + 8)) top = push(top, start, end, depth + 8);
    } else if (end - start <= SMALL) {
      insertionSort(start, end);
      for (let entry = start + ENTRY; entry <= end; entry += ENTRY) {
        if (entry < end && load<u64>(entry) === load<u64>(runStart)) continue;
        top = push(top, runStart, entry, depth);
        runStart = entry;
      }
    } else {
      distribute(start, end, spare, counts, u64(max<i64>(56 - i64(clz(differing)), 0)));
      for (let slot = counts; slot < counts + COUNTS_SIZE; slot += 4) {
        const runEnd = start + load<u32>(slot);
        top = push(top, runStart, runEnd, depth);
        runStart = runEnd;
      }
    }
  }
  for (let row = 0; row < count; row++) store<u32>(out + (row << 2), load<u32>(space + usize(row) * ENTRY, 8));
}
