import type { Statement } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';
import { QUERY_WORDS } from '../keywords.ts';
import { query } from '../queries.ts';
import { properties } from './clauses.ts';
import { layoutClause } from './layouts.ts';

export function cache(cursor: Cursor): Statement {
  const lazy = cursor.accept('LAZY');
  cursor.expect('TABLE');
  const name = cursor.qualifiedName();
  if (cursor.accept('OPTIONS')) properties(cursor);
  const clause = layoutClause(cursor);
  const layout = clause && { ...clause, partitionedBy: [] };
  const hasQuery = cursor.accept('AS') || QUERY_WORDS.has(cursor.peek().key);
  return { kind: 'cache', name, lazy, layout, query: hasQuery ? query(cursor) : undefined };
}

export function uncache(cursor: Cursor): Statement {
  cursor.expect('TABLE');
  const ifExists = cursor.accept('IF', 'EXISTS');
  return { kind: 'uncache', ifExists, name: cursor.qualifiedName() };
}

export function clearCache(cursor: Cursor): Statement {
  cursor.expect('CACHE');
  return { kind: 'clearCache' };
}

export function refresh(cursor: Cursor): Statement {
  cursor.accept('TABLE');
  return { kind: 'refresh', name: cursor.qualifiedName() };
}
