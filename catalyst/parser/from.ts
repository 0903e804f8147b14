import type { JoinRelation, Relation } from '../syntax/relations.ts';
import type { Term } from '../syntax/terms.ts';
import { rowsCall } from './arguments.ts';
import type { Cursor } from './cursor.ts';
import { expression, optionalAlias } from './expressions.ts';
import { atParameter, parameter } from './parameters.ts';
import { atSubquery, query } from './queries.ts';

/** A comma binds looser than JOIN. */
export function fromClause(cursor: Cursor): Relation {
  let left = joins(cursor);
  while (cursor.accept(',')) {
    const lateral = cursor.accept('LATERAL');
    left = lateral
      ? joins(cursor, { kind: 'join', type: 'inner', left, right: table(cursor), lateral })
      : { kind: 'join', type: 'inner', left, right: joins(cursor) };
  }
  while (cursor.accept('LATERAL', 'VIEW')) left = lateralView(cursor, left);
  return left;
}

function joinType(cursor: Cursor): JoinRelation['type'] | undefined {
  if (cursor.acceptOneOf('INNER', 'CROSS') || cursor.at('JOIN')) return 'inner';
  const side = cursor.acceptOneOf('LEFT', 'RIGHT', 'FULL');
  const filtering = side === 'RIGHT' || side === 'FULL' ? undefined : cursor.acceptOneOf('SEMI', 'ANTI');
  if (side && !filtering) cursor.accept('OUTER');
  return (filtering ?? side)?.toLowerCase() as JoinRelation['type'] | undefined;
}

function joins(cursor: Cursor, first: Relation = table(cursor)): Relation {
  let left = first;
  for (;;) {
    const start = cursor.peek();
    const isNatural = cursor.accept('NATURAL');
    const type = joinType(cursor);
    if (!type && !isNatural) return left;
    cursor.expect('JOIN');
    const lateral = cursor.accept('LATERAL');
    const right = table(cursor);
    const on = !isNatural && cursor.accept('ON') ? expression(cursor) : undefined;
    const using = isNatural ? 'natural' : !on && cursor.accept('USING') ? cursor.nameList() : undefined;
    left = { kind: 'join', type: type ?? 'inner', left, right, on, using, lateral, origin: cursor.originFrom(start) };
  }
}

function table(cursor: Cursor): Relation {
  if (cursor.at('VALUES')) return inlineTable(cursor);
  const first = cursor.peek();
  const relation = unaliasedTable(cursor);
  return aliased(cursor, { ...relation, origin: relation.origin ?? cursor.originFrom(first) });
}

function unaliasedTable(cursor: Cursor): Relation {
  if (atSubquery(cursor)) return { kind: 'alias', input: cursor.parenthesized(query) };
  if (cursor.at('(')) return cursor.parenthesized(joins);
  if (cursor.peek().kind === 'string') return { kind: 'file', path: cursor.next().value };
  if (atParameter(cursor)) {
    const notATable = cursor.unexpected('a table, but this parameter is a value');
    const argument = parameter(cursor);
    if ('relation' in argument) return argument.relation;
    throw notATable;
  }
  if (!cursor.atName()) throw cursor.unexpected('a table');
  const name = cursor.qualifiedName();
  return cursor.at('(') ? { kind: 'function', call: rowsCall(cursor, name) } : { kind: 'table', name };
}

function aliased(cursor: Cursor, input: Relation): Relation {
  const first = cursor.peek();
  const name = optionalAlias(cursor);
  if (name === undefined) return input;
  const columns = cursor.at('(') ? cursor.nameList() : undefined;
  if (input.kind === 'function' && input.name === undefined) return { ...input, name, columns };
  return { kind: 'alias', input, name, columns, origin: cursor.originFrom(first) };
}

function lateralView(cursor: Cursor, input: Relation): Relation {
  const first = cursor.peek();
  const outer = cursor.accept('OUTER');
  const call = rowsCall(cursor, cursor.qualifiedName());
  const name = cursor.at('AS') ? undefined : optionalAlias(cursor);
  const column = optionalAlias(cursor);
  const columns = column === undefined ? undefined : [column];
  while (columns && cursor.accept(',')) columns.push(cursor.name());
  return { kind: 'generate', input, call, outer, name, columns, origin: cursor.originFrom(first) };
}

export function inlineTable(cursor: Cursor): Relation {
  const first = cursor.next();
  const cellsOf = (row: Term): readonly Term[] => (row.kind === 'call' && row.name === 'struct' ? row.args : [row]);
  const rows = cursor.list(expression).map(cellsOf);
  return aliased(cursor, { kind: 'values', rows, origin: cursor.originFrom(first) });
}
