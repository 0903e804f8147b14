/** SELECT with its GROUP BY, HAVING and ORDER BY, which resolve together because each can reach into the others. */

import { atOrigin } from '../../core/errors.ts';
import { type Attribute, type Expression, expressionKey, idsOf, replaceParts } from '../expressions/expression.ts';
import { isDeterministic } from '../expressions/properties.ts';
import { filtered } from '../plans/build.ts';
import { mapColumns } from '../plans/rename.ts';
import { withWindows } from '../plans/windowing.ts';
import type { SelectRelation, SortRelation } from '../syntax/relations.ts';
import type { OrderTerm, Term } from '../syntax/terms.ts';
import { withAliasesApart } from './aliases.ts';
import type { Context } from './context.ts';
import { hasAggregate, resolveGroupBy } from './grouping/group-by.ts';
import { distinctRows, Grouping } from './grouping/grouping.ts';
import { checkOrderAfterHaving } from './grouping/order-after-having.ts';
import { windowKeyOf, withTimeWindow } from './grouping/time-windows.ts';
import { inEitherScope, resolveOrders, sorted } from './order-by.ts';
import { resolveRelation } from './relations.ts';
import { type Resolved, Scope, visibleColumns } from './scope.ts';
import { inlineItems, projectItems, resolveItems } from './select-items.ts';
import { forbidOuterKeys, liftOuterAggregates } from './terms/subqueries.ts';
import { resolveCondition, resolveTerm } from './terms/terms.ts';
import { forbidWindows, withNamedWindows } from './terms/windows.ts';

export function resolveSelect(written: SelectRelation, orders: readonly OrderTerm[], around: Context): Resolved {
  const select = withTimeWindow(written);
  const source = resolveRelation(select.input, around);
  const input = select.groupBy ? withAliasesApart(source, around) : source;
  const context = { ...withNamedWindows(select.windows, around), timeWindow: windowKeyOf(select) };
  const inputScope = new Scope(input.columns, context.outer);
  const items = resolveItems(select.items, input, context);
  const selected = items.map(({ named }) => named);
  // GROUP BY and the arguments of aggregates look at the input first; HAVING and ORDER BY at the select list.
  const inputFirst = new Scope(input.columns, new Scope(selected, context.outer));
  const selectedFirst = new Scope(selected, inputScope, inputFirst);
  const groups = select.groupBy && resolveGroupBy(select.groupBy, items, inputFirst, context);
  const keys = groups?.keys;
  if (keys) forbidOuterKeys(keys, input.plan);

  const keyIds = new Set(keys?.flatMap((key) => (key.kind === 'column' ? key.id : [])));
  const havingScope = new Scope(
    input.columns.filter(({ column }) => keyIds.has(column.id)),
    selectedFirst,
    inputFirst,
  );
  const resolveHaving = (term: Term): Expression => {
    const written = inEitherScope(havingScope, selectedFirst, (scope) => resolveCondition(term, scope, context));
    const condition = inlineItems(written, items);
    atOrigin(term.origin, () => forbidWindows(condition));
    return liftOuterAggregates(condition, input.plan, context);
  };
  const resolveSortKey = (term: Term): Expression =>
    inEitherScope(selectedFirst, inputFirst, (scope) => resolveTerm(term, scope, context));
  const having = select.having && resolveHaving(select.having);
  const sortKeys = resolveOrders(orders, selected, input.columns, resolveSortKey).map(({ key, ...order }) => ({
    ...order,
    key: replaceParts(key, (part) =>
      part.kind === 'aggregate' || part.kind === 'window' ? inlineItems(part, items) : undefined,
    ),
  }));

  const isGrouped =
    keys !== undefined || having !== undefined || items.some(({ expression }) => hasAggregate(expression));
  const grouping = isGrouped ? new Grouping(input, keys ?? [], groups?.sets) : undefined;
  const overGroups = (expression: Expression, term: Term, clause?: string): Expression =>
    atOrigin(term.origin, () => grouping?.overGroups(expression, clause) ?? expression);
  const grouped = items.map(({ expression, term }) => overGroups(expression, term));
  const conditions = having && select.having ? [overGroups(having, select.having, 'HAVING')] : [];
  const placeholders = idsOf(selected.map(({ column }) => column));
  const groupedSortKeys = sortKeys.map(({ key, term }) =>
    key.kind === 'column' && placeholders.has(key.id) ? key : overGroups(key, term, 'ORDER BY'),
  );

  if (having) checkOrderAfterHaving(having, sortKeys, items, keys ?? []);

  const windowed = withWindows(filtered(grouping?.plan ?? input.plan, conditions), [...grouped, ...groupedSortKeys]);
  const [values, sortValues] = [windowed.expressions.slice(0, items.length), windowed.expressions.slice(items.length)];
  const result = projectItems(windowed.plan, items, values);
  const { columns } = result;
  if (orders.length === 0) return select.distinct ? distinctRows(result) : result;

  const computed = new Map<string, Attribute>();
  items.forEach(({ named }, i) => {
    computed.set(expressionKey(named.column), columns[i].column);
    if (isDeterministic(values[i]) && values[i].kind !== 'literal')
      computed.set(expressionKey(values[i]), columns[i].column);
  });
  const computedFor = (part: Expression): Attribute | undefined => computed.get(expressionKey(part));
  const overItems = sortKeys.map((order, i) => ({
    ...order,
    key: mapColumns(replaceParts(sortValues[i], computedFor), (column) => computedFor(column) ?? column),
  }));
  return sorted(select.distinct ? distinctRows(result) : result, overItems, result);
}

export function resolveSort({ input, orders }: SortRelation, context: Context): Resolved {
  if (input.kind === 'select') return resolveSelect(input, orders, context);
  const resolved = resolveRelation(input, context);
  const scope = new Scope(resolved.columns, context.outer);
  const keys = resolveOrders(orders, visibleColumns(resolved), [], (term) => resolveTerm(term, scope, context));
  const { plan, expressions } = withWindows(
    resolved.plan,
    keys.map(({ key }) => key),
  );
  return sorted(
    { ...resolved, plan },
    keys.map((order, i) => ({ ...order, key: expressions[i] })),
    resolved,
  );
}
