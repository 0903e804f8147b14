/** The projections that might help a query, and tables that seem to have them. */
import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { conjunctsOf, equatedColumns } from '../../catalyst/expressions/predicates.ts';
import { filteredColumns } from '../../catalyst/planner/projections.ts';
import type { LogicalPlan } from '../../catalyst/plans/logical-plan.ts';
import { Aggregate, Join, Scan, Sort } from '../../catalyst/plans/nodes.ts';
import { Window } from '../../catalyst/plans/window.ts';
import { range } from '../../core/collections.ts';
import { type Layout, promisesOf } from '../../core/connector/layout.ts';
import type { ColumnStatistics, Table } from '../../core/connector/table.ts';
import { isIntegerStorage, storageOf } from '../../core/storage.ts';
import { type Field, isNested } from '../../core/types.ts';

export const nodesOf = (plan: LogicalPlan): LogicalPlan[] => [plan, ...plan.children.flatMap(nodesOf)];

/** The columns by which an operator brings equal values together. */
function keysOf(node: LogicalPlan): readonly Attribute[] {
  if (node instanceof Join)
    return conjunctsOf(node.args.condition).flatMap((conjunct) => equatedColumns(conjunct, true) ?? []);
  if (node instanceof Aggregate) return node.args.keys;
  return node instanceof Window ? node.args.partitionBy : [];
}

/** Fewer keys than this in each bucket make the buckets uneven. */
const MIN_KEYS_PER_BUCKET = 100;

/** Buckets by a key of the query, an order by a column that it filters or sorts by, or both. */
export function layoutsFor(scan: Scan, query: LogicalPlan, count: number): Layout[] {
  const { table, columns, positions, filters } = scan.args;
  const nodes = nodesOf(query);
  const own = (found: readonly Attribute[]): number[] =>
    positions.filter((_, i) => found.some(({ id }) => id === columns[i].id));
  const namesOf = (found: readonly number[]): string[] =>
    [...new Set(found)]
      .map((position) => table.schema[position])
      .filter(({ type }) => !isNested(type))
      .map(({ name }) => name);
  const isVaried = (position: number): boolean =>
    (table.statistics?.columns?.[position]?.distinctCount ?? Number.POSITIVE_INFINITY) >= MIN_KEYS_PER_BUCKET * count;
  const keys = namesOf(own(nodes.flatMap(keysOf)).filter(isVaried));
  const sortKeys = nodes.flatMap((node) => (node instanceof Sort ? node.args.orders[0].expression : []));
  const orders = namesOf([...filters.flatMap(filteredColumns), ...own(sortKeys)]);
  const layout = (order: string, key?: string): Layout => ({
    partitionedBy: [],
    sortedBy: [{ column: order, descending: false }],
    buckets: key === undefined ? undefined : { columns: [key], count },
  });
  return [
    ...orders.map((order) => layout(order)),
    ...keys.flatMap((key) => [key, ...orders].map((order) => layout(order, key))),
  ];
}

/** Sorted integers are stored as steps of about this many bytes, at most. */
const SORTED_WIDTH = 1;

/** In another order, a column loses whatever small steps it had, unless it is the one that is sorted. */
function reordered(
  statistics: ColumnStatistics | undefined,
  { type }: Field,
  isSorted: boolean,
): ColumnStatistics | undefined {
  const { storedWidth, distinctCount = 1 } = statistics ?? {};
  if (storedWidth === undefined || !isIntegerStorage(storageOf(type))) return statistics;
  const scrambled = Math.max(storedWidth, Math.log2(distinctCount) / 8);
  return { ...statistics, storedWidth: isSorted ? Math.min(storedWidth, SORTED_WIDTH) : scrambled };
}

/** `table` as it would be in this layout. It is only ever planned for. */
export function imagined(table: Table, layout: Layout): Table {
  const { schema, statistics } = table;
  const promises = promisesOf(layout, schema, true);
  const columns = statistics?.columns?.map((column, i) =>
    reordered(column, schema[i], i === promises.ordering?.[0].column),
  );
  return {
    ...table,
    statistics: statistics && { ...statistics, columns },
    projections: undefined,
    ...promises,
  } as Table;
}

export function withProjections(query: LogicalPlan, projectionsOf: (table: Table) => readonly Table[]): LogicalPlan {
  return query.transformDown((node) => {
    if (!(node instanceof Scan)) return node;
    const { table } = node.args;
    const columns = range(table.schema.length);
    const added = projectionsOf(table).map((projection) => ({ table: projection, columns }));
    return added.length === 0
      ? node
      : node.withArgs({ table: { ...table, projections: [...(table.projections ?? []), ...added] } });
  });
}
