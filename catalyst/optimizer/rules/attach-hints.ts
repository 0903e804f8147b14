import { type Expression, transformUp } from '../../expressions/expression.ts';
import { Hint, type JoinMethod } from '../../plans/hints.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Join } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

function hintOn(plan: LogicalPlan): JoinMethod | undefined {
  if (plan instanceof Hint) return plan.args.method;
  return plan.children.length === 1 ? hintOn(plan.children[0]) : undefined;
}

function attach(plan: LogicalPlan): LogicalPlan {
  if (plan instanceof Hint) return attach(plan.child);
  const hints = plan instanceof Join ? plan.children.map(hintOn) : [];
  const hinted = plan instanceof Join && hints.some(Boolean) ? plan.withArgs({ hints }) : plan;
  return hinted.mapExpressions(attachWithin).mapChildren(attach);
}

const attachWithin = (expression: Expression): Expression =>
  transformUp(expression, (part) => {
    if (part.kind !== 'subquery') return part;
    const plan = attach(part.plan);
    return plan === part.plan ? part : { ...part, plan };
  });

/** Moves each hint into the nearest join above it, so that no other rule has to look through one. */
export const attachHints = defineRule('AttachHints', 'whole', attach);
