/** How users declare their functions, and the types that follow from that. */
import type { $ZodType, input, output } from 'zod/v4/core';
import type { Column } from '../frames/column.ts';
import type { OperandOf } from '../types/operands.ts';
import type { JsValue, Numeric, SqlType, TypeOfName, UntypedColumns } from '../types/sql-types.ts';
import type { ColumnsOfZod, SchemaLike, TypeOfZod, ZodTable } from '../types/zod-schema.ts';

/** A type as SQL writes it, as `'decimal(9,2)'`, or a zod schema. */
export type TypeLike = string | $ZodType;

type SqlTypeOf<T> = Extract<T extends string ? TypeOfName<Lowercase<T>> : TypeOfZod<T>, SqlType>;

export type ValueOf<T, V> = T extends $ZodType ? output<T> : JsValue<SqlTypeOf<T>, V>;

export type ResultOf<T, V> = ValueOf<T, V> | (SqlTypeOf<T> extends 'decimal' ? number : never) | null | undefined;

export type ValuesOf<Args, Nulls, V> = Extract<
  { [I in keyof Args]: ValueOf<Args[I], V> | (Nulls extends true ? null : never) },
  readonly unknown[]
>;

type Accepted<Type> = Type extends Numeric ? Numeric : Type extends 'untyped' ? SqlType : Type;

/** As with the built-in functions, a string names a column. */
export type ColumnFunction<Args, Returns> = (
  ...operands: Extract<{ [I in keyof Args]: OperandOf<Accepted<SqlTypeOf<Args[I]>>> | string }, readonly unknown[]>
) => Column<SqlTypeOf<Returns>, true>;

export type ColumnsOfSchema<Schema> = Schema extends ZodTable ? ColumnsOfZod<Schema> : UntypedColumns;

export type RowOf<Schema> = Schema extends ZodTable ? input<Schema> : object;

export interface Declaration<Args = readonly TypeLike[], Nulls = boolean> {
  /** Arguments are cast to these types. */
  readonly args: Args;
  /** Has the function called for NULL arguments too. */
  readonly nulls?: Nulls;
}

export interface ScalarDeclaration<Args = readonly TypeLike[], Returns = TypeLike, Nulls = boolean>
  extends Declaration<Args, Nulls> {
  readonly returns: Returns;
  /** It may give different results for the same arguments, so each row gets exactly one call of its own. */
  readonly volatile?: boolean;
}

export interface AsyncDeclaration<Args, Returns, Nulls> extends Declaration<Args, Nulls> {
  readonly returns: Returns;
  /** How many calls may be under way at once, over all queries. By default 16. */
  readonly concurrency?: number;
}

export interface TableDeclaration<Args, Schema extends SchemaLike, Nulls> extends Declaration<Args, Nulls> {
  readonly returns: Schema;
}

export interface Aggregator<State, Values extends readonly unknown[], Result> {
  start(): State;
  add(state: State, ...values: Values): State;
  finish(state: State): Result;
}
