import { atOrigin } from '../../core/errors.ts';
import { foldName } from '../../core/names.ts';
import { isIntegral } from '../../core/types.ts';
import { evaluateConstant } from '../codegen/constant.ts';
import { newColumn } from '../expressions/expression.ts';
import { printExpression } from '../expressions/print.ts';
import { isConstant } from '../functions/signature.ts';
import { filtered, Projection } from '../plans/build.ts';
import { Hint } from '../plans/hints.ts';
import { Limit, Values } from '../plans/nodes.ts';
import { withWindows } from '../plans/windowing.ts';
import type {
  FilterRelation,
  LimitRelation,
  Relation,
  ValuesRelation,
  WithColumnsRelation,
} from '../syntax/relations.ts';
import type { Term } from '../syntax/terms.ts';
import type { Context } from './context.ts';
import { aggregateInWhere, invalidLimit } from './errors.ts';
import { resolveFunction, resolveGenerate, withoutGenerators } from './generators.ts';
import { resolveJoin } from './joins.ts';
import { resolveConform, resolveRename } from './reshape.ts';
import { type Resolved, Scope, unqualified, visibleColumns } from './scope.ts';
import { resolveSelect, resolveSort } from './select.ts';
import { resolveSet, unifyColumns } from './set-operations.ts';
import { resolveStore } from './store.ts';
import { liftOuterAggregates } from './subqueries.ts';
import { resolveAlias, resolveApart, resolveFile, resolveSource, resolveTable, resolveWith } from './tables.ts';
import { forbidAggregates, resolveCondition, resolveScalar, resolveUngrouped } from './terms.ts';

export function resolveRelation(relation: Relation, context: Context): Resolved {
  return atOrigin(relation.origin, () =>
    context.limits.relation(() => resolveByKind(withoutGenerators(relation), context)),
  );
}

function resolveByKind(relation: Relation, context: Context): Resolved {
  switch (relation.kind) {
    case 'table':
      return resolveTable(relation, context);
    case 'file':
      return resolveFile(relation, context);
    case 'source':
      return resolveSource(relation, context);
    case 'bound':
      return resolveApart(relation.input, { ...context, catalog: relation.catalog });
    case 'values':
      return resolveValues(relation, context);
    case 'function':
      return resolveFunction(relation, context);
    case 'generate':
      return resolveGenerate(relation, context);
    case 'alias':
      return resolveAlias(relation, context);
    case 'tagged':
      return withTag(resolveRelation(relation.input, context), relation.tag);
    case 'hint': {
      const resolved = resolveRelation(relation.input, context);
      return { ...resolved, plan: new Hint({ method: relation.method }, resolved.plan) };
    }
    case 'filter':
      return resolveFilter(relation, context);
    case 'select':
      return resolveSelect(relation, [], context);
    case 'withColumns':
      return resolveWithColumns(relation, context);
    case 'rename':
      return resolveRename(relation, context);
    case 'conform':
      return resolveConform(relation, context);
    case 'store':
      return resolveStore(relation, context);
    case 'join':
      return resolveJoin(relation, context);
    case 'set':
      return resolveSet(relation, context);
    case 'sort':
      return resolveSort({ ...relation, input: withoutGenerators(relation.input) }, context);
    case 'limit':
      return resolveLimit(relation, context);
    case 'with':
      return resolveWith(relation, context);
  }
}

function withTag({ plan, columns }: Resolved, tag: number): Resolved {
  return { plan, columns: columns.map((named) => ({ ...named, tags: { tag, earlier: named.tags } })) };
}

function resolveValues(relation: ValuesRelation, context: Context): Resolved {
  const scope = new Scope([], context.outer);
  const cells = relation.rows.map((row) => row.map((term) => resolveScalar(term, scope, context, 'VALUES')));
  const { rows, types } = unifyColumns('VALUES', cells);
  const columns = types.map((type, i) => {
    const term = relation.rows[0][i];
    return newColumn(term.kind === 'alias' ? term.name : `col${i + 1}`, type);
  });
  return { plan: new Values({ columns, rows }), columns: columns.map((column) => unqualified(column)) };
}

function resolveFilter({ input, condition }: FilterRelation, context: Context): Resolved {
  const { plan, columns } = resolveRelation(input, context);
  const test = liftOuterAggregates(
    resolveCondition(condition, new Scope(columns, context.outer), context),
    plan,
    context,
  );
  forbidAggregates(test, (aggregate) => aggregateInWhere({ aggregate }, { at: condition.origin }));
  return { plan: filtered(plan, [test]), columns };
}

function resolveWithColumns({ input, items }: WithColumnsRelation, context: Context): Resolved {
  const resolved = resolveRelation(input, context);
  const scope = new Scope(resolved.columns, context.outer);
  const values = items.map(([, term]) => resolveUngrouped(term, scope, context, 'withColumn'));
  const { plan, expressions } = withWindows(resolved.plan, values);
  const projection = new Projection(plan);
  const added = new Map(
    items.map(([name], i) => [foldName(name), unqualified(projection.columnFor(expressions[i], name), name)]),
  );
  const kept = visibleColumns(resolved).map((named) => added.get(foldName(named.name)) ?? named);
  return { plan: projection.plan, columns: [...new Set([...kept, ...added.values()])] };
}

function resolveLimit({ input, count, offset }: LimitRelation, context: Context): Resolved {
  const amount = (term: Term, clause: string): number => {
    const expression = resolveScalar(term, new Scope([]), context, clause);
    const value =
      isConstant(expression) && isIntegral(expression.type)
        ? evaluateConstant(expression, context.query.timeZone)
        : null;
    if (value === null || Number(value) < 0)
      throw invalidLimit({ clause, given: printExpression(expression) }, { at: term.origin });
    return Number(value);
  };
  const { plan, columns } = resolveRelation(input, context);
  const args = {
    count: count ? amount(count, 'LIMIT') : Number.POSITIVE_INFINITY,
    offset: offset ? amount(offset, 'OFFSET') : 0,
  };
  return { plan: new Limit(args, plan), columns };
}
