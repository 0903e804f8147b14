/** The string functions that have keywords between their parentheses. */
import { callTerm, type Term } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';
import { expression, valueExpression } from './expressions.ts';

const TRIMMERS: Readonly<Record<string, string>> = { BOTH: 'trim', LEADING: 'ltrim', TRAILING: 'rtrim' };

/** The arguments of a call that turned out to be written with commas. */
const withCommas = (cursor: Cursor, name: string, first: Term): Term =>
  callTerm(name, first, ...(cursor.accept(',') ? cursor.list(expression) : []));

export function trim(cursor: Cursor, name: string): Term {
  const isColumn = [')', ',', '.'].includes(cursor.peek(1).key);
  const side = isColumn ? undefined : cursor.acceptOneOf('BOTH', 'LEADING', 'TRAILING');
  const characters = cursor.at('FROM') ? [] : [expression(cursor)];
  if (!side && !cursor.at('FROM')) return withCommas(cursor, name, characters[0]);
  cursor.expect('FROM');
  return callTerm(TRIMMERS[side ?? 'BOTH'], ...characters, valueExpression(cursor));
}

export function position(cursor: Cursor, name: string): Term {
  const part = valueExpression(cursor);
  return cursor.accept('IN') ? callTerm(name, part, valueExpression(cursor)) : withCommas(cursor, name, part);
}

export function overlay(cursor: Cursor, name: string): Term {
  const text = expression(cursor);
  if (!cursor.accept('PLACING')) return withCommas(cursor, name, text);
  const replacement = valueExpression(cursor);
  cursor.expect('FROM');
  const start = valueExpression(cursor);
  return callTerm(name, text, replacement, start, ...(cursor.accept('FOR') ? [valueExpression(cursor)] : []));
}
