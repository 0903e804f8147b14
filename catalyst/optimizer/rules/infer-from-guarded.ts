import { usesOnly } from '../../expressions/expression.ts';
import { mayHold, needsGuard } from '../../expressions/guards.ts';
import { conjunctsOf } from '../../expressions/predicates.ts';
import { isDeterministic } from '../../expressions/properties.ts';
import { filtered } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Filter, Join, keepsUnmatchedLeft, keepsUnmatchedRight } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

/** A condition that may fail waits for the join that guards it. The rows for which it is plainly false need not. */
export const inferFromGuarded = defineRule('InferFromGuarded', 'bottom-up', (plan) => {
  if (!(plan instanceof Join || plan instanceof Filter) || !isDeterministic(plan.args.condition)) return plan;
  const guarded = conjunctsOf(plan.args.condition).filter(needsGuard);
  const early = (side: LogicalPlan): LogicalPlan =>
    filtered(
      side,
      guarded.flatMap((conjunct) => (usesOnly(conjunct, side.outputIds) && mayHold(conjunct)) || []),
    );
  if (plan instanceof Join) {
    const keepsUnmatched = [keepsUnmatchedLeft, keepsUnmatchedRight].map((keeps) => keeps(plan.args.type));
    return plan.mapChildren((side, i) => (keepsUnmatched[i] ? side : early(side)));
  }
  const { child } = plan;
  if (!(child instanceof Join) || keepsUnmatchedRight(child.args.type)) return plan;
  return plan.withChild(child.withChildren([early(child.left), child.right]));
});
