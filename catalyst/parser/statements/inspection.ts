/** SHOW and DESCRIBE. */
import { unsupported } from '../../../core/errors.ts';
import type { Describe, Listing, Name, Show } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';
import { QUERY_WORDS } from '../keywords.ts';
import { query } from '../queries.ts';
import { partitionSpec, propertyKey } from './clauses.ts';
import { acceptDatabaseWord } from './databases.ts';

const LISTS: ReadonlyMap<string, Listing> = new Map([
  ['CATALOGS', 'catalogs'],
  ['DATABASES', 'databases'],
  ['SCHEMAS', 'databases'],
  ['NAMESPACES', 'databases'],
  ['TABLES', 'tables'],
  ['VIEWS', 'views'],
  ['FUNCTIONS', 'functions'],
]);

const container = (cursor: Cursor): Name => (cursor.acceptOneOf('FROM', 'IN') ? cursor.qualifiedName() : []);

export function show(cursor: Cursor): Show {
  const kind = 'show';
  if (cursor.accept('CURRENT')) {
    cursor.expectOneOf('NAMESPACE', 'DATABASE', 'SCHEMA');
    return { kind, what: 'currentDatabase', name: [] };
  }
  if (cursor.accept('COLUMNS')) {
    cursor.expectOneOf('FROM', 'IN');
    const table = cursor.qualifiedName();
    const database = container(cursor);
    return { kind, what: 'columns', name: table.length > 1 ? table : [...database, ...table] };
  }
  if (cursor.accept('FILES')) {
    cursor.expectOneOf('FROM', 'IN');
    return { kind, what: 'files', name: cursor.qualifiedName() };
  }
  if (cursor.accept('PARTITIONS'))
    return { kind, what: 'partitions', name: cursor.qualifiedName(), partition: partitionSpec(cursor) };
  if (cursor.accept('TBLPROPERTIES')) {
    const name = cursor.qualifiedName();
    return { kind, what: 'properties', name, pattern: cursor.at('(') ? cursor.parenthesized(propertyKey) : undefined };
  }
  const whose = cursor.acceptOneOf('ALL', 'SYSTEM', 'USER');
  const what = LISTS.get(cursor.peek().key);
  if (!what && cursor.atName())
    throw unsupported({ feature: `SHOW ${cursor.peek().key} ${cursor.peek(1).key}`.trim() });
  if (!what) throw cursor.unexpected('what to show, such as TABLES');
  cursor.next();
  const name = container(cursor);
  const hasPattern = cursor.accept('LIKE') || cursor.peek().kind === 'string';
  const pattern = what === 'functions' && cursor.atName() ? cursor.name() : hasPattern ? cursor.string() : undefined;
  if (what !== 'functions' || !whose || whose === 'ALL') return { kind, what, name, pattern };
  return { kind, what: whose === 'USER' ? 'userFunctions' : 'systemFunctions', name, pattern };
}

export function describe(cursor: Cursor): Describe {
  const kind = 'describe';
  const { key } = cursor.peek();
  if (cursor.accept('QUERY') || key === '(' || (QUERY_WORDS.has(key) && key !== 'TABLE'))
    return { kind, what: 'query', query: query(cursor) };
  const what = acceptDatabaseWord(cursor) ? 'database' : cursor.accept('FUNCTION') ? 'function' : 'table';
  if (what === 'table') cursor.accept('TABLE');
  const extended = cursor.acceptOneOf('EXTENDED', 'FORMATTED') !== undefined;
  const name = what === 'function' && !cursor.atName() ? [cursor.next().value] : cursor.qualifiedName();
  if (cursor.at('PARTITION', '(') || cursor.at('AS', 'JSON'))
    throw unsupported({ feature: 'DESCRIBE with PARTITION or AS JSON' });
  return what === 'table' && cursor.atName()
    ? { kind, what: 'column', name, column: cursor.name() }
    : { kind, what, name, extended };
}
