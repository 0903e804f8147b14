import { ONE_ROW, type Relation, type SetRelation, type WithRelation } from '../syntax/relations.ts';
import { type Cursor, MAX_NESTING } from './cursor.ts';
import { expression, namedExpression } from './expressions.ts';
import { fromClause, inlineTable } from './from.ts';
import { groupByItems } from './group-by.ts';
import { withHints } from './hints.ts';
import { QUERY_WORDS } from './keywords.ts';
import { withOrder } from './order-by.ts';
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

export function query(cursor: Cursor): Relation {
  if (!cursor.accept('WITH')) return ordered(cursor, setOperation(cursor));
  const definitions = cursor.list(commonTable);
  return { kind: 'with', definitions, input: ordered(cursor, setOperation(cursor)) };
}

export function commonTable(cursor: Cursor): WithRelation['definitions'][number] {
  const first = cursor.peek();
  const name = cursor.name();
  const origin = cursor.originFrom(first);
  const columns = cursor.at('(') && !atSubquery(cursor) ? cursor.nameList() : undefined;
  cursor.accept('AS');
  return { kind: 'alias', name, columns, input: cursor.parenthesized(query), origin };
}

function ordered(cursor: Cursor, unordered: Relation): Relation {
  const input = withOrder(cursor, unordered);
  const count = cursor.accept('LIMIT') && !cursor.accept('ALL') ? expression(cursor) : undefined;
  const offset = cursor.accept('OFFSET') ? expression(cursor) : undefined;
  return count || offset ? { kind: 'limit', input, count, offset } : input;
}

const SET_OPERATORS = { UNION: 'union', EXCEPT: 'except', MINUS: 'except', INTERSECT: 'intersect' } as const;

/** INTERSECT binds tighter than the others. A run of one operator is one node. */
function setOperation(cursor: Cursor, tight = false): Relation {
  const operand = (): Relation => (tight ? queryPrimary(cursor) : setOperation(cursor, true));
  let result = operand();
  let run: (SetRelation & { inputs: Relation[] }) | undefined;
  for (;;) {
    const first = cursor.peek();
    const key = tight ? cursor.acceptOneOf('INTERSECT') : cursor.acceptOneOf('UNION', 'EXCEPT', 'MINUS');
    if (!key) return result;
    const [operator, all] = [SET_OPERATORS[key], cursor.acceptOneOf('ALL', 'DISTINCT') === 'ALL'];
    if (run?.operator !== operator || run.all !== all)
      run = { kind: 'set', operator, all, inputs: [result], origin: cursor.originFrom(first) };
    run.inputs.push(operand());
    result = run;
  }
}

function queryPrimary(cursor: Cursor): Relation {
  if (cursor.at('(')) return cursor.parenthesized(query);
  if (cursor.at('VALUES')) return inlineTable(cursor);
  if (cursor.accept('TABLE')) return { kind: 'table', name: cursor.qualifiedName() };
  if (!cursor.accept('FROM')) return select(cursor);
  const from = fromClause(cursor);
  return cursor.at('SELECT') ? select(cursor, from) : where(cursor, from);
}

const where = (cursor: Cursor, input: Relation): Relation =>
  cursor.accept('WHERE') ? { kind: 'filter', input, condition: expression(cursor) } : input;

export function select(cursor: Cursor, leadingFrom?: Relation): Relation {
  cursor.expect('SELECT');
  const { hints } = cursor.peek();
  const distinct = ![',', 'FROM'].includes(cursor.peek(1).key) && cursor.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT';
  const items = cursor.list(namedExpression);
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
