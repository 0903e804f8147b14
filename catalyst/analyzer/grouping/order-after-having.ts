/**
 * Once HAVING needs a value that is not selected, Spark hides the groups from ORDER BY, which is left with the select
 * list and the keys that are plain columns.
 */
import { defineError } from '../../../core/errors.ts';
import { canonicalKey } from '../../expressions/canonical.ts';
import { childrenOf, columnsIn, type Expression } from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import type { SortKey } from '../order-by.ts';
import { type Item, inlineItems } from '../select-items.ts';
import { isGroupingCall } from './grouping-sets.ts';

const describe = (p: { value: string }): string =>
  `After a HAVING that uses a value which is not selected, ORDER BY cannot compute ${p.value}. Add it to the select list.`;
const columnIsGone = defineError('UNRESOLVED_COLUMN.WITH_SUGGESTION', describe);
const aggregateInSort = defineError('UNSUPPORTED_EXPR_FOR_OPERATOR', describe);

export function checkOrderAfterHaving(
  having: Expression,
  orders: readonly SortKey[],
  items: readonly Item[],
  keys: readonly Expression[],
): void {
  if (orders.length === 0) return;
  const selected = new Set(items.map(({ expression, uses }) => canonicalKey(inlineItems(expression, uses))));
  const grouped = new Set(keys.map(canonicalKey));
  const unselectedIn = (part: Expression): Expression[] => {
    const key = canonicalKey(part);
    if (part.kind === 'literal' || selected.has(key)) return [];
    if (part.kind === 'aggregate') return isGroupingCall(part) ? [] : [part];
    return grouped.has(key) ? [part] : childrenOf(part).flatMap(unselectedIn);
  };
  if (unselectedIn(having).length === 0) return;

  const isVisible = (column: Expression): boolean => [selected, grouped].some((set) => set.has(canonicalKey(column)));
  for (const { key, term } of orders) {
    for (const part of unselectedIn(key)) {
      const [params, at] = [{ value: printExpression(part) }, { at: term.origin }];
      if (!columnsIn([part]).every(isVisible)) throw columnIsGone(params, at);
      if (part.kind === 'aggregate') throw aggregateInSort(params, at);
    }
  }
}
