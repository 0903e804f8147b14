// Kernels of the range join, over ranks: 64-bit integers that order as the values they stand for.

/** Replaces each rank by the greatest so far. */
export function runningMaximum(ranks: usize, count: i32): void {
  let greatest = i64.MIN_VALUE;
  for (let at = ranks, end = ranks + (usize(count) << 3); at < end; at += 8) {
    greatest = max(greatest, load<i64>(at));
    store<i64>(at, greatest);
  }
}

/**
 * For each of `count` ranks, writes to `out` how many of the `size` ascending ranks in `sorted` are below it, or with
 * `orEqual` are not above it. All the searches take each step together, so that their cache misses overlap.
 */
export function countBelow(out: usize, ranks: usize, count: i32, sorted: usize, size: u32, orEqual: bool): void {
  memory.fill(out, 0, usize(count) << 2);
  for (let step: u32 = 1 << (31 - clz(size)); step > 0; step >>= 1) {
    for (let row: usize = 0; row < usize(count); row++) {
      const known = load<u32>(out + (row << 2));
      const tried = min(known + step, size);
      const theirs = load<i64>(sorted + (usize(tried - 1) << 3));
      const ours = load<i64>(ranks + (row << 3));
      store<u32>(
        out + (row << 2),
        select<u32>(tried, known, i32(theirs < ours) | (i32(orEqual) & i32(theirs === ours))),
      );
    }
  }
}

/**
 * Pairs each probe row, from the one at `cursor` on, with the build rows in `order` from its start up to its end.
 * It stops at `capacity` pairs, gives their number, and moves `cursor` and the starts past what it has listed.
 */
export function listPairs(
  probeRows: usize,
  buildRows: usize,
  capacity: u32,
  cursor: usize,
  starts: usize,
  ends: usize,
  count: u32,
  order: usize,
): u32 {
  let found: u32 = 0;
  let row = load<u32>(cursor);
  for (; row < count; row++) {
    const end = load<u32>(ends + (row << 2));
    let next = load<u32>(starts + (row << 2));
    for (; next < end && found < capacity; next++, found++) {
      store<u32>(probeRows + (found << 2), row);
      store<u32>(buildRows + (found << 2), load<u32>(order + (next << 2)));
    }
    store<u32>(starts + (row << 2), next);
    if (next < end) break;
  }
  store<u32>(cursor, row);
  return found;
}
