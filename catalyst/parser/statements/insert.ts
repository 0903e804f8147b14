import { unsupported } from '../../../core/errors.ts';
import type { Insert } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';
import { atSubquery, commonTable, query } from '../queries.ts';
import { partitionSpec } from './clauses.ts';

/** Whether an INSERT comes next, perhaps after common tables. */
export function atInsert(cursor: Cursor): boolean {
  if (!cursor.at('WITH')) return cursor.at('INSERT');
  for (let ahead = 1; cursor.peek(ahead).kind !== 'end' && cursor.peek(ahead).key !== ';'; ) {
    const isGroup = cursor.peek(ahead).key === '(';
    ahead = cursor.afterParentheses(ahead);
    const { key } = cursor.peek(ahead);
    if (isGroup && ![',', '(', 'AS', 'MAX'].includes(key)) return key === 'INSERT';
  }
  return false;
}

export function insert(cursor: Cursor): Insert {
  const definitions = cursor.accept('WITH') ? cursor.list(commonTable) : undefined;
  cursor.expect('INSERT');
  const overwrite = cursor.expectOneOf('INTO', 'OVERWRITE') === 'OVERWRITE';
  if (overwrite && cursor.acceptOneOf('DIRECTORY', 'LOCAL'))
    throw unsupported({ feature: 'INSERT OVERWRITE DIRECTORY' });
  cursor.accept('TABLE');
  const name = cursor.qualifiedName();
  const partition = partitionSpec(cursor);
  const listed = cursor.at('(') && !atSubquery(cursor) ? cursor.nameList() : undefined;
  const columns = listed ?? (cursor.accept('BY', 'NAME') ? 'byName' : undefined);
  const input = query(cursor);
  return {
    kind: 'insert',
    name,
    overwrite,
    partition,
    columns,
    query: definitions ? { kind: 'with', definitions, input } : input,
  };
}
