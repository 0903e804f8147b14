import { Bool } from '../../core/types.ts';
import { unify } from '../expressions/coercion.ts';
import type { Subquery } from '../expressions/expression.ts';
import { withColumns } from '../plans/build.ts';
import type { SubqueryTerm } from '../syntax/terms.ts';
import type { Context } from './context.ts';
import { inSubqueryLength, scalarSubqueryColumns } from './errors.ts';
import { resolveRelation } from './relations.ts';
import { type Scope, visibleColumns } from './scope.ts';
import { resolveTerm } from './terms.ts';

export function resolveSubquery({ form, query, args: terms }: SubqueryTerm, scope: Scope, context: Context): Subquery {
  const resolved = resolveRelation(query, { ...context, outer: scope });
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
