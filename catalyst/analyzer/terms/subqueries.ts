import { defineError } from '../../../core/errors.ts';
import { Bool } from '../../../core/types.ts';
import { unify } from '../../expressions/coercion.ts';
import {
  type AggregateCall,
  columnsIn,
  type Definition,
  define,
  type Expression,
  replaceParts,
  type Subquery,
  usesAny,
} from '../../expressions/expression.ts';
import { withColumns } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import type { SubqueryTerm } from '../../syntax/terms.ts';
import type { Context } from '../context.ts';
import { inSubqueryLength, scalarSubqueryColumns } from '../errors.ts';
import { resolveRelation } from '../relations.ts';
import { type Resolved, type Scope, visibleColumns } from '../scope.ts';
import { resolveTerm } from './terms.ts';

/** In SQL an aggregate of outer columns alone belongs to the outer query. */
export const belongsOutside = (aggregate: AggregateCall, input: LogicalPlan): boolean =>
  columnsIn([aggregate]).length > 0 && !usesAny(aggregate, input.outputIds);

/** Hands such aggregates in a condition on `input` to the outer query, and leaves columns in their place. */
export function liftOuterAggregates(
  condition: Expression,
  input: LogicalPlan,
  { outerAggregates }: Context,
): Expression {
  if (!outerAggregates) return condition;
  return replaceParts(condition, (part) => {
    if (part.kind !== 'aggregate' || !belongsOutside(part, input)) return undefined;
    const definition = define(part.name, part);
    outerAggregates.push(definition);
    return definition.column;
  });
}

export function resolveSubquery(term: SubqueryTerm, scope: Scope, context: Context): Subquery {
  const outerAggregates: Definition[] = [];
  const resolved = resolveRelation(term.query, { ...context, outer: scope, outerAggregates });
  const subquery = inForm(term, resolved, scope, context);
  if (outerAggregates.length === 0) return subquery;
  return {
    ...subquery,
    args: [...subquery.args, ...outerAggregates.map(({ expression }) => expression)],
    standIns: outerAggregates.map(({ column }) => column),
  };
}

function inForm({ form, args: terms }: SubqueryTerm, resolved: Resolved, scope: Scope, context: Context): Subquery {
  const { plan } = resolved;
  const columns = visibleColumns(resolved).map(({ column }) => column);
  if (form === 'exists') return { kind: 'subquery', form, plan, columns: [], args: [], type: Bool, nullable: false };
  if (form === 'scalar') {
    if (columns.length !== 1) throw scalarSubqueryColumns({ count: columns.length });
    return { kind: 'subquery', form, plan, columns, args: [], type: columns[0].type, nullable: true };
  }
  if (columns.length !== terms.length) throw inSubqueryLength({ values: terms.length, columns: columns.length });
  const pairs = terms.map((term, i) => unify('in', [resolveTerm(term, scope, context), columns[i]]));
  return {
    kind: 'subquery',
    form,
    ...withColumns(
      plan,
      pairs.map(([, candidate]) => candidate),
    ),
    args: pairs.map(([value]) => value),
    type: Bool,
    nullable: pairs.flat().some(({ nullable }) => nullable),
  };
}

const outerKey = defineError(
  'UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE',
  (p: { name: string }) => `A subquery cannot group by \`${p.name}\`, which is a column of an outer query.`,
);

export function forbidOuterKeys(keys: readonly Expression[], input: LogicalPlan): void {
  const outer = columnsIn(keys).find(({ id }) => !input.outputIds.has(id));
  if (outer) throw outerKey({ name: outer.name });
}
