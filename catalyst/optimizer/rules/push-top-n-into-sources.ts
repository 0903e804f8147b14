import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Project, Scan, Sort } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

function offer(sort: Sort['args'], count: number, plan: LogicalPlan): LogicalPlan {
  if (plan instanceof Project) return plan.mapChildren((child) => offer(sort, count, child));
  if (!(plan instanceof Scan)) return plan;
  const { table, columns, positions } = plan.args;
  const orders = sort.orders.flatMap(({ expression, descending, nullsFirst }) => {
    const index = columns.findIndex(({ id }) => id === expression.id);
    return index < 0 ? [] : { column: positions[index], descending, nullsFirst };
  });
  const isAccepted = orders.length === sort.orders.length && table.sortsBy?.(orders);
  return isAccepted ? plan.withArgs({ topN: { orders, count } }) : plan;
}

/** The top rows of a table are among the top rows of its partitions. The sort stays, to merge and order them. */
export const pushTopNIntoSources = defineRule('PushTopNIntoSources', 'bottom-up', (plan) => {
  if (!(plan instanceof Sort) || plan.args.limit === undefined || !Number.isFinite(plan.args.limit)) return plan;
  const { args } = plan;
  const count = plan.args.limit;
  return plan.mapChildren((child) => offer(args, count, child));
});
