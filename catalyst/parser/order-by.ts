import { defineError } from '../../core/errors.ts';
import type { Relation } from '../syntax/relations.ts';
import type { OrderTerm } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';
import { expression, orderTerm } from './expressions.ts';
import { windowClause } from './windows.ts';

const conflictingOrders = defineError(
  'UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES',
  () => 'A query takes only one of ORDER BY, CLUSTER BY, and DISTRIBUTE BY with SORT BY.',
);

/**
 * ORDER BY, or the clauses that promise an order only within each partition. Those sort all the rows, which keeps
 * their promise however the rows are then cut into partitions.
 */
function sortOrders(cursor: Cursor): OrderTerm[] {
  const ascending = (): OrderTerm => ({ term: expression(cursor), descending: false });
  if (cursor.accept('ORDER', 'BY')) return cursor.list(orderTerm);
  if (cursor.accept('CLUSTER', 'BY')) return cursor.list(ascending);
  const spread = cursor.accept('DISTRIBUTE', 'BY') ? cursor.list(ascending) : [];
  return [...(cursor.accept('SORT', 'BY') ? cursor.list(orderTerm) : []), ...spread];
}

/** `input` in the order that follows it, if one does. A WINDOW clause may come after that. */
export function withOrder(cursor: Cursor, input: Relation): Relation {
  const orders = sortOrders(cursor);
  if (orders.length === 0) return input;
  if (cursor.at('SORT', 'BY') || cursor.at('CLUSTER', 'BY')) throw conflictingOrders({});
  const takesWindows = input.kind === 'select' && !input.windows;
  return { kind: 'sort', orders, input: takesWindows ? { ...input, windows: windowClause(cursor) } : input };
}
