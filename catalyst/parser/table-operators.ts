/** The clauses that follow a table and change its rows: PIVOT, UNPIVOT, TABLESAMPLE and LATERAL VIEW. */
import { defineError, unsupported } from '../../core/errors.ts';
import { Double } from '../../core/types.ts';
import type { Relation, UnpivotRelation } from '../syntax/relations.ts';
import { callTerm, literalTerm, type NameTerm } from '../syntax/terms.ts';
import { rowsCall } from './arguments.ts';
import type { Cursor } from './cursor.ts';
import { expression, namedExpression, optionalAlias } from './expressions.ts';

const fractionOutOfRange = defineError(
  'INVALID_SQL_SYNTAX',
  (p: { fraction: number }) => `TABLESAMPLE takes from none to all of the rows, not ${p.fraction * 100} percent.`,
);

export function columnName(cursor: Cursor): NameTerm {
  const first = cursor.peek();
  return { kind: 'name', parts: cursor.qualifiedName(), origin: cursor.originFrom(first) };
}

const oneOrList = <T>(cursor: Cursor, item: (cursor: Cursor) => T): T[] =>
  cursor.at('(') ? cursor.parenthesized(() => cursor.list(item)) : [item(cursor)];

function pivot(cursor: Cursor, input: Relation): Relation {
  const aggregates = cursor.list(namedExpression);
  cursor.expect('FOR');
  const keys = oneOrList(cursor, columnName);
  cursor.expect('IN');
  return { kind: 'pivot', input, aggregates, keys, values: cursor.parenthesized(() => cursor.list(namedExpression)) };
}

function unpivot(cursor: Cursor, input: Relation, includesNulls: boolean): Relation {
  const valueNames = oneOrList(cursor, () => cursor.name());
  cursor.expect('FOR');
  const labelName = cursor.name();
  cursor.expect('IN');
  const item = (): UnpivotRelation['items'][number] => ({
    columns: oneOrList(cursor, columnName),
    label: optionalAlias(cursor),
  });
  const items = cursor.parenthesized(() => cursor.list(item));
  return { kind: 'unpivot', input, valueNames, labelName, items, includesNulls };
}

/** A PIVOT or an UNPIVOT, if one comes next. */
export function reshaped(cursor: Cursor, input: Relation): Relation | undefined {
  const first = cursor.peek();
  const key = cursor.acceptOneOf('PIVOT', 'UNPIVOT');
  if (!key) return undefined;
  const nulls = key === 'UNPIVOT' ? cursor.acceptOneOf('INCLUDE', 'EXCLUDE') : undefined;
  if (nulls) cursor.expect('NULLS');
  const relation = cursor.parenthesized(() =>
    key === 'PIVOT' ? pivot(cursor, input) : unpivot(cursor, input, nulls === 'INCLUDE'),
  );
  const placed = { ...relation, origin: cursor.originFrom(first) };
  const name = optionalAlias(cursor);
  return name === undefined ? placed : { kind: 'alias', input: placed, name };
}

/** `x PERCENT` or `BUCKET x OUT OF y`. */
function sampledFraction(cursor: Cursor): number {
  if (!cursor.accept('BUCKET')) {
    const percent = cursor.number();
    cursor.expect('PERCENT');
    return percent / 100;
  }
  const buckets = cursor.number();
  cursor.expect('OUT', 'OF');
  const fraction = buckets / cursor.number();
  if (cursor.at('ON')) throw unsupported({ feature: 'TABLESAMPLE (BUCKET … ON …)' });
  return fraction;
}

/** `input` with the TABLESAMPLE that comes next, if one does. */
export function sampled(cursor: Cursor, input: Relation): Relation {
  const first = cursor.peek();
  if (!cursor.at('TABLESAMPLE', '(')) return input;
  cursor.next();
  const countsRows = cursor.peek(cursor.afterParentheses(0) - 2).key === 'ROWS';
  const amount = cursor.parenthesized(() => {
    if (!countsRows) return sampledFraction(cursor);
    const count = expression(cursor);
    cursor.expect('ROWS');
    return count;
  });
  const seed = cursor.accept('REPEATABLE') ? [cursor.parenthesized(expression)] : [];
  if (typeof amount !== 'number') return { kind: 'limit', input, count: amount };
  if (!(amount >= 0 && amount <= 1)) throw fractionOutOfRange({ fraction: amount }, { at: cursor.originFrom(first) });
  return { kind: 'filter', input, condition: callTerm('<', callTerm('rand', ...seed), literalTerm(amount, Double)) };
}

export function lateralView(cursor: Cursor, input: Relation): Relation {
  const first = cursor.peek();
  const outer = cursor.accept('OUTER');
  const call = rowsCall(cursor, cursor.qualifiedName());
  const name = cursor.at('AS') ? undefined : optionalAlias(cursor);
  const column = optionalAlias(cursor);
  const columns = column === undefined ? undefined : [column];
  while (columns && cursor.accept(',')) columns.push(cursor.name());
  return { kind: 'generate', input, call, outer, name, columns, origin: cursor.originFrom(first) };
}
