import { F64, I32, I64, type Instruction, type NumberType, Op, opcodeOf, UNARY } from './binary.ts';
import type { Gen } from './gen.ts';

/** A staged value, or a constant to be staged. */
export type Operand<T extends NumberType> = Staged<T> | number | bigint;

/** An i32 that is 0 or 1. */
export type Flag = Staged<I32>;

/** An i32 that is a position in the heap. */
export type Address = Staged<I32>;

/**
 * A value in the code being generated. Each method emits its instruction at once, and stands for the result.
 * Integer operations wrap around, and are signed unless the name ends in U.
 */
export class Staged<T extends NumberType> {
  constructor(
    readonly g: Gen,
    readonly type: T,
    /** The instructions that push the value. */
    readonly code: readonly number[],
  ) {}

  add(other: Operand<T>): Staged<T> {
    return this.binary('add', other, this.type);
  }

  sub(other: Operand<T>): Staged<T> {
    return this.binary('sub', other, this.type);
  }

  mul(other: Operand<T>): Staged<T> {
    return this.binary('mul', other, this.type);
  }

  div(other: Operand<T>): Staged<T> {
    return this.binary('div', other, this.type);
  }

  divU(other: Operand<T>): Staged<T> {
    return this.binary('divU', other, this.type);
  }

  rem(other: Operand<T>): Staged<T> {
    return this.binary('rem', other, this.type);
  }

  remU(other: Operand<T>): Staged<T> {
    return this.binary('remU', other, this.type);
  }

  and(other: Operand<T>): Staged<T> {
    return this.binary('and', other, this.type);
  }

  or(other: Operand<T>): Staged<T> {
    return this.binary('or', other, this.type);
  }

  xor(other: Operand<T>): Staged<T> {
    return this.binary('xor', other, this.type);
  }

  shl(other: Operand<T>): Staged<T> {
    return this.binary('shl', other, this.type);
  }

  shr(other: Operand<T>): Staged<T> {
    return this.binary('shr', other, this.type);
  }

  shrU(other: Operand<T>): Staged<T> {
    return this.binary('shrU', other, this.type);
  }

  rotl(other: Operand<T>): Staged<T> {
    return this.binary('rotl', other, this.type);
  }

  eq(other: Operand<T>): Flag {
    return this.binary('eq', other, I32);
  }

  ne(other: Operand<T>): Flag {
    return this.binary('ne', other, I32);
  }

  lt(other: Operand<T>): Flag {
    return this.binary('lt', other, I32);
  }

  ltU(other: Operand<T>): Flag {
    return this.binary('ltU', other, I32);
  }

  gt(other: Operand<T>): Flag {
    return this.binary('gt', other, I32);
  }

  gtU(other: Operand<T>): Flag {
    return this.binary('gtU', other, I32);
  }

  le(other: Operand<T>): Flag {
    return this.binary('le', other, I32);
  }

  leU(other: Operand<T>): Flag {
    return this.binary('leU', other, I32);
  }

  ge(other: Operand<T>): Flag {
    return this.binary('ge', other, I32);
  }

  geU(other: Operand<T>): Flag {
    return this.binary('geU', other, I32);
  }

  /** Whether the value is zero. */
  not(): Flag {
    return this.g.compute(I32, this.code, [opcodeOf('eqz', this.type)]);
  }

  countBits(which: 'clz' | 'ctz' | 'popcnt'): Staged<T> {
    return this.g.compute(this.type, this.code, [opcodeOf(which, this.type)]);
  }

  min(other: Operand<T>): Staged<T> {
    return this.lt(other).choose(this, other);
  }

  max(other: Operand<T>): Staged<T> {
    return this.gt(other).choose(this, other);
  }

  /** `ifTrue` or `ifFalse` by this flag, without a branch. */
  choose<R extends NumberType>(this: Flag, ifTrue: Staged<R>, ifFalse: Operand<R>): Staged<R> {
    return this.g.compute(ifTrue.type, ifTrue.code, this.g.stage(ifTrue.type, ifFalse).code, this.code, [Op.select]);
  }

  math(
    this: Staged<F64>,
    name: 'abs' | 'neg' | 'ceil' | 'floor' | 'trunc' | 'nearest' | 'sqrt' | 'roundToF32',
  ): Staged<F64> {
    return this.g.compute(F64, this.code, UNARY[name]);
  }

  /** The low 32 bits. */
  wrap(this: Staged<I64>): Staged<I32> {
    return this.g.compute(I32, this.code, UNARY.wrap);
  }

  extend(this: Staged<I32>): Staged<I64> {
    return this.g.compute(I64, this.code, UNARY.extend);
  }

  extendU(this: Staged<I32>): Staged<I64> {
    return this.g.compute(I64, this.code, UNARY.extendU);
  }

  i64ToF64(this: Staged<I64>): Staged<F64> {
    return this.g.compute(F64, this.code, UNARY.i64ToF64);
  }

  /** The nearest 32-bit float. */
  i64ToF32(this: Staged<I64>): Staged<F64> {
    return this.g.compute(F64, this.code, UNARY.i64ToF32);
  }

  /** Truncates and saturates; NaN gives 0. */
  f64ToI64(this: Staged<F64>): Staged<I64> {
    return this.g.compute(I64, this.code, UNARY.f64ToI64);
  }

  f64Bits(this: Staged<F64>): Staged<I64> {
    return this.g.compute(I64, this.code, UNARY.f64Bits);
  }

  f32Bits(this: Staged<F64>): Staged<I32> {
    return this.g.compute(I32, this.code, UNARY.f32Bits);
  }

  f64FromBits(this: Staged<I64>): Staged<F64> {
    return this.g.compute(F64, this.code, UNARY.f64FromBits);
  }

  private binary<R extends NumberType>(name: Instruction, other: Operand<T>, result: R): Staged<R> {
    return this.g.compute(result, this.code, this.g.stage(this.type, other).code, [opcodeOf(name, this.type)]);
  }
}

/** A staged value that can be assigned. It stands for whatever it holds at the point where it is used. */
export class Variable<T extends NumberType> extends Staged<T> {
  set(value: Operand<T>): void {
    const [, ...index] = this.code;
    this.g.emit(this.g.stage(this.type, value).code, [Op.localSet], index);
  }

  increment(amount: Operand<T> = 1): void {
    this.set(this.add(amount));
  }
}
