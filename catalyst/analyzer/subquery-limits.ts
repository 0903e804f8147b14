/** The places in which Spark refuses a subquery or a column of an outer query. */
import { defineError, type ErrorFactory } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import { type Attribute, columnsIn, type Expression, forEachPart } from '../expressions/expression.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';

const refusal = <Params extends object>(code: string, message: (p: Params) => string): ErrorFactory<Params> =>
  defineError(`UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.${code}`, message);

const outerKey = refusal(
  'CORRELATED_REFERENCE',
  (p: { name: string }) => `A subquery cannot group by ${quoteName(p.name)}, which is a column of an outer query.`,
);

const mixedAggregate = refusal(
  'AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES',
  (p: { name: string }) =>
    `An aggregate cannot mix the subquery's own columns with ${quoteName(p.name)} of an outer query. Compute its argument in a derived table.`,
);

const usesBothSides = refusal(
  'UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION',
  () => 'An IN or EXISTS subquery in ON cannot use columns of both sides of the join. Move it to WHERE.',
);

const predicateInSort = refusal(
  'UNSUPPORTED_IN_EXISTS_SUBQUERY',
  () => 'ORDER BY cannot have an IN or EXISTS subquery. Select it, and order by its alias.',
);

const correlatedInSort = refusal(
  'UNSUPPORTED_CORRELATED_SCALAR_SUBQUERY',
  () => 'ORDER BY cannot have a correlated subquery. Select it, and order by its alias.',
);

const outerColumnIn = (expressions: readonly Expression[], input: LogicalPlan): Attribute | undefined =>
  columnsIn(expressions).find(({ id }) => !input.outputIds.has(id));

export function forbidOuterKeys(keys: readonly Expression[], input: LogicalPlan): void {
  const outer = outerColumnIn(keys, input);
  if (outer) throw outerKey({ name: outer.name });
}

export function forbidMixedAggregate(aggregate: Expression, input: LogicalPlan): void {
  const outer = outerColumnIn([aggregate], input);
  if (outer) throw mixedAggregate({ name: outer.name });
}

export function checkJoinSubqueries(condition: Expression, sides: readonly LogicalPlan[]): void {
  forEachPart(condition, (part) => {
    if (part.kind !== 'subquery' || part.form === 'scalar') return;
    if (sides.every((side) => part.plan.freeColumns.some(({ id }) => side.outputIds.has(id)))) throw usesBothSides({});
  });
}

export function checkSortSubqueries(key: Expression): void {
  forEachPart(key, (part) => {
    if (part.kind !== 'subquery') return;
    if (part.form !== 'scalar') throw predicateInSort({});
    if (part.plan.freeColumns.length > 0) throw correlatedInSort({});
  });
}
