/** The columns that aggregating groups gives. */
import type { Merged, Name } from './frames.ts';
import type { Average, Total } from './operands.ts';
import type { SqlType, UntypedColumns } from './sql-types.ts';

export type PivotValue = string | number | bigint | boolean | null;

export type NoPivot = undefined;

type IsUnion<T, All = T> = T extends unknown ? ([All] extends [T] ? false : true) : never;

/** With one aggregate a column is named for its heading, and with several for both. */
type Pivoted<Results, Headings extends string> = {
  [N in Name<Results> as IsUnion<keyof Results> extends true ? `${Headings}_${N}` : Headings]: Results[N] | null;
};

export type Aggregated<Keys, Results, Headings> = [Headings] extends [string]
  ? string extends Headings
    ? UntypedColumns
    : Merged<Keys, Pivoted<Results, Headings>>
  : Merged<Keys, Results>;

interface Measures<Type extends SqlType> {
  sum: Total<Type>;
  avg: Average<Type>;
  min: Type;
  max: Type;
}

export type Measure = keyof Measures<SqlType>;

export type Measured<C, Function extends Measure, Names extends Name<C>> = string extends keyof C
  ? UntypedColumns
  : { [N in Names as `${Function}(${N})`]: Measures<Extract<C[N], SqlType>>[Function] | null };
