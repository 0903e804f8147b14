/** How the columns of a DataFrame change from step to step. */
import type { Column } from '../column.ts';
import type { AnyNull, Operand, Typed, TypeOf, Wider } from './operands.ts';
import type { SqlType, UntypedColumns } from './sql-types.ts';

export type Name<C> = keyof C & string;

/** What a callback is given: each column under its name. */
export type Refs<C = UntypedColumns> = {
  readonly [N in keyof C]: Column<
    [C[N]] extends [null] ? 'void' : Extract<C[N], SqlType>,
    null extends C[N] ? true : false
  >;
};

/** A value, or a callback that makes it from the columns. */
export type FromColumns<C, Result> = Result | ((columns: Refs<C>) => Result);

export type Condition = Typed<'boolean' | 'untyped' | 'void'>;

export type NamedOperands = { readonly [name: string]: Operand };

export type ColumnTypeOf<O> = TypeOf<O> | (AnyNull<O> extends true ? null : never);

export type Selected<Items> = { [N in keyof Items]: ColumnTypeOf<Items[N]> } & {};

export type Picked<C, Names extends keyof C> = { [N in Names]: C[N] } & {};

export type Dropped<C, Names> = string extends keyof C ? C : Picked<C, Exclude<keyof C, Names>>;

/** The columns of both. Where they share a name, `B` wins. */
export type Merged<A, B> = string extends keyof A | keyof B
  ? UntypedColumns
  : { [N in keyof A | keyof B]: N extends keyof B ? B[N] : A[N & keyof A] } & {};

export type Renamed<C, From extends keyof C, To extends string> = Merged<Dropped<C, From>, { [N in To]: C[From] }>;

/** Spark's spellings of each kind of join. */
export const JOIN_TYPES = {
  inner: 'inner',
  cross: 'inner',
  left: 'left',
  left_outer: 'left',
  leftouter: 'left',
  right: 'right',
  right_outer: 'right',
  rightouter: 'right',
  full: 'full',
  outer: 'full',
  full_outer: 'full',
  fullouter: 'full',
  semi: 'semi',
  left_semi: 'semi',
  leftsemi: 'semi',
  anti: 'anti',
  left_anti: 'anti',
  leftanti: 'anti',
} as const;

export type JoinName = keyof typeof JOIN_TYPES;

type NullIf<Type, Outer> = Type extends Outer ? null : never;

type Either<A, B> =
  ([A, B] extends [B, A] ? A : Wider<Extract<A, SqlType>, Extract<B, SqlType>>) | Extract<A | B, null>;

type LeftSide<L, R, Keys, Type> = {
  [N in keyof L]: N extends Keys & keyof R
    ? Type extends 'right'
      ? R[N]
      : Type extends 'full'
        ? Either<L[N], R[N]>
        : L[N]
    : L[N] | NullIf<Type, 'right' | 'full'>;
};

/** In a row, the later of two columns of one name has a suffix. */
type RightSide<L, R, Keys, Type> = {
  [N in Name<R> as N extends Keys ? never : N extends keyof L ? `${N}_1` : N]: R[N] | NullIf<Type, 'left' | 'full'>;
};

export type Joined<L, R, Keys, How extends JoinName, Type = (typeof JOIN_TYPES)[How]> = Type extends 'semi' | 'anti'
  ? L
  : string extends keyof R
    ? UntypedColumns
    : Merged<LeftSide<L, R, Keys, Type>, RightSide<L, R, Keys, Type>>;

/** A union goes by position, which types do not know: they take columns of one name to be in the same place. */
export type Unioned<A, B> = {
  [N in keyof A]: N extends keyof B ? Either<A[N], B[N]> : 'untyped' | null;
} & {};
