import { isCall } from '../../expressions/expression.ts';
import { conjunctsOf } from '../../expressions/predicates.ts';
import { implied } from '../../expressions/properties.ts';
import { filtered } from '../../plans/build.ts';
import { Join, keepsUnmatchedLeft, keepsUnmatchedRight } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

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
