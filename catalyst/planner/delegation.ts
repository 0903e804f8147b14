import type { Table } from '../../core/connector/table.ts';
import { Estimator } from '../cost/estimator.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { type Result, Scan } from '../plans/nodes.ts';
import { hostedScan, type PlanHost } from './hosted-plans.ts';
import { Memo } from './memo.ts';

const tablesIn = (plan: LogicalPlan): Table[] =>
  plan instanceof Scan ? [plan.args.table] : plan.children.flatMap(tablesIn);

/** Gives `host` the largest parts of a query that it accepts, whatever they cost. The rest runs here, above them. */
export function delegated(query: Result, host: PlanHost): Result {
  const estimates = new Memo(query, new Estimator(), false);
  const place = (plan: LogicalPlan): LogicalPlan => {
    const table = host.tableFor(plan);
    if (!table) return plan.mapChildren(place);
    const statistics = { rowCount: Math.ceil(estimates.groupOf(plan).rows) };
    return hostedScan(plan, { ...table, statistics }, tablesIn(plan));
  };
  return query.withChild(place(query.child));
}
