// Kernels over lists of row positions, each a u32.

/** `out[i] = values[rows[i]]` */
export function gatherRows(out: usize, values: usize, rows: usize, count: i32): void {
  for (let at: usize = 0, end = usize(count) << 2; at < end; at += 4) {
    store<u32>(out + at, load<u32>(values + (load<u32>(rows + at) << 2)));
  }
}

/** `out[i] = first + i * step` */
export function countRows(out: usize, first: u32, step: u32, count: i32): void {
  for (let i: u32 = 0; i < u32(count); i++) store<u32>(out + (i << 2), first + i * step);
}

/** Replaces each 0 by the value before it. */
export function fillForward(values: usize, count: i32): void {
  let last: u32 = 0;
  for (let at = values, end = values + (usize(count) << 2); at < end; at += 4) {
    const value = load<u32>(at);
    last = select<u32>(value, last, value !== 0);
    store<u32>(at, last);
  }
}

/** `flags[rows[i]] = 1` */
export function flagRows(flags: usize, rows: usize, count: i32): void {
  for (let i = 0; i < count; i++) store<u8>(flags + load<u32>(rows + (i << 2)), 1);
}

/** Lists the positions whose byte in `flags` equals `wanted`, and gives their number. */
export function selectFlagged(out: usize, flags: usize, wanted: i32, count: i32): i32 {
  const target = i8x16.splat(i8(wanted));
  let end = out;
  for (let first = 0; first < count; first += 16) {
    let bits = i8x16.bitmask(i8x16.eq(v128.load(flags + first), target));
    if (count - first < 16) bits &= (1 << (count - first)) - 1;
    for (; bits !== 0; bits &= bits - 1) {
      store<u32>(end, first + ctz(bits));
      end += 4;
    }
  }
  return i32((end - out) >> 2);
}

/**
 * Lists positions in the order of their buckets, a byte each. `ends` has a u32 for each of 256 buckets, and receives
 * where each bucket's positions end.
 */
export function groupRowsByBucket(out: usize, ends: usize, buckets: usize, count: i32): void {
  memory.fill(ends, 0, 1024);
  for (let row = 0; row < count; row++) {
    const slot = ends + (usize(load<u8>(buckets + row)) << 2);
    store<u32>(slot, load<u32>(slot) + 1);
  }
  let total: u32 = 0;
  for (let slot = ends; slot < ends + 1024; slot += 4) {
    const size = load<u32>(slot);
    store<u32>(slot, total);
    total += size;
  }
  for (let row = 0; row < count; row++) {
    const slot = ends + (usize(load<u8>(buckets + row)) << 2);
    const position = load<u32>(slot);
    store<u32>(out + (position << 2), row);
    store<u32>(slot, position + 1);
  }
}
