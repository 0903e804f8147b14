/** How the columns of a DataFrame change from step to step. */
import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { Column } from '../frames/column.ts';
import type { AnyNull, Family, Operand, Typed, TypeOf, Wider } from './operands.ts';
import type { Columns, Numeric, SqlType, UntypedColumns } from './sql-types.ts';

/** A DataFrame without its methods, which is all that the compiler has to compare. */
export interface Frame<C = Columns> {
  readonly relation: Relation;
  /** Only the compiler sees this. */
  readonly columnTypes: C;
}

export type OneOrMore<T> = T | readonly T[];

export type Each<Given> = Given extends readonly (infer Item)[] ? Item : Given;

/** Unlike an intersection, this shows in the compiler's messages as the names themselves. */
export type Name<C> = Extract<keyof C, string>;

/** The names of the columns that are, or may turn out to be, of `Type`. */
export type NameOf<C, Type> = { [N in keyof C]: [C[N]] extends [Type | 'untyped' | null] ? N : never }[keyof C] &
  Name<C>;

/** What a callback is given: each column under its name. */
export type Refs<C = UntypedColumns> = {
  readonly [N in keyof C]: Column<
    [C[N]] extends [null] ? 'void' : Extract<C[N], SqlType>,
    null extends C[N] ? true : false
  >;
};

/** A value, or a callback that makes it from the columns. */
export type FromColumns<C, Result> = Result | ((columns: Refs<C>) => Result);

/** Columns that get their names only when the query is analyzed. */
export type Expressions<C> = FromColumns<C, OneOrMore<Typed>>;

export type Condition = Typed<'boolean' | 'untyped' | 'void'>;

export type NamedOperands = { readonly [name: string]: Operand };

export type ColumnTypeOf<O> = TypeOf<O> | (AnyNull<O> extends true ? null : never);

export type Selected<Items> = { [N in keyof Items]: ColumnTypeOf<Items[N]> } & {};

export type Picked<C, Names extends keyof C> = { [N in Names]: C[N] } & {};

/** Names keep their types. An expression gets its name only when the query is analyzed. */
export type Listed<C, Item> = string extends keyof C
  ? UntypedColumns
  : [Item] extends [Name<C>]
    ? Picked<C, Item>
    : [Item] extends ['*']
      ? C
      : UntypedColumns;

export type OrNull<C> = { [N in keyof C]: C[N] | null } & {};

export type NotNull<C, Names> = string extends keyof C
  ? C
  : { [N in keyof C]: N extends Names ? Exclude<C[N], null> : C[N] } & {};

export type Dropped<C, Names> = string extends keyof C ? C : Picked<C, Exclude<keyof C, Names>>;

/** The columns of both. Where they share a name, `B` wins. */
export type Merged<A, B> = string extends keyof A | keyof B
  ? UntypedColumns
  : { [N in keyof A | keyof B]: N extends keyof B ? B[N] : A[N & keyof A] } & {};

export type Renamed<C, From extends keyof C, To extends string> = Merged<Dropped<C, From>, { [N in To]: C[From] }>;

export type RenamedAll<C, Changes> = string extends keyof C
  ? C
  : { [N in keyof C as N extends keyof Changes ? Changes[N] & string : N]: C[N] } & {};

/** The type that holds the values of all the columns `Names`. */
type Common<C, Names extends keyof C> = { [N in Names]: { [M in Names]: Either<C[N], C[M]> }[Names] }[Names];

export type Unpivoted<
  C,
  Ids extends keyof C,
  Values extends keyof C,
  Label extends string,
  Value extends string,
> = Merged<Picked<C, Ids>, { [N in Label]: 'string' } & { [N in Value]: Common<C, Values> }>;

export type Summary<C, Names> = Merged<
  { summary: 'string' },
  { [N in Names & NameOf<C, Numeric | 'string'>]: 'string' | null }
>;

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

/** Between two families, such as text and numbers, the type depends on coercion. */
type Holding<A extends SqlType, B extends SqlType> = [A] extends [never]
  ? B
  : [B] extends [A]
    ? A
    : [B] extends [Family<A>]
      ? Wider<A, B>
      : 'untyped';

type Either<A, B> = Holding<Extract<A, SqlType>, Extract<B, SqlType>> | Extract<A | B, null>;

type LeftSide<L, R, Keys, Type> = {
  [N in keyof L]: N extends Keys & keyof R
    ? Type extends 'right'
      ? R[N]
      : Type extends 'full'
        ? Either<L[N], R[N]>
        : L[N]
    : L[N] | NullIf<Type, 'right' | 'full'>;
};

/** The first of `N_1`, `N_2` and so on that is free. */
type Suffixed<N extends string, Taken, Count extends unknown[] = [N]> = `${N}_${Count['length']}` extends Taken
  ? Suffixed<N, Taken, [...Count, N]>
  : `${N}_${Count['length']}`;

/** The later of two columns of one name has a suffix. */
type RightSide<L, R, Keys, Type> = {
  [N in Name<R> as N extends Keys ? never : N extends keyof L ? Suffixed<N, keyof L | keyof R> : N]:
    | R[N]
    | NullIf<Type, 'left' | 'full'>;
};

export type Joined<L, R, Keys, How extends JoinName, Type = (typeof JOIN_TYPES)[How]> = Type extends 'semi' | 'anti'
  ? L
  : string extends keyof L | keyof R
    ? UntypedColumns
    : Merged<LeftSide<L, R, Keys, Type>, RightSide<L, R, Keys, Type>>;

/** Types do not know positions. The query itself checks that going by name, as here, gives the right ones. */
export type Unioned<A, B> = {
  [N in keyof A]: N extends keyof B ? Either<A[N], B[N]> : 'untyped' | null;
} & {};

export type UnionedByName<A, B> = string extends keyof A | keyof B
  ? UntypedColumns
  : { [N in keyof A | keyof B]: Either<N extends keyof A ? A[N] : null, N extends keyof B ? B[N] : null> } & {};

/** Asks for nothing more of a DataFrame if it has the same names, and otherwise says which ones differ. */
export type WithSameNames<A, B> = string extends keyof A | keyof B
  ? unknown
  : [keyof A, keyof B] extends [keyof B, keyof A]
    ? unknown
    : { readonly columnsOnOneSideOnly: Exclude<keyof A | keyof B, keyof A & keyof B> };
