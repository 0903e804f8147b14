/** Keeps the rows of a source that can be read only once, for a query that might read it again. */
import { getOrCreate } from '../../core/collections.ts';
import type { Table, TableOpener } from '../../core/connector/table.ts';
import { somePart } from '../expressions/expression.ts';
import { scanOf } from '../plans/build.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { Result, Scan } from '../plans/nodes.ts';
import { DeferredTable } from './common-tables/stored.ts';
import type { Context } from './context.ts';

/** By the list of revisions, which the attempts at one query share. */
const spoolsByQuery = new WeakMap<object, Map<TableOpener, Spool>>();

export class Spool extends DeferredTable {
  constructor(
    readonly source: Table,
    load: () => Promise<Table>,
  ) {
    super(`spooled ${source.name ?? 'table'}`, source.schema, load);
    this.statistics = source.statistics;
  }
}

/** The spool that an earlier attempt at the query filled. */
export const filledSpool = (open: TableOpener, revisions: object): Spool | undefined =>
  spoolsByQuery.get(revisions)?.get(open);

export function newSpool(open: TableOpener, source: Table, revisions: object, keep: Context['materialize']): Spool {
  let rows: Promise<Table> | undefined;
  const spool: Spool = new Spool(source, () => {
    const scan = scanOf(source);
    getOrCreate(spoolsByQuery, revisions, () => new Map()).set(open, spool);
    rows ??= keep(new Result({ columns: scan.output }, scan));
    return rows;
  });
  return spool;
}

/** A plan with no branch scans its one source once, and no other source can restart it, so it needs no spool. */
export function withoutNeedlessSpool(plan: LogicalPlan): LogicalPlan {
  if (plan instanceof Scan) {
    const { table } = plan.args;
    return table instanceof Spool ? plan.withArgs({ table: table.source }) : plan;
  }
  const hasSubquery = plan.expressions.some((each) => somePart(each, ({ kind }) => kind === 'subquery'));
  return plan.children.length === 1 && !hasSubquery ? plan.mapChildren(withoutNeedlessSpool) : plan;
}
