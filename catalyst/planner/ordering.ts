import type { Attribute } from '../expressions/expression.ts';
import type { SortOrder } from '../functions/scalar/sort-key.ts';

/** The order of the rows within each partition. Each key lists the ids of columns that hold the same values. */
export type Ordering = readonly SortedBy[];

interface SortedBy extends Omit<SortOrder, 'expression'> {
  readonly ids: readonly number[];
}

export const UNORDERED: Ordering = [];

export const ascending = (expression: Attribute): SortOrder<Attribute> => ({
  expression,
  descending: false,
  nullsFirst: true,
});

export const orderedBy = (orders: readonly SortOrder<Attribute>[]): Ordering =>
  orders.map(({ expression, descending, nullsFirst }) => ({ ids: [expression.id], descending, nullsFirst }));

export const isOrderedBy = (provided: Ordering, required: readonly SortOrder<Attribute>[]): boolean =>
  required.length <= provided.length &&
  required.every(({ expression, descending, nullsFirst }, i) => {
    const key = provided[i];
    return key.ids.includes(expression.id) && key.descending === descending && key.nullsFirst === nullsFirst;
  });

/** Whether rows with equal `keys` follow each other. */
export function isGroupedBy(provided: Ordering, keys: readonly Attribute[]): boolean {
  const leading = provided.slice(0, keys.length);
  return (
    keys.length > 0 &&
    keys.every(({ id }) => leading.some(({ ids }) => ids.includes(id))) &&
    leading.every(({ ids }) => keys.some(({ id }) => ids.includes(id)))
  );
}

export const orderingKey = (ordering: Ordering): string =>
  ordering.map(({ ids, descending, nullsFirst }) => `${ids} ${descending} ${nullsFirst}`).join(';');
