/** The two things that a diagram varies: how much of a table a condition keeps, or how large a table is. */
import { type Attribute, type Literal, literal } from '../../catalyst/expressions/expression.ts';
import { analyzerBatches } from '../../catalyst/extensions.ts';
import { call } from '../../catalyst/functions/call.ts';
import { defineRule } from '../../catalyst/optimizer/rule.ts';
import { executeBatches } from '../../catalyst/optimizer/rule-executor.ts';
import type { LogicalPlan } from '../../catalyst/plans/logical-plan.ts';
import { Filter, Result, Scan, Sort } from '../../catalyst/plans/nodes.ts';
import { range, uniqueBy } from '../../core/collections.ts';
import { readBlock } from '../../core/columns/block.ts';
import { valueReader } from '../../core/columns/values.ts';
import type { Table } from '../../core/connector/table.ts';
import { invalidArgument } from '../../core/errors.ts';
import { foldName, quoteName } from '../../core/names.ts';
import { type OutputBlock, rowsIn } from '../../runtime/scheduler/stage.ts';
import type { Engine, PlannedQuery } from '../engine/engine.ts';
import { formatCount } from '../explain/figures.ts';

/** What a diagram is drawn from. */
export interface Subject {
  readonly engine: Engine;
  readonly query: PlannedQuery;
  readonly steps: number;
  readonly signal: AbortSignal | undefined;
}

/** The condition `column <= limits[step]`, on the column at `position` in `table`. */
export interface Cutoff {
  readonly table: Table;
  readonly position: number;
  readonly limits: readonly Literal[];
}

export interface Axis {
  readonly title: string;
  /** One for each step. */
  readonly labels: readonly string[];
  readonly cutoff?: Cutoff;
  /** What stands for a scan at a step. */
  vary(scan: Scan, step: number): LogicalPlan;
}

const SIZE_PREFIX = 'rows:';

/** Sizes run from the table's own divided by this to its own multiplied by it. */
const SIZE_RANGE = 100;

/** The resolved query with each scan replaced, in its subqueries too. */
export function mapScans({ resolved, context }: PlannedQuery, replace: (scan: Scan) => LogicalPlan): Result {
  const rule = defineRule('PlanDiagram', 'bottom-up', (plan) => (plan instanceof Scan ? replace(plan) : plan));
  return executeBatches(resolved, analyzerBatches([{ analyzerRules: [rule] }]), context) as Result;
}

function findScan(query: PlannedQuery, what: string, test: (scan: Scan) => boolean): Scan {
  const scans: Scan[] = [];
  mapScans(query, (scan) => {
    if (test(scan)) scans.push(scan);
    return scan;
  });
  const found = uniqueBy(scans, ({ args }) => args.table);
  if (found.length === 1) return found[0];
  const names = found.map(({ args }) => args.table.name ?? 'table').join(', ');
  throw invalidArgument({
    detail: found.length === 0 ? `The query reads no ${what}` : `The query reads more than one ${what}: in ${names}`,
  });
}

/** Tables are named as in plans, such as `data/orders.parquet`, and any word of that will do. */
const isCalled = ({ name = 'table' }: Table, word: string): boolean =>
  [name, ...name.split(/[\s/\\.]/)].some((part) => foldName(part) === foldName(word));

/** For each share, the value that this share of the column's values do not exceed. */
async function quantiles(subject: Subject, scan: Scan, column: Attribute, shares: number[]): Promise<Literal[]> {
  const { engine, query, signal } = subject;
  const present = new Filter({ condition: call('isnotnull', column) }, scan);
  const sorted = new Sort({ orders: [{ expression: column, descending: false, nullsFirst: true }] }, present);
  const planned = engine.planResolved(new Result({ columns: [column] }, sorted), query.context);
  const blocks: OutputBlock[] = [];
  for await (const block of engine.run({ ...query, ...planned }, 'cache', { signal })) blocks.push(block);
  if (blocks.length === 0) throw invalidArgument({ detail: `The column ${quoteName(column.name)} has no values` });
  return shares.map((share) => {
    let [index, row] = [0, Math.floor(share * rowsIn(blocks))];
    while (row >= blocks[index].rowCount) row -= blocks[index++].rowCount;
    return literal(valueReader(readBlock(blocks[index]).column(0), column.type)(row), column.type);
  });
}

async function selectivityAxis(subject: Subject, written: string): Promise<Axis> {
  const dot = written.lastIndexOf('.');
  const indexIn = ({ args: { table, columns } }: Scan): number =>
    dot >= 0 && !isCalled(table, written.slice(0, dot))
      ? -1
      : columns.findIndex(({ name }) => foldName(name) === foldName(written.slice(dot + 1)));
  const found = findScan(subject.query, `column ${quoteName(written)}`, (scan) => indexIn(scan) >= 0);
  const { table, columns, positions } = found.args;
  const index = indexIn(found);
  const shares = range(subject.steps).map((step) => (step + 0.5) / subject.steps);
  const limits = await quantiles(subject, found, columns[index], shares);
  return {
    title: `Selectivity of ${written}`,
    labels: shares.map((share) => `${Math.round(100 * share)}%`),
    cutoff: { table, position: positions[index], limits },
    vary: (scan, step) =>
      scan.args.table === table
        ? new Filter({ condition: call('<=', scan.args.columns[index], limits[step]) }, scan)
        : scan,
  };
}

function sizeAxis({ query, steps }: Subject, name: string): Axis {
  const { table } = findScan(query, `table ${quoteName(name)}`, ({ args }) => isCalled(args.table, name)).args;
  const { statistics } = table;
  if (!statistics)
    throw invalidArgument({ detail: `The size of ${quoteName(name)} is not known, so it cannot be varied` });
  const factors = range(steps).map((step) => SIZE_RANGE ** ((2 * step) / (steps - 1) - 1));
  const resized = factors.map(
    (factor): Table => ({
      name: table.name,
      schema: table.schema,
      statistics: {
        rowCount: Math.ceil(factor * statistics.rowCount),
        columns: statistics.columns?.map((known) => ({
          ...known,
          nullCount: known?.nullCount && factor * known.nullCount,
        })),
      },
      pushdown: table.pushdown?.bind(table),
      scan: table.scan.bind(table),
    }),
  );
  return {
    title: `Rows of ${name}`,
    labels: factors.map((factor) => formatCount(Math.ceil(factor * statistics.rowCount))),
    vary: (scan, step) => (scan.args.table === table ? scan.withArgs({ table: resized[step] }) : scan),
  };
}

export const axisOf = async (subject: Subject, written: string): Promise<Axis> =>
  written.startsWith(SIZE_PREFIX)
    ? sizeAxis(subject, written.slice(SIZE_PREFIX.length))
    : selectivityAxis(subject, written);
