/** A LIMIT in a correlated subquery counts the rows of each outer row apart. */
import { type Attribute, longLiteral } from '../../expressions/expression.ts';
import { call } from '../../functions/call.ts';
import type { SortOrder } from '../../functions/scalar/sort-key.ts';
import { filtered } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Filter, Limit, Project, Sort } from '../../plans/nodes.ts';
import { withRowNumber } from '../../plans/windowing.ts';

/** The order in which `plan` gives its rows, if it has one. */
function ordersOf(plan: LogicalPlan): readonly SortOrder<Attribute>[] {
  if (plan instanceof Sort) return plan.args.orders;
  return plan instanceof Project || plan instanceof Filter || plan instanceof Limit ? ordersOf(plan.child) : [];
}

/** Applies `limit` to each group of the rows of `input` that agree on `keys`. */
export function limitEach(
  { args: { count, offset }, child }: Limit,
  input: LogicalPlan,
  keys: readonly Attribute[],
): LogicalPlan {
  const { plan, number } = withRowNumber(input, { partitionBy: keys, orders: ordersOf(child) });
  return filtered(plan, [
    ...(offset > 0 ? [call('>', number, longLiteral(offset))] : []),
    ...(Number.isFinite(count) ? [call('<=', number, longLiteral(offset + count))] : []),
  ]);
}
