/**
 * A join drops the probe rows that match no build row, so they can be dropped as early as their scan. The build
 * side's stage finishes first, and its keys become a filter there. Within one stage, each bucket of the build side
 * filters the same bucket of a scan.
 */

import { uniqueBy } from '../../core/collections.ts';
import { sameType } from '../../core/types.ts';
import type { Estimator } from '../cost/estimator.ts';
import type { Attribute } from '../expressions/expression.ts';
import { isDeterministic } from '../expressions/properties.ts';
import { type KeyLookup, lookupsIn, lookupsOf } from './lookups.ts';
import type { BucketFilter, JoinOp, KeyPair, PhysicalPlan, RuntimeFilter } from './physical-plan.ts';

/** Making a filter reads every build key on every thread, so the rows it is tried on must be several times as many. */
const MIN_ROWS_PER_KEY = 2;
const MIN_FILTERED_ROWS = 2000;

/** A build side with nearly every key value filters too little. */
const MAX_KEY_COVERAGE = 0.8;

/** But even a whole table filters well if the probe side has this many times its values. */
const SPARSE_KEY_SPREAD = 5;

const gives = (plan: PhysicalPlan, { id }: Attribute): boolean => plan.output.some((column) => column.id === id);

export const filteringKeys = ({ keys, keepsProbe }: JoinOp): KeyPair[] =>
  keepsProbe === 'unmatched' || keepsProbe === 'marked' ? [] : keys.filter((key) => key.nullMatches === 'nothing');

/** The share of a join's probe rows that its runtime filters are expected to let through. */
export function runtimeFilterShare(op: JoinOp, buildRows: number, estimator: Estimator): number {
  const shares = filteringKeys(op).map(
    ({ probe, build }) => buildRows / Math.min(estimator.domain(probe), estimator.domain(build)),
  );
  return Math.min(1, ...shares);
}

interface Supplier extends Pick<Offer, 'source' | 'sourceColumn'> {
  /** The size of a whole table is known beforehand. */
  readonly leastRows: number;
}

/** The exchanges, within the stage of `plan`, whose rows hold every value that `column` takes in it. */
function suppliersOf(plan: PhysicalPlan, column: Attribute): Supplier[] {
  const { op, children } = plan;
  if (!gives(plan, column)) return [];
  if (op.kind === 'Exchange')
    return [
      { source: op.id, sourceColumn: column, leastRows: children[0].op.kind === 'Scan' ? plan.estimatedRows : 0 },
    ];
  if (op.kind === 'Union') return [];
  const viaKeys = op.kind === 'Join' ? filteringKeys(op).filter(({ probe }) => probe.id === column.id) : [];
  return [
    ...children.flatMap((child) => suppliersOf(child, column)),
    ...viaKeys.flatMap((key) => suppliersOf(children[1], key.build)),
  ];
}

/** The keys of a join's build side, on their way down its probe side. Without a `source`, they are those of one bucket. */
interface Offer extends Omit<RuntimeFilter, 'source'> {
  readonly source?: number;
  readonly key: KeyPair;
}

const ownSupplierOf = (build: PhysicalPlan, sourceColumn: Attribute): Supplier => ({
  sourceColumn,
  leastRows: build.op.kind === 'Scan' ? build.estimatedRows : 0,
});

/** Filters are offered freely: whether one is worth making is decided when the size of its build side is known. */
export function addRuntimeFilters(root: PhysicalPlan, estimator: Estimator): PhysicalPlan {
  const lookups = new Map<number, KeyLookup>(lookupsIn(root).map((lookup) => [lookup.column.id, lookup]));

  function offerOf(key: KeyPair, { leastRows, ...supplier }: Supplier): Offer | [] {
    const lookup = lookups.get(key.probe.id);
    if (lookup) return { ...supplier, key, column: key.probe, maxKeys: lookup.maxKeys };
    const [ours, theirs] = [estimator.domain(key.probe), estimator.domain(supplier.sourceColumn)];
    const unfiltered = Math.max(
      estimator.profile(supplier.sourceColumn).rows,
      ours > SPARSE_KEY_SPREAD * theirs ? ours : 0,
    );
    const maxKeys = Math.ceil(MAX_KEY_COVERAGE * unfiltered);
    return leastRows > maxKeys ? [] : { ...supplier, key, column: key.probe, maxKeys };
  }

  function offersOf({ op, children: [, build] }: PhysicalPlan): Offer[] {
    if (op.kind !== 'Join') return [];
    return filteringKeys(op).flatMap((key) =>
      [...suppliersOf(build, key.build), ...(op.isPartitioned ? [ownSupplierOf(build, key.build)] : [])].flatMap(
        (supplier) => offerOf(key, supplier),
      ),
    );
  }

  function visit(plan: PhysicalPlan, offers: readonly Offer[]): PhysicalPlan {
    const isLeaf = plan.op.kind === 'Scan' || (plan.op.kind === 'Filter' && plan.children[0].op.kind === 'Scan');
    if (isLeaf) return applying(offers, plan);
    const reaching = plan.op.kind === 'Exchange' ? offers.filter(({ source }) => source !== undefined) : offers;
    const children = plan.children.map((child, i) => {
      const passed = reaching.flatMap((offer) =>
        columnsBelow(plan, i, offer.column).map((column) => ({ ...offer, column })),
      );
      return visit(child, i === 0 ? [...offersOf(plan), ...passed] : passed);
    });
    return { ...plan, children };
  }

  return visit(root, []);
}

/** The columns of child `index` on which dropping rows only drops rows of `plan` that have the same value in `column`. */
function columnsBelow({ op, children }: PhysicalPlan, index: number, column: Attribute): Attribute[] {
  const same = gives(children[index], column) ? [column] : [];
  switch (op.kind) {
    case 'Exchange':
      return op.isShared ? [] : same;
    case 'Coalesce':
    case 'Generate':
    case 'Expand':
      return same;
    case 'Sort':
      return op.limit === undefined ? same : [];
    case 'Filter':
      return op.conditions.every(isDeterministic) ? same : [];
    case 'Project':
      return op.definitions.every(({ expression }) => isDeterministic(expression)) ? same : [];
    case 'HashAggregate':
      return op.keys.some(({ id }) => id === column.id) ? same : [];
    case 'Window':
      return op.partitionBy.some(({ id }) => id === column.id) ? same : [];
    case 'Union':
      return op.inputs[index].filter((_, i) => op.columns[i].id === column.id);
    case 'Join': {
      // Dropping a row of one side turns the other's match into a NULL-extended row, which the filter's join drops too.
      const [own, other] = index === 0 ? (['probe', 'build'] as const) : (['build', 'probe'] as const);
      const equal = op.keys.filter((key) => key[other].id === column.id && key.nullMatches === 'nothing');
      return [...same, ...equal.map((key) => key[own])];
    }
    default:
      return [];
  }
}

const affordableKeys = ({ maxKeys }: Offer, scan: PhysicalPlan): number =>
  Math.min(maxKeys, Math.ceil(scan.estimatedRows / MIN_ROWS_PER_KEY));

function runtimeFiltersOf(offers: readonly Offer[], scan: PhysicalPlan): RuntimeFilter[] {
  const lookups = scan.op.kind === 'Scan' ? lookupsOf(scan.op) : [];
  return uniqueBy(offers, ({ column, source }) => `${column.id} ${source}`).flatMap((offer): RuntimeFilter | [] => {
    const { column, source, sourceColumn, maxKeys } = offer;
    if (source === undefined) return [];
    const lookup = lookups.find((each) => each.column.id === column.id);
    if (lookup && sameType(lookup.column.type, sourceColumn.type))
      return { column, source, sourceColumn, maxKeys, lookupBatchSize: lookup.batchSize };
    if (scan.estimatedRows < MIN_FILTERED_ROWS) return [];
    return { column, source, sourceColumn, maxKeys: affordableKeys(offer, scan) };
  });
}

function bucketFiltersOf(offers: readonly Offer[], scan: PhysicalPlan, buckets: number): BucketFilter[] {
  return uniqueBy(offers, ({ column, sourceColumn }) => `${column.id} ${sourceColumn.id}`).map((offer) => ({
    column: offer.column,
    sourceColumn: offer.sourceColumn,
    maxKeys: Math.ceil(affordableKeys(offer, scan) / buckets),
    rows: Math.ceil(scan.estimatedRows / buckets),
  }));
}

/** The buckets of a scan that goes by them, unless they are too small to filter or it looks its keys up. */
function filterableBuckets({ op, estimatedRows }: PhysicalPlan): number | undefined {
  if (op.kind !== 'Scan' || !op.isByBucket || lookupsOf(op).length > 0) return undefined;
  const count = op.table.partitioning?.count ?? 1;
  return estimatedRows / count < MIN_FILTERED_ROWS ? undefined : count;
}

function applying(offers: readonly Offer[], plan: PhysicalPlan): PhysicalPlan {
  const scan = plan.op.kind === 'Filter' ? plan.children[0] : plan;
  const buckets = filterableBuckets(scan);
  const byBucket = buckets ? offers.filter(({ source }) => source === undefined) : [];
  // A bucket's own keys filter at least as well as those of all buckets, and no task need fetch them.
  const whole = offers.filter(({ key }) => !byBucket.some((offer) => offer.key === key));
  const [runtimeFilters, bucketFilters] = [
    runtimeFiltersOf(whole, scan),
    bucketFiltersOf(byBucket, scan, buckets ?? 1),
  ];
  if (runtimeFilters.length + bucketFilters.length === 0) return plan;
  const conditions = plan.op.kind === 'Filter' ? plan.op.conditions : [];
  return { ...plan, op: { kind: 'Filter', conditions, runtimeFilters, bucketFilters }, children: [scan] };
}
