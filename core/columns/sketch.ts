/**
 * HyperLogLog (Flajolet et al., 2007). The top bits of a value's hash pick a register, which keeps the longest run of
 * leading zeros, plus one, that it has seen in the other bits.
 */
export const SKETCH_INDEX_BITS = 12;
export const SKETCH_SIZE = 1 << SKETCH_INDEX_BITS;

/** About 1.6%. */
const STANDARD_ERROR = 1.04 / Math.sqrt(SKETCH_SIZE);
const BIAS_CORRECTION = 0.7213 / (1 + 1.079 / SKETCH_SIZE);

/** Makes `sketch` also count the values of `other`. */
export function mergeSketch(sketch: Uint8Array, other: Uint8Array): Uint8Array {
  for (let i = 0; i < SKETCH_SIZE; i++) sketch[i] = Math.max(sketch[i], other[i]);
  return sketch;
}

/** The distinct values among `rows` values. A count that could as well be `rows` is, so that keys are seen as keys. */
export function distinctCountOf(sketch: Uint8Array, rows: number): number {
  let [sum, empty] = [0, 0];
  for (const register of sketch) {
    sum += 2 ** -register;
    if (register === 0) empty++;
  }
  const raw = (BIAS_CORRECTION * SKETCH_SIZE ** 2) / sum;
  const count = raw < 2.5 * SKETCH_SIZE && empty > 0 ? SKETCH_SIZE * Math.log(SKETCH_SIZE / empty) : raw;
  return count > rows * (1 - 3 * STANDARD_ERROR) ? rows : Math.round(count);
}
