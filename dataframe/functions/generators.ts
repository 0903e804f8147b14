/** The functions that give several rows for one. They stand alone as an item of `select` or `withColumn`. */
import type { Column } from '../frames/column.ts';
import type { ColumnOf, Operand, TypeOfArgument } from '../types/operands.ts';
import type { ColumnFor, ElementOf } from '../types/parts.ts';
import type { NestedType } from '../types/sql-types.ts';
import { bindFunction } from './bind.ts';

type Collection = ColumnOf<NestedType> | string;

type Exploding<Missing> = <A extends Collection>(collection: A) => ColumnFor<ElementOf<TypeOfArgument<A>> | Missing>;

type Spreading = (collection: Collection) => Column;

/** A row for each element of an array, or with `key` and `value` for each entry of a map. */
export const explode = bindFunction<Exploding<never>>('explode');

/** Like `explode`, with the position first, as `pos`. */
export const posexplode = bindFunction<Spreading>('posexplode');

/** A row for each struct in an array, with a column for each field. */
export const inline = bindFunction<Spreading>('inline');

/** These three give one row of NULLs for an empty or NULL argument. */
export const explodeOuter = bindFunction<Exploding<null>>('explode_outer');
export const posexplodeOuter = bindFunction<Spreading>('posexplode_outer');
export const inlineOuter = bindFunction<Spreading>('inline_outer');

/** Deals `values` out into so many rows. */
export const stack = bindFunction<(rows: number, ...values: Operand[]) => Column>('stack');
