/** The types of the functions whose result depends on their arguments. The others' types come from their records. */

import type { Column } from '../frames/column.ts';
import type { Condition } from '../types/frames.ts';
import type {
  AllNull,
  AnyNullArgument,
  Average,
  Comparable,
  Computed,
  Operand,
  OperandOf,
  Total,
  TypeOfArgument,
  Wider,
} from '../types/operands.ts';
import type { Integral, Interval, Numeric } from '../types/sql-types.ts';
import type { NestedSignatures } from './nested-signatures.ts';

type Amount = OperandOf<Numeric | Interval> | string;

type Picking = <A extends Operand>(value: A) => Column<TypeOfArgument<A>, true>;
type PickingBy = <A extends Operand>(value: A, key: Operand) => Column<TypeOfArgument<A>, true>;
type PickingEnd = <A extends Operand>(value: A, ignoreNulls?: boolean) => Column<TypeOfArgument<A>, true>;
type Shifted = <A extends Operand>(
  value: A,
  offset?: number,
  fallback?: Comparable<TypeOfArgument<A>>,
) => Column<TypeOfArgument<A>, true>;
type Signed = <A extends Amount>(value: A) => Column<Computed<TypeOfArgument<A>>, AnyNullArgument<A>>;

type FirstPresent = <A extends Operand, Rest extends Comparable<TypeOfArgument<A>>[]>(
  value: A,
  ...others: Rest
) => Column<Wider<TypeOfArgument<A>, TypeOfArgument<Rest[number] | A>>, AllNull<[A, ...Rest]>>;

/** By the function's name in SQL. */
export interface Signatures extends NestedSignatures {
  count: (...values: Operand[]) => Column<'safeint', false>;
  sum: <A extends Amount>(value: A) => Column<Total<TypeOfArgument<A>>, true>;
  avg: <A extends Amount>(value: A) => Column<Average<TypeOfArgument<A>>, true>;
  try_sum: Signatures['sum'];
  try_avg: Signatures['avg'];
  min: Picking;
  max: Picking;
  min_by: PickingBy;
  max_by: PickingBy;
  first: PickingEnd;
  last: PickingEnd;
  lag: Shifted;
  lead: Shifted;
  nth_value: <A extends Operand>(value: A, position: number) => Column<TypeOfArgument<A>, true>;
  abs: Signed;
  negative: Signed;
  positive: Signed;
  coalesce: FirstPresent;
  greatest: FirstPresent;
  least: FirstPresent;
  nullif: <A extends Operand>(
    value: A,
    other: Comparable<TypeOfArgument<A>>,
  ) => Column<Computed<TypeOfArgument<A>>, true>;
  not: <A extends Condition | string>(condition: A) => Column<'boolean', AnyNullArgument<A>>;
  concat: <A extends Operand, Rest extends Comparable<TypeOfArgument<A>>[]>(
    first: A,
    ...others: Rest
  ) => Column<TypeOfArgument<A> extends Numeric ? 'string' : TypeOfArgument<A>, AnyNullArgument<A | Rest[number]>>;
  substring: <A extends OperandOf<'string' | 'binary'>, Rest extends [OperandOf<Integral>, OperandOf<Integral>?]>(
    text: A,
    ...positionAndLength: Rest
  ) => Column<TypeOfArgument<A>, AnyNullArgument<A | Rest[number]>>;
}

/** The type written above for the function `Name`, or else the one that its record gives. */
export type SignatureOf<Name, FromRecord> = Name extends keyof Signatures ? Signatures[Name] : FromRecord;
