// Arithmetic progressions. Both may write up to 16 bytes past the last value.

/** `out[i] = first + i * step` */
export function countInts(out: usize, first: i32, step: i32, count: i32): void {
  const stride = i32x4.splat(step << 2);
  let values = i32x4(first, first + step, first + 2 * step, first + 3 * step);
  for (let at = out, end = out + (usize(count) << 2); at < end; at += 16) {
    v128.store(at, values);
    values = i32x4.add(values, stride);
  }
}

/** `out[i] = first + i * step` */
export function countLongs(out: usize, first: i64, step: i64, count: i32): void {
  const stride = i64x2.splat(step << 1);
  let values = i64x2(first, first + step);
  for (let at = out, end = out + (usize(count) << 3); at < end; at += 16) {
    v128.store(at, values);
    values = i64x2.add(values, stride);
  }
}
