import { checkSetCount, cube, type GroupingSets, rollup } from '../syntax/grouping-sets.ts';
import type { Term } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import { atSubquery } from './queries.ts';

/** What follows GROUP BY. */
export function groupByItems(cursor: Cursor): (Term | GroupingSets)[] {
  const items = cursor.list(() => groupingSets(cursor) ?? expression(cursor));
  if (!items.every((item) => item.kind !== 'groupingSets')) return items;
  if (cursor.accept('WITH', 'ROLLUP')) return [rollup(items.map((item) => [item]))];
  if (cursor.accept('WITH', 'CUBE')) return [cube(items.map((item) => [item]))];
  return cursor.accept('GROUPING', 'SETS') ? [{ kind: 'groupingSets', keys: items, sets: setList(cursor) }] : items;
}

function groupingSets(cursor: Cursor): GroupingSets | undefined {
  if (cursor.accept('GROUPING', 'SETS')) {
    const sets = setList(cursor);
    return { kind: 'groupingSets', keys: sets.flat(), sets };
  }
  const key = cursor.peek(1).key === '(' ? cursor.acceptOneOf('ROLLUP', 'CUBE') : undefined;
  if (!key) return undefined;
  const unit = (): Term[] => {
    if (cursor.at('(', ')')) throw cursor.unexpected(`an expression, since ${key} takes no empty set`);
    return oneSet(cursor);
  };
  return (key === 'ROLLUP' ? rollup : cube)(cursor.parenthesized(() => cursor.list(unit)));
}

function setList(cursor: Cursor): (readonly Term[])[] {
  const sets = cursor.parenthesized(() => cursor.list(() => groupingSets(cursor)?.sets ?? [oneSet(cursor)])).flat();
  checkSetCount(sets.length);
  return sets;
}

/** `(a, b)`, `()`, or an expression, which may itself start with a parenthesis. */
function oneSet(cursor: Cursor): Term[] {
  const isList =
    cursor.at('(') && !atSubquery(cursor) && [',', ')'].includes(cursor.peek(cursor.afterParentheses(0)).key);
  return isList ? cursor.parenthesized(() => (cursor.at(')') ? [] : cursor.list(expression))) : [expression(cursor)];
}
