import { type CommonTable, ONE_ROW, type Relation, type SetRelation } from '../syntax/relations.ts';
import { type Cursor, MAX_NESTING } from './cursor.ts';
import { expression, namedExpression } from './expressions.ts';
import { fromClause, inlineTable } from './from.ts';
import { groupByItems } from './group-by.ts';
import { withHints } from './hints.ts';
import { QUERY_WORDS } from './keywords.ts';
import { rejectLeftOut } from './left-out.ts';
import { withOrder } from './order-by.ts';
import { pipeOperator } from './pipes.ts';
import { windowClause } from './windows.ts';

const QUERY_CONTINUATIONS = new Set([')', 'UNION', 'INTERSECT', 'EXCEPT', 'MINUS', 'ORDER', 'LIMIT', 'OFFSET', '|>']);

/** Whether a `(` comes next that holds a query, and not an expression or a join that starts with one. */
export function atSubquery(cursor: Cursor, ahead = 0): boolean {
  let position = ahead;
  // A longer run is refused whatever it holds, so there is no need to look through it.
  while (cursor.peek(position).key === '(' && position - ahead <= MAX_NESTING) position++;
  if (position === ahead || !QUERY_WORDS.has(cursor.peek(position).key)) return false;
  while (--position > ahead)
    if (!QUERY_CONTINUATIONS.has(cursor.peek(cursor.afterParentheses(position)).key)) return false;
  return true;
}

export const query = (cursor: Cursor): Relation => withClause(cursor)(pipeline(cursor));

/** Reads a WITH clause, if one comes next, and gives the way to put a query under it. */
export function withClause(cursor: Cursor): (input: Relation) => Relation {
  if (!cursor.accept('WITH')) return (input) => input;
  const recursive = cursor.atName(1) && !cursor.at('RECURSIVE', 'AS') && cursor.accept('RECURSIVE');
  const definitions = cursor.list(commonTable);
  return (input) => ({ kind: 'with', recursive, definitions, input });
}

function commonTable(cursor: Cursor): CommonTable {
  const first = cursor.peek();
  const name = cursor.name();
  const origin = cursor.originFrom(first);
  const columns = cursor.at('(') && !atSubquery(cursor) ? cursor.nameList() : undefined;
  const maxLevels = cursor.accept('MAX', 'RECURSION', 'LEVEL') ? cursor.number() : undefined;
  cursor.accept('AS');
  return { kind: 'alias', name, columns, maxLevels, input: cursor.parenthesized(query), origin };
}

function pipeline(cursor: Cursor): Relation {
  const finished = (input: Relation): Relation => limited(cursor, withOrder(cursor, input));
  let result = finished(setOperation(cursor));
  if (!cursor.at('|>')) return result;
  while (cursor.accept('|>')) result = pipeOperator(cursor, result);
  return finished(result);
}

export function limited(cursor: Cursor, input: Relation): Relation {
  const isAll = cursor.accept('LIMIT', 'ALL');
  const count = !isAll && cursor.accept('LIMIT') ? expression(cursor) : undefined;
  const offset = cursor.accept('OFFSET') ? expression(cursor) : undefined;
  return count || offset ? { kind: 'limit', input, count, offset } : input;
}

const SET_OPERATORS = { UNION: 'union', EXCEPT: 'except', MINUS: 'except', INTERSECT: 'intersect' } as const;

/** Reads one of the operators `keys`, if it comes next. */
export function setOperator(
  cursor: Cursor,
  ...keys: (keyof typeof SET_OPERATORS)[]
): Omit<SetRelation, 'inputs'> | undefined {
  const first = cursor.peek();
  const key = cursor.acceptOneOf(...keys);
  if (!key) return undefined;
  const all = cursor.acceptOneOf('ALL', 'DISTINCT') === 'ALL';
  return { kind: 'set', operator: SET_OPERATORS[key], all, origin: cursor.originFrom(first) };
}

/** INTERSECT binds tighter than the others. A run of one operator is one node. */
function setOperation(cursor: Cursor, tight = false): Relation {
  const operand = (): Relation => (tight ? queryPrimary(cursor) : setOperation(cursor, true));
  let result = operand();
  let run: (SetRelation & { inputs: Relation[] }) | undefined;
  for (;;) {
    const next = tight ? setOperator(cursor, 'INTERSECT') : setOperator(cursor, 'UNION', 'EXCEPT', 'MINUS');
    if (!next) return result;
    if (run?.operator !== next.operator || run.all !== next.all) run = { ...next, inputs: [result] };
    run.inputs.push(operand());
    result = run;
  }
}

export function queryPrimary(cursor: Cursor): Relation {
  if (cursor.at('(')) return cursor.parenthesized(query);
  if (cursor.at('VALUES')) return inlineTable(cursor);
  if (cursor.accept('TABLE')) return { kind: 'table', name: cursor.qualifiedName() };
  if (!cursor.accept('FROM')) return select(cursor);
  const from = fromClause(cursor);
  return cursor.at('SELECT') ? select(cursor, from) : where(cursor, from);
}

export const where = (cursor: Cursor, input: Relation): Relation =>
  cursor.accept('WHERE') ? { kind: 'filter', input, condition: expression(cursor) } : input;

export function select(cursor: Cursor, leadingFrom?: Relation): Relation {
  cursor.expect('SELECT');
  const { hints } = cursor.peek();
  const distinct = ![',', 'FROM'].includes(cursor.peek(1).key) && cursor.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT';
  const items = cursor.list(namedExpression);
  rejectLeftOut(cursor, 'afterSelectList');
  const input = where(cursor, leadingFrom ?? (cursor.accept('FROM') ? fromClause(cursor) : ONE_ROW));
  const groupBy = cursor.accept('GROUP', 'BY') ? groupByItems(cursor) : undefined;
  const having = cursor.accept('HAVING') ? expression(cursor) : undefined;
  return {
    kind: 'select',
    input: withHints(input, hints),
    items,
    groupBy,
    having,
    distinct,
    windows: windowClause(cursor),
  };
}
