/** What expressions take, and the types that they give. */
import type { Term } from '../../catalyst/syntax/terms.ts';
import type { Datetime, Floating, Integral, Interval, JsNumber, Numeric, SqlType, TypeOfValue } from './sql-types.ts';

/** A `Column` without its methods, which is all that the compiler has to compare. */
export interface Typed<Type = SqlType, Nullable = boolean> {
  readonly term: Term;
  /** Only the compiler sees these two. */
  readonly sqlType: Type;
  readonly nullable: Nullable;
}

/** A column of one of these types. NULL and untyped columns fit anywhere. */
export type ColumnOf<Type> = Typed<Type | 'untyped' | 'void'>;

export type Literal = boolean | number | bigint | string | Date | Uint8Array | null;

export type Operand = Typed | Literal;

/** The plain values that stand for a value of `Type`. */
export type LiteralOf<Type> = Type extends Numeric
  ? number | bigint
  : Type extends Datetime
    ? Date | string
    : Type extends 'string'
      ? string
      : Type extends 'boolean'
        ? boolean
        : Type extends 'binary'
          ? Uint8Array
          : never;

export type OperandOf<Type> = ColumnOf<Type> | LiteralOf<Type> | null;

export type Family<Type> = Type extends Numeric ? Numeric : Type extends Datetime ? Datetime : Type;

/** What a value of `Type` can be compared with, or stand in for. */
export type Comparable<Type> = Type extends 'untyped' | 'void' ? Operand : OperandOf<Family<Type>>;

/** Nothing fits it. Its name is for the compiler's message. */
interface NoArithmeticOn<Type> extends Typed<never, never> {
  readonly type: Type;
}

export type Factor<Type> = Type extends 'untyped' | 'void'
  ? Operand
  : Type extends Numeric | Interval
    ? OperandOf<Numeric>
    : NoArithmeticOn<Type>;

export type Addend<Type> = Type extends 'date'
  ? OperandOf<Interval | Integral>
  : Type extends Datetime | Interval
    ? OperandOf<Interval>
    : Factor<Type>;

export type Subtrahend<Type> = Addend<Type> | (Type extends Datetime ? ColumnOf<Datetime> | Date : never);

type TypeOfNumber<N extends number> = number extends N ? JsNumber : `${N}` extends `${bigint}` ? 'safeint' : 'double';

export type TypeOf<O> = O extends { readonly sqlType: infer Type extends SqlType }
  ? Type
  : O extends number
    ? TypeOfNumber<O>
    : O extends null | undefined
      ? 'void'
      : Extract<TypeOfValue<O>, SqlType>;

/** Where a string names a column, its type is unknown. */
export type TypeOfArgument<O> = O extends string ? 'untyped' : TypeOf<O>;

type Nullability<O> = O extends { readonly nullable: infer Nullable } ? Nullable : O extends null ? true : false;

/** Whether any of a union of operands can be NULL. */
export type AnyNull<O> = true extends Nullability<O> ? true : false;

export type AnyNullArgument<O> = AnyNull<O extends string ? null : O>;

export type AllNull<Arguments extends readonly unknown[]> = false extends {
  [I in keyof Arguments]: AnyNullArgument<Arguments[I]>;
}[number]
  ? false
  : true;

/** A computed BIGINT may be of any size, whatever was declared of its inputs. */
export type Computed<Type> = Type extends 'safeint' | 'int64' ? 'bigint' : Type;

type WiderNumber<A, B> = A extends Floating
  ? 'double'
  : B extends Floating
    ? 'double'
    : 'decimal' extends A | B
      ? 'decimal'
      : A | B extends 'tinyint' | 'smallint' | 'int'
        ? 'int'
        : 'bigint';

/** The type that holds the values of both. */
export type Wider<A extends SqlType, B extends SqlType> = 'untyped' extends A | B
  ? 'untyped'
  : A extends 'void'
    ? Computed<B>
    : A extends Numeric
      ? B extends Numeric
        ? WiderNumber<A, B>
        : Computed<A>
      : A extends Datetime
        ? A | Extract<B, Datetime>
        : A;

export type Sum<A extends SqlType, B extends SqlType> = A extends Datetime
  ? B extends Datetime
    ? 'day_time'
    : B extends 'day_time'
      ? A extends 'date'
        ? 'date' | 'timestamp'
        : A
      : Wider<A, B>
  : Wider<A, B>;

export type Average<Type extends SqlType> = Type extends Integral | Floating | 'void' ? 'double' : Type;

export type Total<Type extends SqlType> = Type extends Integral ? 'bigint' : Average<Type>;
