import { type Expression, isCall, mapChildren, usesAny } from '../../expressions/expression.ts';
import { allOf, conjunctsOf, unlessFalse } from '../../expressions/predicates.ts';
import { isDeterministic } from '../../expressions/properties.ts';
import { withoutWidening } from '../../functions/scalar/cast.ts';
import { Projection } from '../../plans/build.ts';
import { Join } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

/**
 * Computes the operands of a join's equalities below it, so that join keys are always columns.
 * Integers of different widths hash and compare alike, so widening casts are dropped.
 */
export const extractJoinKeys = defineRule('ExtractJoinKeys', 'bottom-up', (plan) => {
  if (!(plan instanceof Join)) return plan;
  const projections = plan.children.map((side) => new Projection(side));
  const sideOf = (operand: Expression): number => {
    const [left, right] = plan.children.map((side) => usesAny(operand, side.outputIds));
    return left === right || !isDeterministic(operand) ? -1 : Number(right);
  };
  const overColumns = (conjunct: Expression): Expression => {
    const inner = unlessFalse(conjunct);
    if (inner) return mapChildren(conjunct, (arg) => (arg === inner ? overColumns(arg) : arg));
    if (!isCall(conjunct, '=') && !isCall(conjunct, '<=>')) return conjunct;
    const sides = conjunct.args.map(sideOf);
    if (!sides.includes(0) || !sides.includes(1)) return conjunct;
    return mapChildren(conjunct, (operand) => projections[sideOf(operand)].columnFor(withoutWidening(operand)));
  };
  const before = conjunctsOf(plan.args.condition);
  const after = before.map(overColumns);
  if (after.every((conjunct, i) => conjunct === before[i])) return plan;
  return new Join({ ...plan.args, condition: allOf(after) }, ...projections.map((projection) => projection.plan));
});
