/** SELECT with its GROUP BY, HAVING and ORDER BY, which resolve together because each can reach into the others. */

import { atOrigin, type ErrorFactory } from '../../core/errors.ts';
import { sqlTypeName } from '../../core/types.ts';
import {
  type Attribute,
  columnsIn,
  type Expression,
  expressionKey,
  newColumn,
  replaceParts,
  somePart,
  substitute,
} from '../expressions/expression.ts';
import { isDeterministic } from '../expressions/properties.ts';
import { notOrderable } from '../functions/errors.ts';
import { isOrderable } from '../functions/signature.ts';
import { filtered, Projection, withColumns } from '../plans/build.ts';
import { Sort } from '../plans/nodes.ts';
import { outputName } from '../syntax/naming.ts';
import type { SelectRelation, SortRelation } from '../syntax/relations.ts';
import type { OrderTerm, Term } from '../syntax/terms.ts';
import type { Context } from './context.ts';
import {
  aggregateInGroupBy,
  groupByPositionOutOfRange,
  misplacedAggregate,
  orderByPositionOutOfRange,
  unresolvedColumn,
} from './errors.ts';
import { distinctRows, Grouping } from './grouping.ts';
import { spreadStructs } from './nested.ts';
import { resolveRelation } from './relations.ts';
import { type NamedColumn, type Resolved, Scope, unqualified, visibleColumns } from './scope.ts';
import { expandStar, findName, forbidAggregates, resolveCondition, resolveTerm } from './terms.ts';

/** An item of the select list. */
interface Item {
  /** Its column is a placeholder, which the other clauses use to refer to the item. */
  readonly named: NamedColumn;
  readonly expression: Expression;
  readonly term: Term;
}

const hasAggregate = (expression: Expression): boolean => somePart(expression, (part) => part.kind === 'aggregate');

/** `expression` with each placeholder replaced by its item's expression. */
const inlineItems = (expression: Expression, items: readonly Item[]): Expression =>
  substitute(expression, new Map(items.map((item) => [item.named.column.id, item.expression])));

function resolveItems(terms: readonly Term[], scope: Scope, context: Context): Item[] {
  return spreadStructs(terms, scope, context).flatMap((term): Item[] => {
    if (term.kind === 'star')
      return expandStar(term, scope).map((named) => ({ named, expression: named.column, term }));
    const expression = resolveTerm(term, scope, context);
    const name = outputName(term);
    if (expression.kind !== 'column') return [{ named: unqualified(newColumn(name, expression)), expression, term }];
    const named =
      term.kind === 'name' ? { ...findName(term, scope).named, name, hidden: false } : unqualified(expression, name);
    return [{ named, expression, term }];
  });
}

/** The item that `term` means if it is a plain integer, which counts from 1. */
function atPosition<T>(
  term: Term,
  items: readonly T[],
  outOfRange: ErrorFactory<{ position: number; count: number }>,
): T | undefined {
  if (term.kind !== 'literal' || term.type.kind !== 'int' || !term.origin) return undefined;
  const position = term.value as number;
  if (position < 1 || position > items.length) throw outOfRange({ position, count: items.length }, { at: term.origin });
  return items[position - 1];
}

function resolveKey(term: Term, items: readonly Item[], scope: Scope, context: Context): Expression {
  const key =
    atPosition(term, items, groupByPositionOutOfRange)?.expression ??
    inlineItems(resolveTerm(term, scope, context), items);
  forbidAggregates(key, (aggregate) => aggregateInGroupBy({ aggregate }, { at: term.origin }));
  return key;
}

export function resolveSelect(select: SelectRelation, orders: readonly OrderTerm[], context: Context): Resolved {
  const input = resolveRelation(select.input, context);
  const inputScope = new Scope(input.columns, context.outer);
  const items = resolveItems(select.items, inputScope, context);
  const selected = items.map(({ named }) => named);
  // GROUP BY and the arguments of aggregates look at the input first; HAVING and ORDER BY at the select list.
  const inputFirst = new Scope(input.columns, new Scope(selected, context.outer));
  const selectedFirst = new Scope(selected, inputScope, inputFirst);
  const keys = select.groupBy?.map((term) => resolveKey(term, items, inputFirst, context));

  const keyIds = new Set(keys?.flatMap((key) => (key.kind === 'column' ? key.id : [])));
  const havingScope = new Scope(
    input.columns.filter(({ column }) => keyIds.has(column.id)),
    selectedFirst,
    inputFirst,
  );
  const having = select.having && inlineItems(resolveCondition(select.having, havingScope, context), items);
  const sortKeys = orders.map(({ term }) => {
    const key =
      atPosition(term, selected, orderByPositionOutOfRange)?.column ?? resolveTerm(term, selectedFirst, context);
    return replaceParts(key, (part) => (part.kind === 'aggregate' ? inlineItems(part, items) : undefined));
  });

  const isGrouped =
    keys !== undefined || having !== undefined || items.some(({ expression }) => hasAggregate(expression));
  const grouping = isGrouped ? new Grouping(input.plan, keys ?? []) : undefined;
  const overGroups = (expression: Expression, term: Term): Expression =>
    atOrigin(term.origin, () => grouping?.overGroups(expression) ?? expression);
  const values = items.map(({ expression, term }) => overGroups(expression, term));
  const conditions = having && select.having ? [overGroups(having, select.having)] : [];
  const sortValues = sortKeys.map((key, i) => overGroups(key, orders[i].term));

  const projection = new Projection(filtered(grouping?.plan ?? input.plan, conditions));
  const columns = items.map(({ named }, i) => ({ ...named, column: projection.columnFor(values[i], named.name) }));
  const result: Resolved = { plan: projection.plan, columns };
  if (orders.length === 0) return select.distinct ? distinctRows(result) : result;

  const computed = new Map<string, Attribute>();
  items.forEach(({ named }, i) => {
    computed.set(expressionKey(named.column), columns[i].column);
    if (isDeterministic(values[i])) computed.set(expressionKey(values[i]), columns[i].column);
  });
  const overItems = sortValues.map((key) => replaceParts(key, (part) => computed.get(expressionKey(part))));
  return sorted(select.distinct ? distinctRows(result) : result, orders, overItems, input);
}

export function resolveSort({ input, orders }: SortRelation, context: Context): Resolved {
  if (input.kind === 'select') return resolveSelect(input, orders, context);
  const resolved = resolveRelation(input, context);
  const scope = new Scope(resolved.columns, context.outer);
  const keys = orders.map(
    ({ term }) =>
      atPosition(term, visibleColumns(resolved), orderByPositionOutOfRange)?.column ??
      resolveTerm(term, scope, context),
  );
  return sorted(resolved, orders, keys, resolved);
}

/** `below` is the input of the select list, whose columns DISTINCT may have dropped. */
function sorted(input: Resolved, orders: readonly OrderTerm[], keys: readonly Expression[], below: Resolved): Resolved {
  keys.forEach((key, i) => {
    const at = orders[i].term.origin;
    forbidAggregates(key, (aggregate) =>
      misplacedAggregate({ aggregate, clause: 'the ORDER BY of a query without groups' }, { at }),
    );
    if (!isOrderable(key.type)) throw notOrderable({ type: sqlTypeName(key.type) }, { at });
    const dropped = columnsIn([key]).find(({ id }) => below.plan.outputIds.has(id) && !input.plan.outputIds.has(id));
    if (dropped) throw unresolvedColumn({ name: dropped.name, nearest: input.columns[0].name }).at(at);
  });
  const { plan, columns } = withColumns(input.plan, keys);
  const sortOrders = orders.map(({ descending, nullsFirst = !descending }, i) => ({
    expression: columns[i],
    descending,
    nullsFirst,
  }));
  return { plan: new Sort({ orders: sortOrders }, plan), columns: input.columns };
}
