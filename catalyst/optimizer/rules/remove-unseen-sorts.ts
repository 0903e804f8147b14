import { aggregateFunction } from '../../functions/registry.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Aggregate, Filter, Join, Project, Sort } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

function unsorted(plan: LogicalPlan): LogicalPlan {
  if (plan instanceof Sort && plan.args.limit === undefined) return unsorted(plan.child);
  return plan instanceof Project || plan instanceof Filter ? plan.mapChildren(unsorted) : plan;
}

const ignoresOrder = (plan: LogicalPlan): boolean =>
  plan instanceof Join ||
  (plan instanceof Aggregate &&
    !plan.args.aggregates.some(({ expression }) => aggregateFunction(expression.name).orderSensitive));

/** Joins and most aggregates give the same rows whatever the order of their input. */
export const removeUnseenSorts = defineRule('RemoveUnseenSorts', 'top-down', (plan) =>
  ignoresOrder(plan) ? plan.mapChildren(unsorted) : plan,
);
