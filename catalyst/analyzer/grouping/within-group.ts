import { defineError } from '../../../core/errors.ts';
import type { SqlFunction } from '../../functions/definition.ts';
import type { CallTerm } from '../../syntax/terms.ts';
import type { Context } from '../context.ts';
import type { Scope } from '../scope.ts';
import { resolveScalar } from '../terms/terms.ts';

const takesNoOrdering = defineError(
  'INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX',
  (p: { name: string }) => `\`${p.name}\` takes no WITHIN GROUP.`,
);

/** `definition` with the WITHIN GROUP of a call bound into its `rewrite`. */
export function withOrdering(definition: SqlFunction, term: CallTerm, scope: Scope, context: Context): SqlFunction {
  const rewrite = definition.kind === 'aggregate' && definition.withinGroup;
  if (!rewrite && term.withinGroup) throw takesNoOrdering({ name: term.name });
  if (!rewrite) return definition;
  const rowScope = term.over ? scope : (scope.inAggregates ?? scope);
  const orders = (term.withinGroup ?? []).map(({ term: key, descending, nullsFirst = !descending }) => ({
    expression: resolveScalar(key, rowScope, context, 'WITHIN GROUP'),
    descending,
    nullsFirst,
  }));
  return { ...definition, rewrite: (args) => rewrite(args, orders, term.distinct === true) };
}
