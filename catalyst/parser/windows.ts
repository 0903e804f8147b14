import type { CallTerm } from '../syntax/terms.ts';
import type { FrameEdge, FrameSpec, NamedWindow, WindowReference, WindowSpec } from '../syntax/windows.ts';
import type { Cursor } from './cursor.ts';
import { expression, orderTerm } from './expressions.ts';
import { CLAUSE_WORDS } from './keywords.ts';

/** `call` with the IGNORE NULLS and OVER that follow it, if any do. */
export function windowed(cursor: Cursor, call: CallTerm): CallTerm {
  const treatment = cursor.peek(1).key === 'NULLS' ? cursor.acceptOneOf('IGNORE', 'RESPECT') : undefined;
  if (treatment) cursor.expect('NULLS');
  const treated = treatment ? { ...call, ignoreNulls: treatment === 'IGNORE' } : call;
  const hasWindow = cursor.peek(1).key === '(' || (cursor.atName(1) && !CLAUSE_WORDS.has(cursor.peek(1).key));
  return hasWindow && cursor.accept('OVER') ? { ...treated, over: windowReference(cursor) } : treated;
}

export function windowClause(cursor: Cursor): NamedWindow[] | undefined {
  if (!cursor.accept('WINDOW')) return undefined;
  return cursor.list(() => {
    const first = cursor.peek();
    const name = cursor.name();
    const origin = cursor.originFrom(first);
    cursor.expect('AS');
    return { name, origin, window: windowReference(cursor) };
  });
}

function windowReference(cursor: Cursor): WindowReference {
  if (!cursor.at('(')) return cursor.name();
  return cursor.parenthesized(() =>
    cursor.atName() && cursor.peek(1).key === ')' ? cursor.name() : windowSpec(cursor),
  );
}

function windowSpec(cursor: Cursor): WindowSpec {
  const clause = (...words: string[]): boolean => words.some((word) => cursor.accept(word, 'BY'));
  if (clause('CLUSTER')) return { partitionBy: cursor.list(expression), orders: [], frame: frame(cursor) };
  const partitionBy = clause('PARTITION', 'DISTRIBUTE') ? cursor.list(expression) : [];
  const orders = clause('ORDER', 'SORT') ? cursor.list(orderTerm) : [];
  return { partitionBy, orders, frame: frame(cursor) };
}

function frame(cursor: Cursor): FrameSpec | undefined {
  const key = cursor.acceptOneOf('ROWS', 'RANGE');
  if (!key) return undefined;
  const unit = key === 'ROWS' ? 'rows' : 'range';
  if (!cursor.accept('BETWEEN')) return { unit, start: edge(cursor), end: { side: 'current' } };
  const start = edge(cursor);
  cursor.expect('AND');
  return { unit, start, end: edge(cursor) };
}

function edge(cursor: Cursor): FrameEdge {
  if (cursor.accept('CURRENT', 'ROW')) return { side: 'current' };
  const distance = cursor.accept('UNBOUNDED') ? undefined : expression(cursor);
  return { side: cursor.expectOneOf('PRECEDING', 'FOLLOWING') === 'PRECEDING' ? 'preceding' : 'following', distance };
}
