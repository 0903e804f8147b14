// Pairs two ascending runs of 32-bit keys, four of each at a time.
import { held } from './shared/registers';

/**
 * Lists each probe row that has a match, with the first build row that matches it, and gives their number. It starts
 * at the probe and build rows that the two words at `cursor` hold, and leaves them there once either side has fewer
 * than four left. `table` is that of `fillPositionTable`.
 */
export function mergeKeys(
  probeRows: usize,
  buildRows: usize,
  probe: usize,
  probeCount: u32,
  build: usize,
  buildCount: u32,
  cursor: usize,
  table: usize,
): u32 {
  const laneBytes = held(i32x4.splat(0x03020100), table);
  const twoLanesOn = held(i8x16.splat(8), table);
  const oneLaneOn = held(i8x16.splat(4), table);
  const inOrder = held(i32x4(0, 1, 2, 3), table);
  let probeRow = load<u32>(cursor);
  let buildRow = load<u32>(cursor, 4);
  let listed: u32 = 0;
  if (probeCount < 4 || buildCount < 4) return 0;
  while (probeRow <= probeCount - 4 && buildRow <= buildCount - 4) {
    const ours = probe + (probeRow << 2);
    const theirs = build + (buildRow << 2);
    // A binary search in every lane, which ends with the bytes of the first key that is not less.
    const sought = v128.load(ours);
    const keys = v128.load(theirs);
    const halves = v128.or(laneBytes, v128.and(i32x4.gt_s(sought, v128.load32_splat(theirs, 4)), twoLanesOn));
    const picks = v128.or(halves, v128.and(i32x4.gt_s(sought, i8x16.swizzle(keys, halves)), oneLaneOn));
    const hits = i32x4.bitmask(i32x4.eq(sought, i8x16.swizzle(keys, picks)));
    const found = i32x4.add(i32x4.splat(buildRow), i32x4.shr_u(picks, 26));
    if (hits === 15) {
      v128.store(probeRows + listed, i32x4.add(i32x4.splat(probeRow), inOrder));
      v128.store(buildRows + listed, found);
      listed += 16;
      probeRow += 4;
      // The next round waits for this, and scalars give it sooner.
      const last = load<i32>(ours, 12);
      buildRow += u32(load<i32>(theirs) < last) + u32(load<i32>(theirs, 4) < last) + u32(load<i32>(theirs, 8) < last);
      continue;
    }
    const lanes = v128.load32_zero(table + (hits << 3));
    const spread = v128.shuffle<u8>(lanes, lanes, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3);
    v128.store(probeRows + listed, i32x4.add(i32x4.splat(probeRow), i32x4.shr_u(spread, 24)));
    v128.store(buildRows + listed, i8x16.swizzle(found, v128.or(laneBytes, i32x4.shl(spread, 2))));
    listed += popcnt(hits) << 2;
    // Each side passes the rows that nothing further on in the other can match.
    probeRow += 4 - popcnt(i32x4.bitmask(i32x4.gt_s(sought, v128.load32_splat(theirs, 12))));
    buildRow += popcnt(i32x4.bitmask(i32x4.gt_s(v128.load32_splat(ours, 12), keys)));
  }
  store<u32>(cursor, probeRow);
  store<u32>(cursor, buildRow, 4);
  return listed >> 2;
}

/** Gives 0 unless two neighbours among `count` keys are equal. */
export function hasRepeatedKey(keys: usize, count: u32): i32 {
  let repeats = i32x4.splat(0);
  for (; count > 4; count -= 4, keys += 16) repeats = v128.or(repeats, i32x4.eq(v128.load(keys), v128.load(keys, 4)));
  for (; count > 1; count--, keys += 4) if (load<i32>(keys) === load<i32>(keys, 4)) return 1;
  return i32(v128.any_true(repeats));
}
