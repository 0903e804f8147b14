import { atOrigin } from '../../core/errors.ts';
import { foldName } from '../../core/names.ts';
import { Barrier } from '../plans/barrier.ts';
import { filtered, Projection } from '../plans/build.ts';
import { Hint } from '../plans/hints.ts';
import { Repartition } from '../plans/repartition.ts';
import { withWindows } from '../plans/windowing.ts';
import { markOf, usesMark } from '../syntax/frame-marks.ts';
import type {
  FilterRelation,
  Relation,
  RepartitionRelation,
  SortRelation,
  WithColumnsRelation,
} from '../syntax/relations.ts';
import { resolveWith } from './common-tables/with.ts';
import type { Context } from './context.ts';
import { resolveDerived } from './derived.ts';
import { aggregateInWhere } from './errors.ts';
import { resolveFunction, resolveGenerate, withoutGenerators } from './generators.ts';
import { resolvePivot, resolveUnpivot } from './grouping/pivot.ts';
import { resolveJoin } from './joins.ts';
import { resolvePipe } from './pipes.ts';
import { resolveConform, resolveRename, withDistinctNames } from './reshape.ts';
import { type Resolved, Scope, unqualified, visibleColumns } from './scope.ts';
import { resolveSelect, resolveSort } from './select.ts';
import { resolveSet } from './set-operations.ts';
import { resolveStore } from './store.ts';
import { resolveAlias, resolveApart, resolveFile, resolveSource, resolveTable } from './tables.ts';
import { resolveLimit, resolveValues } from './terms/constants.ts';
import { liftOuterAggregates } from './terms/subqueries.ts';
import { forbidAggregates, resolveCondition, resolveScalar, resolveUngrouped } from './terms/terms.ts';
import { resolveTransform } from './terms/user-functions.ts';

export function resolveRelation(relation: Relation, context: Context): Resolved {
  const resolved = atOrigin(relation.origin, () =>
    context.limits.relation(() => resolveByKind(withoutGenerators(relation), context)),
  );
  const frame = markOf(relation);
  return frame === undefined ? resolved : withTag(resolved, frame);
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
    case 'barrier': {
      const resolved = resolveRelation(relation.input, context);
      return { ...resolved, plan: new Barrier({}, resolved.plan) };
    }
    case 'repartition':
      return resolveRepartition(relation, context);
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
    case 'transform':
      return resolveTransform(relation, context);
    case 'derived':
      return resolveDerived(relation, context);
    case 'store':
      return resolveStore(relation, context);
    case 'join': {
      const joined = resolveJoin(relation, context);
      return relation.suffixesRepeats ? withDistinctNames(joined) : joined;
    }
    case 'set':
      return resolveSet(relation, context);
    case 'sort':
      return resolveMarkedSort(relation, context);
    case 'limit':
      return resolveLimit(relation, context);
    case 'pivot':
      return resolvePivot(relation, context);
    case 'unpivot':
      return resolveUnpivot(relation, context);
    case 'pipe':
      return resolvePipe(relation, context);
    case 'with':
      return resolveWith(relation, context);
  }
}

function withTag({ plan, columns }: Resolved, tag: number): Resolved {
  return {
    plan,
    columns: columns.map((named) => ({ ...named, tags: { tag, name: named.name, earlier: named.tags } })),
  };
}

function resolveRepartition({ input, method, count, keys: terms }: RepartitionRelation, context: Context): Resolved {
  const { plan, columns } = resolveRelation(input, context);
  const [scope, projection] = [new Scope(columns, context.outer), new Projection(plan)];
  const keys = terms.map((term) => projection.columnFor(resolveScalar(term, scope, context, 'repartition'), 'key'));
  return { plan: new Repartition({ method, count, keys }, projection.plan), columns };
}

/** A sort resolves a select beneath it as one with it, which would pass over the select's mark. */
function resolveMarkedSort(sort: SortRelation, context: Context): Resolved {
  const [input, tag] = [withoutGenerators(sort.input), markOf(sort.input)];
  if (tag === undefined) return resolveSort({ ...sort, input }, context);
  if (usesMark(sort.orders, tag)) return resolveSort({ ...sort, input: { kind: 'tagged', input, tag } }, context);
  return withTag(resolveSort({ ...sort, input }, context), tag);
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

/** Programs add columns in loops, so a chain is resolved without recursion. */
function resolveWithColumns(last: WithColumnsRelation, context: Context): Resolved {
  const steps: WithColumnsRelation['items'][] = [];
  let input: Relation = last;
  for (; input.kind === 'withColumns'; input = input.input) steps.push(input.items);
  return steps.reduceRight(
    (resolved, items) => context.limits.relation(() => addColumns(resolved, items, context)),
    resolveRelation(input, context),
  );
}

function addColumns(resolved: Resolved, items: WithColumnsRelation['items'], context: Context): Resolved {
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
