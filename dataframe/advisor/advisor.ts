/**
 * Offers the planner every projection that might help at once, since a join gains only when both of its sides have
 * buckets. Those that it takes are then removed one by one, as long as the queries hardly miss them.
 */

import type { PhysicalPlan, ScanOp } from '../../catalyst/planner/physical-plan.ts';
import { filteredColumns } from '../../catalyst/planner/projections.ts';
import { type Result, Scan } from '../../catalyst/plans/nodes.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { clamp, getOrCreate, nextPowerOfTwo, sumOf } from '../../core/collections.ts';
import { type Layout, positionsOf } from '../../core/connector/layout.ts';
import type { Table } from '../../core/connector/table.ts';
import { quoteName, quoteParts } from '../../core/names.ts';
import { isSliceOver, nextSlice } from '../../core/time-slice.ts';
import type { Schema } from '../../core/types.ts';
import type { ActionOptions, Engine, PlannedQuery } from '../engine/engine.ts';
import type { Session } from '../query.ts';
import { describeProjection } from '../statements/projections.ts';
import type { StoredTable } from '../tables/stored-table.ts';
import { imagined, layoutsFor, nodesOf, withProjections } from './candidates.ts';

export interface AdviceOptions extends ActionOptions {
  /** The most projections to propose. Each takes space, and slows every write to its table. By default 12. */
  readonly limit?: number | undefined;
}

/** Times are the planner's estimates for one run of all the queries, in milliseconds. */
export interface Advice {
  readonly before: number;
  readonly after: number;
  /** Each `gain` is how much longer the queries would take without that statement alone. */
  readonly proposals: readonly {
    readonly statement: string;
    readonly gain: number;
    readonly queries: readonly number[];
  }[];
}

interface Candidate {
  readonly owner: StoredTable;
  readonly layout: Layout;
  readonly table: Table;
}

const DEFAULT_LIMIT = 12;
/** Of the time that the queries take now. */
const LEAST_GAIN = 0.005;
const LEAST_ROWS = 100_000;
const ROWS_PER_BUCKET = 2_000_000;
/** Each bucket adds a little to every query, so there are no more than keep the threads evenly busy. */
const BUCKETS_PER_THREAD = 2;
const [FEWEST_BUCKETS, MOST_BUCKETS] = [4, 256];

const scansIn = ({ op, children }: PhysicalPlan): ScanOp[] => (op.kind === 'Scan' ? [op] : children.flatMap(scansIn));

/** Plans queries as if their tables had more projections. */
class Workload {
  private readonly plans = new Map<string, PhysicalPlan>();

  constructor(
    private readonly engine: Engine,
    private readonly queries: readonly PlannedQuery[],
    /** For each query, those of the tables that it reads. */
    private readonly relevant: readonly (readonly Candidate[])[],
  ) {}

  plansWith(chosen: readonly Candidate[]): PhysicalPlan[] {
    return this.queries.map(({ optimized, context }, i) => {
      const offered = this.relevant[i].filter((candidate) => chosen.includes(candidate));
      return getOrCreate(this.plans, `${i} ${offered.map((candidate) => this.relevant[i].indexOf(candidate))}`, () => {
        const projectionsOf = ({ schema }: Table): Table[] =>
          offered.map(({ table }) => table).filter((table) => table.schema === schema);
        return this.engine.planOptimized(withProjections(optimized, projectionsOf) as Result, context);
      });
    });
  }

  timeWith(chosen: readonly Candidate[]): number {
    return sumOf(this.plansWith(chosen), ({ cost = 0 }) => cost) / 1e6;
  }

  gainOf(candidate: Candidate, chosen: readonly Candidate[]): number {
    return this.timeWith(chosen.filter((other) => other !== candidate)) - this.timeWith(chosen);
  }

  /** For each query, its scans of `candidate`. */
  usesOf(candidate: Candidate, chosen: readonly Candidate[]): ScanOp[][] {
    return this.plansWith(chosen).map((plan) => scansIn(plan).filter(({ table }) => table === candidate.table));
  }
}

/** For each query, the projections that it suggests. Queries that suggest the same one get the same object. */
function findCandidates(
  queries: readonly PlannedQuery[],
  owners: ReadonlyMap<Schema, StoredTable>,
  threads: number,
): Candidate[][] {
  const rowsOf = ({ args }: Scan): number => args.table.statistics?.rowCount ?? 0;
  const scans = queries.map(({ optimized }) =>
    nodesOf(optimized).filter(
      (node): node is Scan => node instanceof Scan && owners.has(node.args.table.schema) && rowsOf(node) >= LEAST_ROWS,
    ),
  );
  // One number of buckets for all, so that any two pair.
  const count = clamp(
    nextPowerOfTwo(
      Math.max(BUCKETS_PER_THREAD * threads, ...scans.flat().map((scan) => rowsOf(scan) / ROWS_PER_BUCKET)),
    ),
    FEWEST_BUCKETS,
    MOST_BUCKETS,
  );
  const known = new Map<string, Candidate>();
  return queries.map(({ optimized }, i) =>
    scans[i].flatMap((scan) => {
      const owner = owners.get(scan.args.table.schema) as StoredTable;
      return layoutsFor(scan, optimized, count).map((layout) =>
        getOrCreate(known, JSON.stringify([owner.path, layout]), () => ({
          owner,
          layout,
          table: imagined(scan.args.table, layout),
        })),
      );
    }),
  );
}

function statementFor({ owner, layout, table: { schema } }: Candidate, scans: readonly ScanOp[]): string {
  const keys = [...new Set([...(layout.buckets?.columns ?? []), ...layout.sortedBy.map(({ column }) => column)])];
  const used = new Set([
    ...positionsOf(keys, schema),
    ...scans.flatMap(({ positions, filters }) => [...positions, ...filters.flatMap(filteredColumns)]),
  ]);
  const columns = schema.filter((_, position) => used.has(position)).map(({ name }) => name);
  const stem = `${layout.buckets ? 'hash' : 'by'}_${keys.join('_by_')}`.toLowerCase();
  const isTaken = (name: string): boolean => owner.state.projections.some(({ definition }) => definition.name === name);
  let name = stem;
  for (let suffix = 2; isTaken(name); suffix++) name = `${stem}_${suffix}`;
  return `CREATE PROJECTION ${quoteName(name)} ON ${quoteParts(owner.path)} ${describeProjection({ ...layout, columns })}`;
}

/** Proposes projections of stored tables for some queries. It reads statistics, and no rows. */
export async function advise(
  { engine, catalog }: Session,
  relations: readonly Relation[],
  options: AdviceOptions,
): Promise<Advice> {
  const { limit = DEFAULT_LIMIT, signal } = options;
  const queries: PlannedQuery[] = [];
  for (const relation of relations) queries.push(await engine.attempt(relation, { signal }, async (query) => query));
  const owners = new Map<Schema, StoredTable>();
  for (const entry of catalog.entries) if (entry.kind === 'table') owners.set((await entry.open()).schema, entry);

  const suggested = findCandidates(queries, owners, engine.threads);
  const all = [...new Set(suggested.flat())];
  const relevant = suggested.map((own) =>
    all.filter(({ owner }) => own.some((candidate) => candidate.owner === owner)),
  );
  const workload = new Workload(engine, queries, relevant);
  const before = workload.timeWith([]);
  let chosen = all.filter((candidate) => workload.usesOf(candidate, all).flat().length > 0);
  for (;;) {
    const gains: number[] = [];
    for (const candidate of chosen) {
      if (isSliceOver()) await nextSlice();
      signal?.throwIfAborted();
      const isUsed = workload.usesOf(candidate, chosen).flat().length > 0;
      gains.push(isUsed ? workload.gainOf(candidate, chosen) : 0);
    }
    const least = Math.min(...gains);
    if (chosen.length > limit || least < LEAST_GAIN * before) {
      chosen = chosen.toSpliced(gains.indexOf(least), 1);
      continue;
    }
    const proposals = chosen.map((candidate, i) => {
      const uses = workload.usesOf(candidate, chosen);
      const users = uses.flatMap((scans, query) => (scans.length > 0 ? query : []));
      return { statement: statementFor(candidate, uses.flat()), gain: gains[i], queries: users };
    });
    return { before, after: workload.timeWith(chosen), proposals: proposals.sort((a, b) => b.gain - a.gain) };
  }
}
