import { type Expression, isCall, usesOnly } from '../../expressions/expression.ts';
import { allOf, anyOf, conjunctsOf } from '../../expressions/predicates.ts';
import { isDeterministic, isSafe } from '../../expressions/properties.ts';
import { filtered } from '../../plans/build.ts';
import { Join, keepsUnmatchedLeft, keepsUnmatchedRight } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

/** A weaker condition on the columns `ids` alone, if `condition` implies one. */
function implied(condition: Expression, ids: ReadonlySet<number>): Expression | undefined {
  if (usesOnly(condition, ids) && isSafe(condition) && isDeterministic(condition)) return condition;
  if (!isCall(condition, 'and') && !isCall(condition, 'or')) return undefined;
  const parts = condition.args.flatMap((arg) => implied(arg, ids) ?? []);
  if (condition.name === 'and') return parts.length > 0 ? allOf(parts) : undefined;
  return parts.length === condition.args.length ? anyOf(parts) : undefined;
}

/** `(a.x AND b.x) OR (a.y AND b.y)` implies `a.x OR a.y`, which can filter `a` before the join. */
export const inferFromDisjunctions = defineRule('InferFromDisjunctions', 'bottom-up', (plan) => {
  if (!(plan instanceof Join)) return plan;
  const { type, condition } = plan.args;
  const disjunctions = conjunctsOf(condition).filter((conjunct) => isCall(conjunct, 'or'));
  return plan.mapChildren((side, i) =>
    (i === 0 ? keepsUnmatchedLeft : keepsUnmatchedRight)(type)
      ? side
      : filtered(
          side,
          disjunctions.flatMap((disjunction) => implied(disjunction, side.outputIds) ?? []),
        ),
  );
});
