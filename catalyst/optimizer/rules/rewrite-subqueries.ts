import { partition } from '../../../core/collections.ts';
import { unsupported } from '../../../core/errors.ts';
import { type Expression, isCall, somePart, transformUp, usesAny } from '../../expressions/expression.ts';
import { allOf, conjunctsOf } from '../../expressions/predicates.ts';
import { filtered } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Filter, Join, Values } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';
import { dependentJoin } from '../subqueries/dependent-join.ts';
import { valuesAsUnion } from '../subqueries/domain.ts';
import { filterBySubquery, joinSubquery } from '../subqueries/forms.ts';

/** Turns every subquery and LATERAL join into plain joins, from the innermost out. */
export const rewriteSubqueries = defineRule('RewriteSubqueries', 'whole', withoutSubqueries);

const hasSubquery = (expression: Expression): boolean => somePart(expression, ({ kind }) => kind === 'subquery');

function withoutSubqueries(root: LogicalPlan): LogicalPlan {
  return root.transformUp((node) => {
    if (node instanceof Values && node.expressions.some(hasSubquery)) return withoutSubqueries(valuesAsUnion(node));
    const plan = node.mapExpressions((expression) =>
      transformUp(expression, (part) =>
        part.kind === 'subquery' ? { ...part, plan: withoutSubqueries(part.plan) } : part,
      ),
    );
    if (plan instanceof Join) return rewriteJoin(plan);
    if (plan === node) return plan;
    return plan instanceof Filter
      ? rewriteFilter(plan.child, conjunctsOf(plan.args.condition))
      : joinInputs(plan, () => 0);
  });
}

/** Joins each subquery in the node's expressions to the child that `childFor` picks. */
function joinInputs(plan: LogicalPlan, childFor: (subquery: Expression) => number): LogicalPlan {
  const children = [...plan.children];
  const rewritten = plan.mapExpressions((expression) =>
    transformUp(expression, (part) => {
      if (part.kind !== 'subquery') return part;
      const index = childFor(part);
      const joined = joinSubquery(children[index], part);
      children[index] = joined.plan;
      return joined.value;
    }),
  );
  return rewritten.withChildren(children);
}

/** The plain conditions go first, so that the subqueries run for fewer rows. */
function rewriteFilter(child: LogicalPlan, conjuncts: readonly Expression[]): LogicalPlan {
  const [nested, plain] = partition(conjuncts, hasSubquery);
  return nested.reduce(
    (input: LogicalPlan, conjunct) => {
      const isNegated = isCall(conjunct, 'not');
      const test = isNegated ? conjunct.args[0] : conjunct;
      const filtersDirectly = test.kind === 'subquery' && test.form !== 'scalar' && !test.args.some(hasSubquery);
      return filtersDirectly
        ? filterBySubquery(input, test, isNegated)
        : joinInputs(new Filter({ condition: conjunct }, input), () => 0);
    },
    filtered(child, plain),
  );
}

function rewriteJoin(join: Join): LogicalPlan {
  const { left, right, args } = join;
  const [nested, plain] = partition(conjunctsOf(args.condition), hasSubquery);
  if (nested.length === 0) return dependentJoin(join);
  if (args.type === 'inner') return rewriteFilter(dependentJoin(join.withArgs({ condition: allOf(plain) })), nested);
  const sideFor = (subquery: Expression): number => {
    const usesRight = usesAny(subquery, right.outputIds);
    if (usesRight && usesAny(subquery, left.outputIds))
      throw unsupported({ feature: `A subquery that uses both sides of a ${args.type} join` });
    return Number(usesRight);
  };
  return dependentJoin(joinInputs(join, sideFor) as Join);
}
