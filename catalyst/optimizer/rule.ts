import { type Expression, transformUp } from '../expressions/expression.ts';
import type { QueryContext } from '../functions/definition.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';

/** A rewrite that keeps a query's answer. It gives back the same object when it has nothing to do. */
export interface Rule {
  readonly name: string;
  apply(plan: LogicalPlan, context: QueryContext): LogicalPlan;
}

/** `'whole'` calls the rewrite once, on the root. */
export type Walk = 'top-down' | 'bottom-up' | 'whole';

export function defineRule(
  name: string,
  walk: Walk,
  rewrite: (plan: LogicalPlan, context: QueryContext) => LogicalPlan,
): Rule {
  if (walk === 'whole') return { name, apply: rewrite };
  const transform = walk === 'top-down' ? 'transformDown' : 'transformUp';
  return { name, apply: (plan, context) => plan[transform]((node) => rewrite(node, context)) };
}

/** A rule that rewrites every part of every expression, from the leaves up. */
export function defineExpressionRule(
  name: string,
  rewrite: (part: Expression, context: QueryContext) => Expression,
): Rule & { readonly rewritePart: typeof rewrite } {
  const rule = defineRule(name, 'bottom-up', (plan, context) =>
    plan.mapExpressions((expression) => transformUp(expression, (part) => rewrite(part, context))),
  );
  return { ...rule, rewritePart: rewrite };
}
