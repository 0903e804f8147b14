import { type Bounds, boundsAround, intersectBounds, STORAGE_BOUNDS, within } from '../../core/storage.ts';
import type { I32, I64 } from '../../core/wasm/binary.ts';
import type { Gen, Label } from '../../core/wasm/gen.ts';
import type { Flag, Staged } from '../../core/wasm/staged.ts';

const LOW_HALF = 0xffff_ffffn;

/**
 * An exact integer of up to 128 bits in generated code: every integer, decimal, date and time is one.
 * It knows its bounds while the code is generated, so a narrow column pays for neither a high word nor an
 * overflow check.
 */
export class Whole {
  private constructor(
    readonly low: Staged<I64>,
    /** Absent when the bounds fit 64 bits. */
    readonly high: Staged<I64> | undefined,
    readonly bounds: Bounds,
  ) {}

  static of(value: Staged<I64>, bounds: Bounds = STORAGE_BOUNDS.i64): Whole {
    return new Whole(value, undefined, intersectBounds(bounds, STORAGE_BOUNDS.i64));
  }

  static ofInt(value: Staged<I32>, bounds: Bounds = STORAGE_BOUNDS.i32): Whole {
    return Whole.of(value.extend(), bounds);
  }

  static wide(low: Staged<I64>, high: Staged<I64>, bounds: Bounds = STORAGE_BOUNDS.i128): Whole {
    if (within(bounds, STORAGE_BOUNDS.i64)) return Whole.of(low, bounds);
    return new Whole(low, high, within(bounds, STORAGE_BOUNDS.i128) ? bounds : STORAGE_BOUNDS.i128);
  }

  static constant(g: Gen, value: bigint): Whole {
    return Whole.wide(g.i64(value), g.i64(value >> 64n), { min: value, max: value });
  }

  get g(): Gen {
    return this.low.g;
  }

  /** The high word, whether or not one is kept. */
  get top(): Staged<I64> {
    return this.high ?? this.low.shr(63);
  }

  /** The low 32 bits. */
  get int(): Staged<I32> {
    return this.low.wrap();
  }

  /** The same value, which the caller knows to lie within `bounds`. */
  assume(bounds: Bounds): Whole {
    const tighter = intersectBounds(this.bounds, bounds);
    return this.high ? Whole.wide(this.low, this.high, tighter) : Whole.of(this.low, tighter);
  }

  /** Whether the value lies outside `bounds`; `undefined` if it never can. */
  outside(bounds: Bounds): Flag | undefined {
    if (within(this.bounds, bounds)) return undefined;
    if (this.high && within(bounds, STORAGE_BOUNDS.i64)) {
      const overflows = this.high.ne(this.low.shr(63));
      const lowOutside = Whole.of(this.low).outside(bounds);
      return lowOutside ? overflows.or(lowOutside) : overflows;
    }
    if (this.high) return this.lt(Whole.constant(this.g, bounds.min)).or(Whole.constant(this.g, bounds.max).lt(this));
    const { min, max } = intersectBounds(bounds, STORAGE_BOUNDS.i64);
    return this.low.sub(min).gtU(max - min);
  }

  /** The same value; jumps to `otherwise` if it lies outside `bounds`. */
  within(bounds: Bounds, otherwise: Label): Whole {
    const outside = this.outside(bounds);
    if (outside) otherwise.jumpIf(outside);
    return this.assume(bounds);
  }

  /** The value in 64 bits; jumps to `tooWide` if it does not fit. */
  narrow(tooWide: Label): Whole {
    if (!this.high) return this;
    tooWide.jumpIf(this.high.ne(this.low.shr(63)));
    return Whole.of(this.low, this.bounds);
  }

  add(other: Whole): Whole {
    const bounds = { min: this.bounds.min + other.bounds.min, max: this.bounds.max + other.bounds.max };
    const low = this.low.add(other.low);
    if (within(bounds, STORAGE_BOUNDS.i64)) return Whole.of(low, bounds);
    return Whole.wide(low, this.top.add(other.top).add(low.ltU(this.low).extendU()), bounds);
  }

  sub(other: Whole): Whole {
    const bounds = { min: this.bounds.min - other.bounds.max, max: this.bounds.max - other.bounds.min };
    const low = this.low.sub(other.low);
    if (within(bounds, STORAGE_BOUNDS.i64)) return Whole.of(low, bounds);
    return Whole.wide(low, this.top.sub(other.top).sub(this.low.ltU(other.low).extendU()), bounds);
  }

  negate(): Whole {
    return Whole.constant(this.g, 0n).sub(this);
  }

  /** The exact product. Jumps to `tooWide` if a factor is over 64 bits. */
  mul(other: Whole, tooWide: Label): Whole {
    const [a, b] = [this.narrow(tooWide), other.narrow(tooWide)];
    const { min, max } = a.bounds;
    const bounds = boundsAround(min * b.bounds.min, min * b.bounds.max, max * b.bounds.min, max * b.bounds.max);
    const low = a.low.mul(b.low);
    if (within(bounds, STORAGE_BOUNDS.i64)) return Whole.of(low, bounds);
    const { g } = this;
    const high = g.variable(low.shr(63));
    const large = [a, b].flatMap((factor) => factor.outside(STORAGE_BOUNDS.i32) ?? []).reduce((x, y) => x.or(y));
    g.if(large, () => high.set(highProduct(a.low, b.low)));
    return Whole.wide(low, high, bounds);
  }

  /**
   * Divides by a `divisor` that is not zero, towards zero. Jumps to `tooWide` if an operand is over 64 bits, or if
   * the dividend is the one value whose quotient could be.
   */
  divRem(divisor: Whole, tooWide: Label): { quotient: Whole; remainder: Whole } {
    const [a, b] = [this.narrow(tooWide), divisor.narrow(tooWide)];
    const least = STORAGE_BOUNDS.i64.min;
    if (a.bounds.min === least) tooWide.jumpIf(a.low.eq(least));
    const size = boundsAround(a.bounds.min, a.bounds.max, -a.bounds.min, -a.bounds.max);
    const quotient = a.low.div(b.low);
    return { quotient: Whole.of(quotient, size), remainder: Whole.of(a.low.sub(quotient.mul(b.low)), size) };
  }

  /** Like `divRem`, with halves rounded away from zero. */
  divideHalfUp(divisor: Whole, tooWide: Label): Whole {
    const { quotient, remainder } = this.divRem(divisor, tooWide);
    const roundsUp = magnitude(remainder.low).shl(1).geU(magnitude(divisor.low));
    const step = this.low.xor(divisor.low).shr(63).or(1);
    return Whole.of(quotient.low.add(roundsUp.choose(step, 0)), quotient.bounds);
  }

  eq(other: Whole): Flag {
    const lows = this.low.eq(other.low);
    return this.high || other.high ? lows.and(this.top.eq(other.top)) : lows;
  }

  lt(other: Whole): Flag {
    if (!this.high && !other.high) return this.low.lt(other.low);
    const [ours, theirs] = [this.top, other.top];
    return ours.lt(theirs).or(ours.eq(theirs).and(this.low.ltU(other.low)));
  }

  isZero(): Flag {
    return (this.high ? this.low.or(this.high) : this.low).not();
  }

  isNegative(): Flag {
    return (this.high ?? this.low).lt(0);
  }

  static choose(condition: Flag, ifTrue: Whole, ifFalse: Whole): Whole {
    const bounds = boundsAround(ifTrue.bounds.min, ifTrue.bounds.max, ifFalse.bounds.min, ifFalse.bounds.max);
    return Whole.wide(condition.choose(ifTrue.low, ifFalse.low), condition.choose(ifTrue.top, ifFalse.top), bounds);
  }
}

/** The absolute value, as an unsigned number. */
function magnitude(value: Staged<I64>): Staged<I64> {
  const sign = value.shr(63);
  return value.xor(sign).sub(sign);
}

/** The high word of the signed 128-bit product, from four products of 32-bit halves. */
function highProduct(a: Staged<I64>, b: Staged<I64>): Staged<I64> {
  const [aLow, aHigh, bLow, bHigh] = [a.and(LOW_HALF), a.shr(32), b.and(LOW_HALF), b.shr(32)];
  const first = aHigh.mul(bLow).add(aLow.mul(bLow).shrU(32));
  const second = aLow.mul(bHigh).add(first.and(LOW_HALF));
  return aHigh.mul(bHigh).add(first.shr(32)).add(second.shr(32));
}
