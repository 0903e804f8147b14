import { requireDistinctColumns } from '../../catalyst/analyzer/store.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm, literalTerm, nameTerm, STAR, type Term } from '../../catalyst/syntax/terms.ts';
import { type Layout, MAX_BUCKETS, orderOfLayout, type SortColumn } from '../../core/connector/layout.ts';
import { defineError } from '../../core/errors.ts';
import { closestName, quoteName, sameName, suggestion } from '../../core/names.ts';
import { Int, type Schema } from '../../core/types.ts';

export const NO_LAYOUT: Layout = { partitionedBy: [], sortedBy: [] };

/** The column that `laidOut` adds. No one types this name. */
export const BUCKET = nameTerm('\0bucket');

const invalidBucketCount = defineError(
  'INVALID_BUCKET_COUNT',
  (p: { count: number }) => `A table has from 1 to ${MAX_BUCKETS} buckets, not ${p.count}.`,
);

const undefinedColumn = defineError(
  'COLUMN_NOT_DEFINED_IN_TABLE',
  (p: { name: string; use: string; nearest: string | undefined }) =>
    `There is no column ${quoteName(p.name)} to ${p.use}.${suggestion(p.nearest)}`,
);

export const describeSortColumn = ({ column, descending }: SortColumn): string =>
  `${quoteName(column)}${descending ? ' DESC' : ''}`;

/** The columns of these names, each of which must be named once. */
export function columnsNamed<Column extends { readonly name: string }>(
  names: readonly string[],
  columns: readonly Column[],
  use: string,
): Column[] {
  requireDistinctColumns(names);
  return names.map((name) => {
    const column = columns.find((each) => sameName(each.name, name));
    if (column) return column;
    throw undefinedColumn({
      name,
      use,
      nearest: closestName(
        name,
        columns.map((each) => each.name),
      ),
    });
  });
}

export function checkLayout({ buckets, sortedBy }: Layout, schema: Schema): void {
  columnsNamed(
    sortedBy.map(({ column }) => column),
    schema,
    'sort by',
  );
  if (!buckets) return;
  const { columns, count } = buckets;
  columnsNamed(columns, schema, 'bucket by');
  if (!Number.isInteger(count) || count < 1 || count > MAX_BUCKETS) throw invalidBucketCount({ count });
}

/**
 * `rows` in the order in which they are stored, with their `BUCKET` as a last column if the layout has buckets.
 * One sort does it, which runs on every thread and spills, however large a bucket is.
 */
export function laidOut(rows: Relation, layout: Layout): Relation {
  const orders = orderOfLayout(layout).map(({ column, descending }) => ({ term: nameTerm(column), descending }));
  if (!layout.buckets) return orders.length === 0 ? rows : { kind: 'sort', input: rows, orders };
  const keys = layout.buckets.columns.map((column) => nameTerm(column));
  const bucket = callTerm('pmod', callTerm('hash', ...keys), literalTerm(layout.buckets.count, Int));
  const items: Term[] = [STAR, { kind: 'alias', term: bucket, name: BUCKET.parts[0] }];
  // A sort cannot part equal keys, so without an order each bucket would have to fit in memory.
  const within = layout.sortedBy.length > 0 ? [] : keys.map((term) => ({ term, descending: false }));
  return {
    kind: 'sort',
    input: { kind: 'select', input: rows, items },
    orders: [{ term: BUCKET, descending: false }, ...orders, ...within],
  };
}
