import { range, sumOf } from '../../../core/collections.ts';
import type { SourceFilter } from '../../../core/connector/table.ts';
import { widthOf } from '../../cost/cost-model.ts';
import type { Estimator } from '../../cost/estimator.ts';
import { type Attribute, type Expression, literal } from '../../expressions/expression.ts';
import { predicate } from '../../expressions/predicates.ts';
import { Scan, type ScanArgs } from '../../plans/nodes.ts';
import { bucketingOf, bucketsPassing } from '../buckets.ts';
import { type Distribution, hashedOn, SCATTERED, SEQUENCE } from '../distribution.ts';
import { type Ordering, orderedBy, UNORDERED } from '../ordering.ts';
import type { ScanOp } from '../physical-plan.ts';
import { lacksFilter } from '../required-filters.ts';
import { type Candidate, type Strategy, shapeOf } from '../search.ts';

/** Sources skip rows in runs of about this many, as a sorted table's row groups in a warehouse have. */
const SKIPPED_ROWS = 60_000;

/** Starting on a bucket takes as long as passing on this many rows. */
const OPENING_ROWS = 100_000;

/** Whole buckets are coarser shares of the work than a table's own partitions, and so a little slower. */
const BY_BUCKET_SLOWDOWN = 1.02;

/** Decoding a value takes about as long as reading this many bytes. */
const DECODING_WIDTH = 3;

/** In nanoseconds. A scan that lacks a required filter cannot run, and only a lookup brings its cost down. */
const IMPOSSIBLE = 1e15;

const columnAt = ({ columns, positions }: ScanArgs, position: number): Attribute | undefined =>
  columns[positions.indexOf(position)];

/** The table's order, up to the first key that the scan does not read. */
function orderingOf(scan: ScanArgs): Ordering {
  const orders = (scan.table.ordering ?? []).map((order) => ({ ...order, expression: columnAt(scan, order.column) }));
  const end = orders.findIndex(({ expression }) => !expression);
  return orderedBy(
    orders.flatMap(({ expression, ...order }, i) =>
      expression && (end < 0 || i < end) ? { ...order, expression } : [],
    ),
  );
}

function conditionOf(filter: SourceFilter, column: Attribute): Expression | [] {
  if (filter.kind === 'in')
    return predicate('in', column, ...filter.values.map((value) => literal(value, column.type)));
  if (filter.kind === 'startsWith') return predicate('startswith', column, literal(filter.prefix, column.type));
  return filter.kind === 'compare' ? predicate(filter.op, column, literal(filter.value, column.type)) : [];
}

/** The share of its rows that a sorted table reads: in each bucket, those that pass the filters on its first key. */
function shareInRange(scan: ScanArgs, estimator: Estimator): number {
  const { ordering, partitioning, statistics } = scan.table;
  const position = ordering?.[0]?.column ?? -1;
  const column = columnAt(scan, position);
  if (!column || !statistics) return 1;
  const conditions = scan.filters.flatMap((filter) =>
    'column' in filter && filter.column === position ? conditionOf(filter, column) : [],
  );
  const edges = ((partitioning?.count ?? 1) * SKIPPED_ROWS) / statistics.rowCount;
  return Math.min(estimator.selectivity(conditions) + edges, 1);
}

/** As many bytes as take as long to copy as a row does to read. */
const readingWidthOf = ({ table, columns, positions }: ScanArgs): number =>
  sumOf(range(columns.length), (i) => {
    const stored = table.statistics?.columns?.[positions[i]]?.storedWidth;
    return stored === undefined ? widthOf([columns[i]]) : DECODING_WIDTH + stored;
  });

/** Reads a table in its own partitions or, if it has buckets, a whole bucket to a partition. */
export const planScan: Strategy = (node, _, group, search) => {
  if (!(node instanceof Scan)) return [];
  const { table } = node.args;
  const bucketing = bucketingOf(table);
  const onlyBuckets = bucketsPassing(node.args);
  const bucketShare = bucketing && onlyBuckets ? onlyBuckets.length / bucketing.count : 1;
  const rows = Math.max(group.rows * bucketShare * shareInRange(node.args, search.estimator), 1);
  const width = widthOf(node.output);
  const opening = search.costs.stream((onlyBuckets?.length ?? bucketing?.count ?? 0) * OPENING_ROWS);
  const reading = opening + search.costs.scan({ rows, width: readingWidthOf(node.args) });
  const { row = 0, byte = 0 } = table.transferCost ?? {};
  const scan = (isByBucket: boolean, distribution: Distribution, ordering: Ordering): Candidate => {
    const op: ScanOp = { kind: 'Scan', ...node.args, onlyBuckets, isByBucket };
    const work = reading * (isByBucket ? BY_BUCKET_SLOWDOWN : 1);
    const delay = lacksFilter(node.args).length > 0 ? IMPOSSIBLE : rows * (row + byte * width);
    return search.add({ op, children: [], distribution, ordering, work, delay }, { ...shapeOf(group), rows });
  };

  const ordering = orderingOf(node.args);
  if (!table.partitioning && ordering.length > 0) return [scan(false, SEQUENCE, ordering)];
  const scattered = scan(false, SCATTERED, UNORDERED);
  const keys = bucketing?.columns.map((position) => columnAt(node.args, position));
  if (!keys?.every((key) => key !== undefined)) return [scattered];
  return [scattered, scan(true, hashedOn(keys, bucketing?.count), ordering)];
};
