import { defineError } from '../../core/errors.ts';
import type { JoinRelation, Relation } from '../syntax/relations.ts';
import type { Term } from '../syntax/terms.ts';
import { rowsCall } from './arguments.ts';
import type { Cursor } from './cursor.ts';
import { expression, optionalAlias } from './expressions.ts';
import { rejectLeftOut } from './left-out.ts';
import { atParameter, parameter } from './parameters.ts';
import { atSubquery, query } from './queries.ts';
import { lateralView, reshaped, sampled } from './table-operators.ts';

const naturalCross = defineError('INCOMPATIBLE_JOIN_TYPES', () => 'A join cannot be both NATURAL and CROSS.');

/** As in Spark, a comma binds as tightly as JOIN, so an ON can use any table before it. */
export function fromClause(cursor: Cursor): Relation {
  let left = joins(cursor);
  while (cursor.accept(',')) {
    const lateral = cursor.accept('LATERAL');
    left = joins(cursor, { kind: 'join', type: 'inner', left, right: table(cursor), lateral });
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

/** The join of `left` that comes next, if one does. */
export function join(cursor: Cursor, left: Relation): Relation | undefined {
  const start = cursor.peek();
  const isNatural = cursor.accept('NATURAL');
  if (isNatural && cursor.at('CROSS')) throw naturalCross({}, { at: cursor.originFrom(start) });
  const type = joinType(cursor);
  if (!type && !isNatural) return undefined;
  cursor.expect('JOIN');
  const lateral = cursor.accept('LATERAL');
  const right = table(cursor);
  const on = !isNatural && cursor.accept('ON') ? expression(cursor) : undefined;
  const using = isNatural ? 'natural' : !on && cursor.accept('USING') ? cursor.nameList() : undefined;
  return { kind: 'join', type: type ?? 'inner', left, right, on, using, lateral, origin: cursor.originFrom(start) };
}

function firstTable(cursor: Cursor): Relation {
  if (cursor.at('LATERAL', '(') || (cursor.at('LATERAL') && cursor.peek(2).key === '(')) cursor.next();
  return table(cursor);
}

function joins(cursor: Cursor, first: Relation = firstTable(cursor)): Relation {
  for (let left = first; ; ) {
    const next = join(cursor, left) ?? reshaped(cursor, left);
    if (!next) return left;
    left = next;
  }
}

function table(cursor: Cursor): Relation {
  if (cursor.at('VALUES')) return inlineTable(cursor);
  const first = cursor.peek();
  const relation = unaliasedTable(cursor);
  rejectLeftOut(cursor, 'afterTable');
  return aliased(cursor, sampled(cursor, { ...relation, origin: relation.origin ?? cursor.originFrom(first) }));
}

function unaliasedTable(cursor: Cursor): Relation {
  if (atSubquery(cursor)) return { kind: 'alias', input: cursor.parenthesized(query) };
  if (cursor.at('(')) return cursor.parenthesized(joins);
  // Text in double quotes is most likely a name, quoted as other engines do.
  if (cursor.text[cursor.peek().start] === '"')
    throw cursor.unexpected('a table, with a name in `backticks` or a path in single quotes');
  if (cursor.peek().kind === 'string') return { kind: 'file', path: cursor.next().value };
  if (atParameter(cursor)) {
    const notATable = cursor.unexpected('a table, but this parameter is a value');
    const argument = parameter(cursor);
    if ('relation' in argument) return argument.relation;
    if (argument.table) return argument.table;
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

export function inlineTable(cursor: Cursor): Relation {
  const first = cursor.next();
  const cellsOf = (row: Term): readonly Term[] => (row.kind === 'call' && row.name === 'struct' ? row.args : [row]);
  const rows = cursor.list(expression).map(cellsOf);
  return aliased(cursor, { kind: 'values', rows, origin: cursor.originFrom(first) });
}
