import { getOrCreate, uniqueBy } from '../../../core/collections.ts';
import { isFloating } from '../../../core/types.ts';
import { columnsIn, type Expression, expressionKey, substitute, usesOnly } from '../../expressions/expression.ts';
import { conjunctsOf, equatedColumns } from '../../expressions/predicates.ts';
import { isDeterministic, isSafe } from '../../expressions/properties.ts';
import { filtered } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import {
  Aggregate,
  Filter,
  givesRightColumns,
  Join,
  keepsUnmatchedLeft,
  keepsUnmatchedRight,
  Project,
} from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

/** Where `a = b` joins two rows, a condition that holds for `a` holds for `b`, so it can filter that side too. */
export const inferFromEqualities = defineRule('InferFromEqualities', 'whole', (plan) => impose(plan, []));

/** A condition on one column. */
type Fact = Expression;

const isFact = (conjunct: Expression): boolean =>
  columnsIn([conjunct]).length === 1 && isSafe(conjunct) && isDeterministic(conjunct);

const about = (plan: LogicalPlan, facts: readonly Fact[]): Fact[] =>
  facts.filter((fact) => usesOnly(fact, plan.outputIds));

/** `facts`, restated for the columns of `side` that the join equates with theirs. Equal doubles can differ in sign. */
function restated(facts: readonly Fact[], join: Join, side: LogicalPlan): Fact[] {
  if (facts.length === 0) return [];
  return conjunctsOf(join.args.condition).flatMap((conjunct) => {
    const pair = equatedColumns(conjunct);
    if (!pair || isFloating(pair[0].type)) return [];
    const [from, to] = side.outputIds.has(pair[0].id) ? pair.toReversed() : pair;
    return about(
      side,
      facts
        .filter((fact) => columnsIn([fact])[0].id === from.id)
        .map((fact) => substitute(fact, new Map([[from.id, to]]))),
    );
  });
}

const knownFacts = new WeakMap<LogicalPlan, Fact[]>();

/** What holds for every row of `plan`. */
function factsOf(plan: LogicalPlan): Fact[] {
  return getOrCreate(knownFacts, plan, () => {
    if (plan instanceof Filter) return [...conjunctsOf(plan.args.condition).filter(isFact), ...factsOf(plan.child)];
    if (plan instanceof Project || plan instanceof Aggregate) return about(plan, factsOf(plan.child));
    if (!(plan instanceof Join)) return [];
    const { type } = plan.args;
    const left = keepsUnmatchedRight(type) ? [] : factsOf(plan.left);
    const right = keepsUnmatchedLeft(type) ? [] : factsOf(plan.right);
    const crossed =
      type === 'inner' || type === 'semi'
        ? [...restated(left, plan, plan.right), ...restated(right, plan, plan.left)]
        : [];
    return uniqueBy(about(plan, [...left, ...right, ...crossed]), expressionKey);
  });
}

/** `plan`, of which only the rows that pass `wanted` matter. */
function impose(plan: LogicalPlan, wanted: readonly Fact[]): LogicalPlan {
  if (plan instanceof Project || (plan instanceof Filter && isDeterministic(plan.args.condition))) {
    return plan.mapChildren((child) => impose(child, about(child, wanted)));
  }
  if (!(plan instanceof Join))
    return filtered(
      plan.mapChildren((child) => impose(child, [])),
      wanted,
    );
  const { left, right, args } = plan;
  const ofLeft = keepsUnmatchedRight(args.type) ? [] : about(left, wanted);
  const ofRight = keepsUnmatchedLeft(args.type) || !givesRightColumns(args.type) ? [] : about(right, wanted);
  const toLeft = keepsUnmatchedLeft(args.type) ? [] : restated([...ofRight, ...factsOf(right)], plan, left);
  const toRight = keepsUnmatchedRight(args.type) ? [] : restated([...ofLeft, ...factsOf(left)], plan, right);
  const sides = [
    [...ofLeft, ...toLeft],
    [...ofRight, ...toRight],
  ];
  return plan.mapChildren((side, i) => impose(side, uniqueBy(sides[i], expressionKey)));
}
