import type { Expression } from '../../expressions/expression.ts';
import { rejectsNulls } from '../../expressions/properties.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Filter, Join, keepsUnmatchedLeft, keepsUnmatchedRight } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

/** `input` without the NULL-extended rows that `condition` would drop anyway. */
function tightened(input: LogicalPlan, condition: Expression): LogicalPlan {
  if (!(input instanceof Join) || !['left', 'right', 'full'].includes(input.args.type)) return input;
  const left = keepsUnmatchedLeft(input.args.type) && !rejectsNulls(condition, input.right.outputIds);
  const right = keepsUnmatchedRight(input.args.type) && !rejectsNulls(condition, input.left.outputIds);
  const type = left ? (right ? 'full' : 'left') : right ? 'right' : 'inner';
  return type === input.args.type ? input : input.withArgs({ type });
}

/** An outer join need not add rows that the filter or the inner join above it is sure to drop. */
export const tightenOuterJoins = defineRule('TightenOuterJoins', 'top-down', (plan) => {
  const dropsRows = plan instanceof Filter || (plan instanceof Join && plan.args.type === 'inner');
  return dropsRows ? plan.mapChildren((child) => tightened(child, plan.args.condition)) : plan;
});
