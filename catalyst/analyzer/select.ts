/** SELECT with its GROUP BY, HAVING and ORDER BY, which resolve together because each can reach into the others. */

import { atOrigin } from '../../core/errors.ts';
import { sqlTypeName } from '../../core/types.ts';
import {
  type Attribute,
  columnsIn,
  type Expression,
  expressionKey,
  idsOf,
  replaceParts,
} from '../expressions/expression.ts';
import { isDeterministic } from '../expressions/properties.ts';
import { notOrderable } from '../functions/errors.ts';
import { isOrderable } from '../functions/signature.ts';
import { filtered, withColumns } from '../plans/build.ts';
import { Sort } from '../plans/nodes.ts';
import { withWindows } from '../plans/windowing.ts';
import type { SelectRelation, SortRelation } from '../syntax/relations.ts';
import type { OrderTerm, Term } from '../syntax/terms.ts';
import type { Context } from './context.ts';
import { misplacedAggregate, orderByPositionOutOfRange, unresolvedColumn } from './errors.ts';
import { atPosition, hasAggregate, meansAll, resolveGroupBy } from './group-by.ts';
import { distinctRows, Grouping } from './grouping.ts';
import { resolveRelation } from './relations.ts';
import { type NamedColumn, type Resolved, Scope, visibleColumns } from './scope.ts';
import { inlineItems, projectItems, resolveItems } from './select-items.ts';
import { liftOuterAggregates } from './subqueries.ts';
import { forbidAggregates, resolveCondition, resolveTerm } from './terms.ts';
import { forbidWindows, withNamedWindows } from './windows.ts';

interface SortKey extends OrderTerm {
  readonly key: Expression;
}

/** A position, and ORDER BY ALL, refer to `selected`. */
function resolveOrders(
  orders: readonly OrderTerm[],
  selected: readonly NamedColumn[],
  scope: Scope,
  context: Context,
): SortKey[] {
  const terms = orders.map(({ term }) => term);
  if (meansAll(terms, scope)) return selected.map(({ column }) => ({ ...orders[0], key: column }));
  return orders.map((order) => ({
    ...order,
    key: atPosition(order.term, selected, orderByPositionOutOfRange)?.column ?? resolveTerm(order.term, scope, context),
  }));
}

export function resolveSelect(select: SelectRelation, orders: readonly OrderTerm[], around: Context): Resolved {
  const input = resolveRelation(select.input, around);
  const context = withNamedWindows(select.windows, around);
  const inputScope = new Scope(input.columns, context.outer);
  const items = resolveItems(select.items, input, context);
  const selected = items.map(({ named }) => named);
  // GROUP BY and the arguments of aggregates look at the input first; HAVING and ORDER BY at the select list.
  const inputFirst = new Scope(input.columns, new Scope(selected, context.outer));
  const selectedFirst = new Scope(selected, inputScope, inputFirst);
  const groups = select.groupBy && resolveGroupBy(select.groupBy, items, inputFirst, context);
  const keys = groups?.keys;

  const keyIds = new Set(keys?.flatMap((key) => (key.kind === 'column' ? key.id : [])));
  const havingScope = new Scope(
    input.columns.filter(({ column }) => keyIds.has(column.id)),
    selectedFirst,
    inputFirst,
  );
  const having =
    select.having &&
    liftOuterAggregates(inlineItems(resolveCondition(select.having, havingScope, context), items), input.plan, context);
  if (having) atOrigin(select.having?.origin, () => forbidWindows(having));
  const sortKeys = resolveOrders(orders, selected, selectedFirst, context).map(({ key, ...order }) => ({
    ...order,
    key: replaceParts(key, (part) =>
      part.kind === 'aggregate' || part.kind === 'window' ? inlineItems(part, items) : undefined,
    ),
  }));

  const isGrouped =
    keys !== undefined || having !== undefined || items.some(({ expression }) => hasAggregate(expression));
  const grouping = isGrouped ? new Grouping(input.plan, keys ?? [], groups?.sets) : undefined;
  const overGroups = (expression: Expression, term: Term): Expression =>
    atOrigin(term.origin, () => grouping?.overGroups(expression) ?? expression);
  const grouped = items.map(({ expression, term }) => overGroups(expression, term));
  const conditions = having && select.having ? [overGroups(having, select.having)] : [];
  const placeholders = idsOf(selected.map(({ column }) => column));
  const groupedSortKeys = sortKeys.map(({ key, term }) =>
    key.kind === 'column' && placeholders.has(key.id) ? key : overGroups(key, term),
  );

  const windowed = withWindows(filtered(grouping?.plan ?? input.plan, conditions), [...grouped, ...groupedSortKeys]);
  const [values, sortValues] = [windowed.expressions.slice(0, items.length), windowed.expressions.slice(items.length)];
  const result = projectItems(windowed.plan, items, values);
  const { columns } = result;
  if (orders.length === 0) return select.distinct ? distinctRows(result) : result;

  const computed = new Map<string, Attribute>();
  items.forEach(({ named }, i) => {
    computed.set(expressionKey(named.column), columns[i].column);
    if (isDeterministic(values[i])) computed.set(expressionKey(values[i]), columns[i].column);
  });
  const overItems = sortKeys.map((order, i) => ({
    ...order,
    key: replaceParts(sortValues[i], (part) => computed.get(expressionKey(part))),
  }));
  return sorted(select.distinct ? distinctRows(result) : result, overItems, result);
}

export function resolveSort({ input, orders }: SortRelation, context: Context): Resolved {
  if (input.kind === 'select') return resolveSelect(input, orders, context);
  const resolved = resolveRelation(input, context);
  const scope = new Scope(resolved.columns, context.outer);
  const keys = resolveOrders(orders, visibleColumns(resolved), scope, context);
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

/** `below` is `input` before DISTINCT, which drops the columns that are not selected. */
function sorted(input: Resolved, orders: readonly SortKey[], below: Resolved): Resolved {
  for (const { key, term } of orders) {
    const at = term.origin;
    forbidAggregates(key, (aggregate) =>
      misplacedAggregate({ aggregate, clause: 'the ORDER BY of a query without groups' }, { at }),
    );
    if (!isOrderable(key.type)) throw notOrderable({ type: sqlTypeName(key.type) }, { at });
    const dropped = columnsIn([key]).find(({ id }) => below.plan.outputIds.has(id) && !input.plan.outputIds.has(id));
    if (dropped) throw unresolvedColumn({ name: dropped.name, nearest: input.columns[0].name }).at(at);
  }
  const { plan, columns } = withColumns(
    input.plan,
    orders.map(({ key }) => key),
  );
  const sortOrders = orders.map(({ descending, nullsFirst = !descending }, i) => ({
    expression: columns[i],
    descending,
    nullsFirst,
  }));
  return { plan: new Sort({ orders: sortOrders }, plan), columns: input.columns };
}
