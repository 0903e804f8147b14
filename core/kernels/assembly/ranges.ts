// Range tests on whole columns of integers, with a bit for each row. They work in steps of 16 rows.

/** Clears the bits of the rows whose value is not from `low` to `high`. */
export function keepInRange8(bits: usize, values: usize, count: i32, low: i32, high: i32): void {
  const start = i8x16.splat(i8(low));
  const span = i8x16.splat(i8(high - low));
  for (let row = 0; row < count; row += 16) {
    const inside = i8x16.le_u(i8x16.sub(v128.load(values + row), start), span);
    keep(bits, row, inside);
  }
}

export function keepInRange16(bits: usize, values: usize, count: i32, low: i32, high: i32): void {
  const start = i16x8.splat(i16(low));
  const span = i16x8.splat(i16(high - low));
  for (let row = 0; row < count; row += 16) {
    const at = values + (row << 1);
    const first = i16x8.le_u(i16x8.sub(v128.load(at), start), span);
    const second = i16x8.le_u(i16x8.sub(v128.load(at, 16), start), span);
    keep(bits, row, i8x16.narrow_i16x8_s(first, second));
  }
}

export function keepInRange32(bits: usize, values: usize, count: i32, low: i32, high: i32): void {
  const start = i32x4.splat(low);
  const span = i32x4.splat(high - low);
  for (let row = 0; row < count; row += 16) {
    const at = values + (row << 2);
    const first = i16x8.narrow_i32x4_s(inside32(at, start, span), inside32(at + 16, start, span));
    const second = i16x8.narrow_i32x4_s(inside32(at + 32, start, span), inside32(at + 48, start, span));
    keep(bits, row, i8x16.narrow_i16x8_s(first, second));
  }
}

function inside32(at: usize, start: v128, span: v128): v128 {
  return i32x4.le_u(i32x4.sub(v128.load(at), start), span);
}

function keep(bits: usize, row: i32, inside: v128): void {
  const at = bits + (row >> 3);
  store<u16>(at, load<u16>(at) & i8x16.bitmask(inside));
}

/** Fills the 2,048 bytes that `selectBits` looks up: for each byte, the positions of its set bits. */
export function fillPositionTable(table: usize): void {
  for (let byte = 0; byte < 256; byte++) {
    let at = table + (byte << 3);
    for (let rest = byte; rest !== 0; rest &= rest - 1) store<u8>(at++, ctz(rest));
  }
}

/** Lists the rows whose bit is set, and gives their number. It writes up to 32 bytes past the end of the list. */
export function selectBits(out: usize, bits: usize, count: i32, table: usize): i32 {
  const lastByte = bits + (count >> 3);
  store<u8>(lastByte, i32(load<u8>(lastByte)) & ((1 << (count & 7)) - 1));
  const step = i32x4.splat(8);
  let first = i32x4.splat(0);
  let end = out;
  for (let at = bits; at <= lastByte; at++) {
    const byte = u32(load<u8>(at));
    const positions = v128.load8x8_u(table + (byte << 3));
    v128.store(end, i32x4.add(i32x4.extend_low_i16x8_u(positions), first));
    v128.store(end, i32x4.add(i32x4.extend_high_i16x8_u(positions), first), 16);
    end += popcnt(byte) << 2;
    first = i32x4.add(first, step);
  }
  return i32((end - out) >> 2);
}
