import { unsupported } from '../../../core/errors.ts';
import type { Insert, Statement } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';
import { fromClause } from '../from.ts';
import { atSubquery, query, select, withClause } from '../queries.ts';
import { partitionSpec } from './clauses.ts';

/** Whether an INSERT comes next, perhaps after common tables or a FROM clause. */
export function atInsert(cursor: Cursor): boolean {
  if (!cursor.at('WITH') && !cursor.at('FROM')) return cursor.at('INSERT');
  for (let ahead = 1; cursor.peek(ahead).kind !== 'end'; ahead = cursor.afterParentheses(ahead)) {
    const { key } = cursor.peek(ahead);
    if (key === ';' || key === 'SELECT') return false;
    if (key === 'INSERT' && ['INTO', 'OVERWRITE'].includes(cursor.peek(ahead + 1).key)) return true;
  }
  return false;
}

function target(cursor: Cursor): Omit<Insert, 'query'> {
  cursor.expect('INSERT');
  const overwrite = cursor.expectOneOf('INTO', 'OVERWRITE') === 'OVERWRITE';
  if (overwrite && (cursor.at('DIRECTORY') || cursor.at('LOCAL', 'DIRECTORY')))
    throw unsupported({ feature: 'INSERT OVERWRITE DIRECTORY' });
  cursor.accept('TABLE');
  const name = cursor.qualifiedName();
  const partition = partitionSpec(cursor);
  const listed = cursor.at('(') && !atSubquery(cursor) ? cursor.nameList() : undefined;
  return { name, overwrite, partition, columns: listed ?? (cursor.accept('BY', 'NAME') ? 'byName' : undefined) };
}

/** After a FROM clause, several INSERTs may each select from it. */
export function insert(cursor: Cursor): Statement {
  const within = withClause(cursor);
  const from = cursor.accept('FROM') ? fromClause(cursor) : undefined;
  const inserts: Insert[] = [];
  do inserts.push({ ...target(cursor), query: within(from ? select(cursor, from) : query(cursor)) });
  while (from && cursor.at('INSERT'));
  return { kind: 'insert', inserts };
}

export function truncate(cursor: Cursor): Statement {
  cursor.expect('TABLE');
  return { kind: 'truncate', name: cursor.qualifiedName(), partition: partitionSpec(cursor) };
}
