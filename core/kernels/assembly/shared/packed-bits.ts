// Eight packed values take `bits` bytes. A swizzle brings each value's bytes to its lane, a multiplication moves its
// first bit to bit 7 in every lane, and a shift and a mask drop the bits around it.

/** The `bits` bits (at most 64) that start `position` bits after `input`. */
export function bitsAt(input: usize, position: u64, bits: u32): u64 {
  const at = input + usize(position >> 3);
  const shift = position & 7;
  const word = (load<u64>(at) >> shift) | ((u64(load<u8>(at, 8)) << 1) << (63 - shift));
  return bits === 64 ? word : word & ((u64(1) << bits) - 1);
}

/** For each of four values, the four bytes from its first. */
export function picksOf(indexes: v128, bits: u32): v128 {
  const firstBytes = i32x4.shr_u(i32x4.mul(indexes, i32x4.splat(bits)), 3);
  return i32x4.add(i32x4.mul(firstBytes, i32x4.splat(0x01010101)), i32x4.splat(0x03020100));
}

/** For each of eight values, the power of two that moves its first bit to bit 7. */
export function liftsOf(bits: u32): v128 {
  const starts = i16x8.mul(i16x8(0, 1, 2, 3, 4, 5, 6, 7), i16x8.splat(i16(bits)));
  const shifts = v128.and(starts, i16x8.splat(7));
  return i8x16.swizzle(i64x2.splat(0x0102040810204080), i8x16.narrow_i16x8_u(shifts, shifts));
}

/** This many bits lie within one lane wherever they start. */
export const MAX_LANE_BITS: u32 = 25;

/** The `MAX_LANE_BITS` bits from the start of each of four packed values. */
export function lowBitsOf(packed: v128, picks: v128, factors: v128): v128 {
  return i32x4.shr_u(i32x4.mul(i8x16.swizzle(packed, picks), factors), 7);
}
