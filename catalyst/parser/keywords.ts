/** No word is reserved. One that has a meaning is a name wherever the next token shows that it cannot have it. */
import type { Cursor } from './cursor.ts';

const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));

/** Words that go on with a query. */
export const CLAUSE_WORDS = words(
  'FROM WHERE HAVING WINDOW QUALIFY LIMIT OFFSET UNION INTERSECT EXCEPT MINUS ' +
    'JOIN INNER LEFT RIGHT FULL CROSS SEMI ANTI NATURAL ON USING LATERAL SELECT INSERT',
);

/** Words that go on with a query only before one of these tokens. */
const CLAUSE_STARTS = new Map([
  ...['GROUP', 'ORDER', 'SORT', 'CLUSTER', 'DISTRIBUTE'].map((word) => [word, words('BY')] as const),
  ...['PIVOT', 'TABLESAMPLE'].map((word) => [word, words('(')] as const),
  ['UNPIVOT', words('( INCLUDE EXCLUDE')],
  ['GROUPING', words('SETS')],
  ['WITH', words('ROLLUP CUBE')],
]);

/** Words that can come before the FROM that starts a query. */
const BEFORE_QUERIES = words('UNION INTERSECT EXCEPT MINUS');

/** Words that do not start an expression. */
const NOT_EXPRESSIONS = words('SELECT FROM WHERE HAVING UNION JOIN ON AND OR AS THEN ELSE WHEN');

const AFTER_OPERANDS = words(', ) . = < > <= >= <> != FROM AS IS');

/** Words that start a query. */
export const QUERY_WORDS = words('SELECT WITH VALUES FROM TABLE');

/** Whether a name comes next that is an alias, although no AS says so. */
export function atBareAlias(cursor: Cursor): boolean {
  const [{ key }, { key: next }] = [cursor.peek(), cursor.peek(1)];
  if (!cursor.atName() || key === 'FROM' || CLAUSE_STARTS.get(key)?.has(next)) return false;
  // The FOR of a PIVOT.
  if (key === 'FOR') return next === '(' ? false : !cursor.atName(1) || next === 'FROM';
  return !CLAUSE_WORDS.has(key) || next === ',' || next === ')' || (next === 'FROM' && !BEFORE_QUERIES.has(key));
}

/** Whether the name of a column or a function comes next. */
export function atOperandName(cursor: Cursor): boolean {
  if (!NOT_EXPRESSIONS.has(cursor.peek().key)) return cursor.atName();
  return AFTER_OPERANDS.has(cursor.peek(1).key) || cursor.at('AND', '(') || cursor.at('OR', '(');
}
