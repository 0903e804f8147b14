/** Decimals in generated code: scaling and dividing in 128 bits, and the plain spellings of numbers. */
import { decimalsKernels } from '../../core/kernels/generated/decimals.ts';
import { perHeap, threadHeap } from '../../core/memory/heap.ts';
import { type Bounds, boundsAround, intersectBounds } from '../../core/storage.ts';
import { powerOfTen } from '../../core/values/decimal.ts';
import type { I32, I64 } from '../../core/wasm/binary.ts';
import type { Gen, Label } from '../../core/wasm/gen.ts';
import type { Staged } from '../../core/wasm/staged.ts';
import type { Allocator } from './allocator.ts';
import type { Bytes } from './sql-value.ts';
import { Whole } from './whole.ts';

/** The digits of the largest power of ten in 64 bits. */
export const LONGEST_STEP = 18;
const KERNEL_BOUNDS: Bounds = { min: -(2n ** 126n), max: 2n ** 126n };

/** Where a kernel leaves a result that it cannot return. */
const resultCell = perHeap(() => threadHeap().allocate(16));

function wideResult(g: Gen, bounds: Bounds): Whole {
  const cell = g.i32(resultCell());
  return Whole.wide(g.load('i64', cell), g.load('i64', cell, 8), intersectBounds(bounds, KERNEL_BOUNDS));
}

/** The exact product. Jumps to `tooWide` if both factors are over 64 bits, or the product is over 126. */
export function multiplyWhole(a: Whole, b: Whole, tooWide: Label): Whole {
  if (!a.high && !b.high) return a.mul(b, tooWide);
  const { g } = a;
  const [low, high] = [g.variable(g.i64(0)), g.variable(g.i64(0))];
  const finish = (product: Whole): void => {
    low.set(product.low);
    high.set(product.top);
  };
  g.block((done) => {
    g.block((oneIsWide) => {
      finish(a.mul(b, oneIsWide));
      done.jump();
    });
    const isFirst = a.top.ne(a.low.shr(63));
    const [wide, narrow] = [Whole.choose(isFirst, a, b), Whole.choose(isFirst, b, a).narrow(tooWide)];
    tooWide.jumpIf(g.call(decimalsKernels.import('multiplyWide'), wide.low, wide.top, narrow.low, resultCell()));
    finish(wideResult(g, KERNEL_BOUNDS));
  });
  const corners = [a.bounds.min, a.bounds.max].flatMap((bound) => [bound * b.bounds.min, bound * b.bounds.max]);
  return Whole.wide(low, high, intersectBounds(boundsAround(...corners), KERNEL_BOUNDS));
}

function scaleUp(value: Whole, digits: number, tooWide: Label): Whole {
  const step = Math.min(digits, LONGEST_STEP);
  const product = multiplyWhole(value, Whole.constant(value.g, powerOfTen(step)), tooWide);
  return step === digits ? product : scaleUp(product, digits - step, tooWide);
}

/** Divides by a `divisor` that is not zero. Jumps to `tooWide` if that is over 64 bits. */
export function divideWhole(value: Whole, divisor: Whole, rounding: 'halfUp' | 'down', tooWide: Label): Whole {
  const rounds = rounding === 'halfUp';
  if (!value.high) return rounds ? value.divideHalfUp(divisor, tooWide) : value.divRem(divisor, tooWide).quotient;
  const { g, low, high, bounds } = value;
  const divide = decimalsKernels.import('divideWide');
  tooWide.jumpIf(g.call(divide, low, high, divisor.narrow(tooWide).low, Number(rounds), resultCell()));
  return wideResult(g, boundsAround(bounds.min, bounds.max, -bounds.min, -bounds.max));
}

/** The staged twin of `rescale`. */
export function rescaleWhole(value: Whole, from: number, to: number, tooWide: Label): Whole {
  if (from === to) return value;
  if (to > from) return scaleUp(value, to - from, tooWide);
  const step = Math.min(from - to, LONGEST_STEP);
  const isLast = from - step === to;
  const quotient = divideWhole(value, Whole.constant(value.g, powerOfTen(step)), isLast ? 'halfUp' : 'down', tooWide);
  return rescaleWhole(quotient, from - step, to, tooWide);
}

export function writeDecimal(allocator: Allocator, unscaled: Staged<I64>, scale: number): Bytes {
  const { g } = unscaled;
  const room = Math.max(scale, LONGEST_STEP) + '-0.'.length;
  const end = allocator.allocate(g.i32(room)).add(room);
  const start = g.call(decimalsKernels.import('writeDecimal'), end, unscaled, scale);
  return { start, length: end.sub(start) };
}

/** Reads a short number with no exponent or blanks, and jumps to `unusual` for any other text. */
export function readDecimal({ start, length }: Bytes, unusual: Label): { unscaled: Whole; scale: Staged<I32> } {
  const { g } = start;
  const scale = g.call(decimalsKernels.import('readDecimal'), start, length, resultCell());
  unusual.jumpIf(scale.lt(0));
  const limit = powerOfTen(LONGEST_STEP);
  return { unscaled: Whole.of(g.load('i64', g.i32(resultCell())), { min: -limit, max: limit }), scale };
}

/** Ten to a power from 0 to 18. */
export function stagedPowerOfTen(exponent: Staged<I32>): Staged<I64> {
  const { g } = exponent;
  const power = g.variable(g.i64(1));
  g.repeat(exponent, () => power.set(power.mul(10)));
  return power;
}
