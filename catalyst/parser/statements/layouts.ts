/** The clauses and statements that say how a table keeps its rows. */
import type { Layout, SortColumn } from '../../../core/connector/layout.ts';
import type { Statement } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';

const sortColumn = (cursor: Cursor): SortColumn => ({
  column: cursor.name(),
  descending: cursor.acceptOneOf('ASC', 'DESC') === 'DESC',
});

const sortedBy = (cursor: Cursor): SortColumn[] =>
  cursor.accept('SORTED', 'BY') ? cursor.parenthesized(() => cursor.list(sortColumn)) : [];

function bucketCount(cursor: Cursor): number {
  cursor.expect('INTO');
  const count = cursor.number();
  cursor.expect('BUCKETS');
  return count;
}

/** `CLUSTERED BY (…) [SORTED BY (…)] INTO n BUCKETS`, or `SORTED BY (…)` alone. */
export function layoutClause(cursor: Cursor): Omit<Layout, 'partitionedBy'> | undefined {
  if (!cursor.accept('CLUSTERED', 'BY')) return cursor.at('SORTED', 'BY') ? { sortedBy: sortedBy(cursor) } : undefined;
  const columns = cursor.nameList();
  return { sortedBy: sortedBy(cursor), buckets: { columns, count: bucketCount(cursor) } };
}

function projectionOfTable(cursor: Cursor): { projection: string; name: string[] } {
  const projection = cursor.name();
  cursor.expect('ON');
  return { projection, name: cursor.qualifiedName() };
}

export function createProjection(cursor: Cursor): Statement {
  const ifNotExists = cursor.accept('IF', 'NOT', 'EXISTS');
  const head = { kind: 'createProjection', ifNotExists, ...projectionOfTable(cursor) } as const;
  const columns = cursor.at('(') ? cursor.nameList() : undefined;
  const statement = { ...head, columns, sortedBy: cursor.accept('ORDER', 'BY') ? cursor.list(sortColumn) : [] };
  if (cursor.accept('UNSEGMENTED') || !cursor.accept('SEGMENTED', 'BY')) return statement;
  cursor.expect('HASH');
  return {
    ...statement,
    segmentedBy: cursor.nameList(),
    bucketCount: cursor.at('INTO') ? bucketCount(cursor) : undefined,
  };
}

export function dropProjection(cursor: Cursor): Statement {
  const ifExists = cursor.accept('IF', 'EXISTS');
  return { kind: 'dropProjection', ifExists, ...projectionOfTable(cursor) };
}

export function optimize(cursor: Cursor): Statement {
  cursor.accept('TABLE');
  return { kind: 'optimize', name: cursor.qualifiedName() };
}

export function vacuum(cursor: Cursor): Statement {
  if (!cursor.accept('RETAIN')) return { kind: 'vacuum' };
  const hours = cursor.number();
  cursor.expect('HOURS');
  return { kind: 'vacuum', hours };
}
