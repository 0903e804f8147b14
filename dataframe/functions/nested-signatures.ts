/** The types of the functions that take a lambda, which is a JavaScript function from columns to a column. */
import type { Column } from '../frames/column.ts';
import type { Condition } from '../types/frames.ts';
import type { AnyNull, AnyNullArgument, ColumnOf, Operand, TypeOf, TypeOfArgument } from '../types/operands.ts';
import type { ColumnFor, ElementOf, KeyOf, ValueOf } from '../types/parts.ts';
import type { ColumnType } from '../types/sql-types.ts';

type AnArray = ColumnOf<{ readonly array: ColumnType }> | string;
type AMap = ColumnOf<{ readonly map: readonly [ColumnType, ColumnType] }> | string;

type Element<A> = ColumnFor<ElementOf<TypeOfArgument<A>>>;
type Key<M> = KeyOf<TypeOfArgument<M>>;
type Value<M> = ValueOf<TypeOfArgument<M>>;
type Result<R> = TypeOf<R> | (AnyNull<R> extends true ? null : never);

type OverElements<A, R> = (element: Element<A>, index: Column<'int', false>) => R;
type OverEntries<M, R> = (key: ColumnFor<Key<M>>, value: ColumnFor<Value<M>>) => R;
type Same<A> = Column<TypeOfArgument<A>, AnyNullArgument<A>>;
type Quantifier = <A extends AnArray>(array: A, test: (element: Element<A>) => Condition) => Column<'boolean', true>;

export interface NestedSignatures {
  transform: <A extends AnArray, R extends Operand>(
    array: A,
    change: OverElements<A, R>,
  ) => Column<{ array: Result<R> }, AnyNullArgument<A>>;
  filter: <A extends AnArray>(array: A, keep: OverElements<A, Condition>) => Same<A>;
  exists: Quantifier;
  forall: Quantifier;
  aggregate: <A extends AnArray>(
    array: A,
    start: Operand,
    merge: (state: Column, element: Element<A>) => Operand,
    finish?: (state: Column) => Operand,
  ) => Column;
  array_sort: <A extends AnArray>(array: A, compare?: (a: Element<A>, b: Element<A>) => Operand) => Same<A>;
  zip_with: <A extends AnArray, B extends AnArray, R extends Operand>(
    left: A,
    right: B,
    combine: (
      left: ColumnFor<ElementOf<TypeOfArgument<A>> | null>,
      right: ColumnFor<ElementOf<TypeOfArgument<B>> | null>,
    ) => R,
  ) => Column<{ array: Result<R> }, AnyNullArgument<A | B>>;
  map_filter: <M extends AMap>(map: M, keep: OverEntries<M, Condition>) => Same<M>;
  transform_keys: <M extends AMap, R extends Operand>(
    map: M,
    change: OverEntries<M, R>,
  ) => Column<{ map: [TypeOf<R>, Value<M>] }, AnyNullArgument<M>>;
  transform_values: <M extends AMap, R extends Operand>(
    map: M,
    change: OverEntries<M, R>,
  ) => Column<{ map: [Key<M>, Result<R>] }, AnyNullArgument<M>>;
  map_zip_with: <M extends AMap, N extends AMap>(
    left: M,
    right: N,
    combine: (key: Column, left: ColumnFor<Value<M> | null>, right: ColumnFor<Value<N> | null>) => Operand,
  ) => Column;
}
