import { QuernError } from '../../core/errors.ts';
import { sqlTypeName } from '../../core/types.ts';
import { columnsIn, type Expression } from '../expressions/expression.ts';
import { notOrderable } from '../functions/errors.ts';
import { isOrderable } from '../functions/signature.ts';
import { withColumns } from '../plans/build.ts';
import { Sort } from '../plans/nodes.ts';
import type { OrderTerm, Term } from '../syntax/terms.ts';
import { misplacedAggregate, orderByPositionOutOfRange, unresolvedColumn } from './errors.ts';
import { atPosition, meansAll } from './grouping/group-by.ts';
import type { NamedColumn, Resolved, Scope } from './scope.ts';
import { forbidAggregates } from './terms/terms.ts';

export interface SortKey extends OrderTerm {
  readonly key: Expression;
}

const WRONG_COLUMN = new Set(['AMBIGUOUS_REFERENCE', 'FIELD_NOT_FOUND', 'INVALID_EXTRACT_BASE_FIELD_TYPE']);

/** An alias and a column can share a name. Where the one in `preferred` is ambiguous or lacks a field, the other is meant. */
export function inEitherScope(preferred: Scope, other: Scope, resolve: (scope: Scope) => Expression): Expression {
  try {
    return resolve(preferred);
  } catch (error) {
    if (error instanceof QuernError && WRONG_COLUMN.has(error.code)) return resolve(other);
    throw error;
  }
}

/** A position, and ORDER BY ALL, refer to `selected`. `below` are the columns that they were selected from. */
export function resolveOrders(
  orders: readonly OrderTerm[],
  selected: readonly NamedColumn[],
  below: readonly NamedColumn[],
  resolve: (term: Term) => Expression,
): SortKey[] {
  const terms = orders.map(({ term }) => term);
  if (meansAll(terms, [...selected, ...below])) return selected.map(({ column }) => ({ ...orders[0], key: column }));
  return orders.map((order) => ({
    ...order,
    key: atPosition(order.term, selected, orderByPositionOutOfRange)?.column ?? resolve(order.term),
  }));
}

/** `below` is `input` before DISTINCT, which drops the columns that are not selected. */
export function sorted(input: Resolved, orders: readonly SortKey[], below: Resolved): Resolved {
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
