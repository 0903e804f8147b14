import { partition } from '../../../core/collections.ts';
import { type Expression, isCall, literal, somePart, transformUp, usesAny } from '../../expressions/expression.ts';
import { partitionGuarded } from '../../expressions/guards.ts';
import { allOf, conjunctsOf } from '../../expressions/predicates.ts';
import { filtered, withColumns } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Filter, Join, Union, Values } from '../../plans/nodes.ts';
import { copyPlan } from '../../plans/rename.ts';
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

/** The plain conditions go first, so that the subqueries run for fewer rows, unless a subquery may be their guard. */
function rewriteFilter(child: LogicalPlan, conjuncts: readonly Expression[]): LogicalPlan {
  const [nested, plain] = partitionGuarded(conjuncts, hasSubquery);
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
  const usesBothSides = (part: Expression): boolean =>
    part.kind === 'subquery' && usesAny(part, left.outputIds) && usesAny(part, right.outputIds);
  if (!somePart(args.condition, usesBothSides))
    return dependentJoin(joinInputs(join, (subquery) => Number(usesAny(subquery, right.outputIds))) as Join);
  if (args.type === 'full') return splitFullJoin(join);
  if (args.type === 'right') return rewriteJoin(new Join({ ...args, type: 'left' }, right, left));
  // The subqueries pick, for each left row, the right rows that it may match.
  return dependentJoin(new Join({ ...args, condition: allOf(plain) }, left, rewriteFilter(right, nested)));
}

/** A full join is a left join, and the right rows that match nothing. */
function splitFullJoin(join: Join): LogicalPlan {
  const { left, right, args, output } = join;
  const parts = [new Join({ ...args, type: 'left' }, left, right), new Join({ ...args, type: 'anti' }, right, left)];
  const inputs = parts.map((part) => {
    const { plan, copyOf } = copyPlan(part);
    const cells = output.map((column) => (part.outputIds.has(column.id) ? copyOf(column) : literal(null, column.type)));
    return withColumns(rewriteJoin(plan as Join), cells);
  });
  return new Union(
    { columns: output, inputs: inputs.map(({ columns }) => columns) },
    ...inputs.map(({ plan }) => plan),
  );
}
