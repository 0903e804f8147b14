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
  let probeRow = load<u32>(cursor);
  let buildRow = load<u32>(cursor, 4);
  let listed: u32 = 0;
  while (probeRow + 4 <= probeCount && buildRow + 4 <= buildCount) {
    const ours = probe + (probeRow << 2);
    const theirs = build + (buildRow << 2);
    const ourLast = load<i32>(ours, 12);
    if (ourLast < load<i32>(theirs)) {
      probeRow += 4;
      continue;
    }
    // A binary search in every lane.
    const sought = v128.load(ours);
    const keys = v128.load(theirs);
    const inLatterHalf = i32x4.gt_s(sought, v128.load32_splat(theirs, 4));
    const halves = v128.or(laneBytes, v128.and(inLatterHalf, twoLanesOn));
    const isSecond = i32x4.gt_s(sought, i8x16.swizzle(keys, halves));
    const hits = i32x4.bitmask(i32x4.eq(sought, i8x16.swizzle(keys, v128.or(halves, v128.and(isSecond, oneLaneOn)))));
    const found = i32x4.sub(i32x4.splat(buildRow), i32x4.add(i32x4.add(inLatterHalf, inLatterHalf), isSecond));

    const lanes = v128.load32_zero(table + (hits << 3));
    const laneNumbers = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(lanes));
    const picks = v128.or(
      laneBytes,
      i32x4.shl(v128.shuffle<u8>(lanes, lanes, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3), 2),
    );
    v128.store(probeRows + listed, i32x4.add(i32x4.splat(probeRow), laneNumbers));
    v128.store(buildRows + listed, i8x16.swizzle(found, picks));
    listed += popcnt(hits) << 2;

    const theirLast = load<i32>(theirs, 12);
    if (ourLast <= theirLast) {
      probeRow += 4;
      // The next round waits for this, and scalars give it sooner.
      buildRow +=
        u32(load<i32>(theirs) < ourLast) + u32(load<i32>(theirs, 4) < ourLast) + u32(load<i32>(theirs, 8) < ourLast);
    } else {
      probeRow += 4 - popcnt(i32x4.bitmask(i32x4.gt_s(sought, i32x4.splat(theirLast))));
      buildRow += 4;
    }
  }
  store<u32>(cursor, probeRow);
  store<u32>(cursor, buildRow, 4);
  return listed >> 2;
}
