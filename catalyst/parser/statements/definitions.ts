/** CREATE and DROP. */

import { defineError, unsupported } from '../../../core/errors.ts';
import { foldName } from '../../../core/names.ts';
import { Int } from '../../../core/types.ts';
import { ONE_ROW, type Relation, type StoredColumn } from '../../syntax/relations.ts';
import type { CreateTable, CreateView, Properties, Statement, WhenExists } from '../../syntax/statements.ts';
import { literalTerm, type Term } from '../../syntax/terms.ts';
import type { Cursor } from '../cursor.ts';
import { expression } from '../expressions.ts';
import { QUERY_WORDS } from '../keywords.ts';
import { atSubquery, query } from '../queries.ts';
import { dataType } from '../types.ts';
import { comment, properties } from './clauses.ts';
import { acceptDatabaseWord, createDatabase, dropDatabase } from './databases.ts';
import { createProjection, dropProjection, layoutClause } from './layouts.ts';
import { createRoutine, dropRoutine } from './routines.ts';
import { dropVariable } from './variables.ts';

const notAllowed = defineError('INVALID_SQL_SYNTAX', (p: { detail: string }) => `${p.detail}.`);

export function columnDefinition(cursor: Cursor): StoredColumn {
  const name = cursor.name();
  const { key } = cursor.peek();
  const hasWidth = key === 'VARCHAR' || key === 'CHAR' || key === 'CHARACTER';
  const length = Number(cursor.peek(2).value);
  const width = hasWidth ? ({ kind: key === 'VARCHAR' ? 'varchar' : 'char', length } as const) : undefined;
  let column: StoredColumn = { name, type: dataType(cursor), nullable: true, width };
  for (;;) {
    if (cursor.accept('NOT', 'NULL')) column = { ...column, nullable: false };
    else if (cursor.at('COMMENT')) column = { ...column, comment: comment(cursor) };
    else if (cursor.accept('DEFAULT')) column = { ...column, default: defaultValue(cursor) };
    else if (cursor.acceptOneOf('GENERATED', 'PRIMARY', 'UNIQUE', 'CHECK', 'REFERENCES', 'CONSTRAINT'))
      throw unsupported({ feature: 'A generated column or a constraint other than NOT NULL' });
    else return column;
  }
}

export function defaultValue(cursor: Cursor): StoredColumn['default'] {
  const first = cursor.peek();
  return { ...expression(cursor), origin: cursor.originFrom(first) };
}

function whenExists(cursor: Cursor, replace: boolean): WhenExists {
  if (!cursor.accept('IF', 'NOT', 'EXISTS')) return replace ? 'replace' : 'fail';
  if (replace) throw notAllowed({ detail: 'OR REPLACE and IF NOT EXISTS cannot be used together' });
  return 'ignore';
}

/** Spark's liquid clustering changes no answer. */
function skipClustering(cursor: Cursor): boolean {
  if (!cursor.accept('CLUSTER', 'BY')) return false;
  cursor.parenthesized(() => cursor.list(() => cursor.qualifiedName()));
  return true;
}

function storageOptions(cursor: Cursor): Properties {
  const options = cursor.accept('LOCATION') ? new Map([['path', cursor.string()]]) : properties(cursor);
  if ([...options.keys()].some((key) => foldName(key) === 'path'))
    throw unsupported({ feature: 'A table with a LOCATION or a path' });
  return options;
}

function createTable(cursor: Cursor, replace: boolean): CreateTable {
  const head = { kind: 'createTable', whenExists: whenExists(cursor, replace), name: cursor.qualifiedName() } as const;
  const like = cursor.accept('LIKE') ? cursor.qualifiedName() : undefined;
  const hasColumns = !like && cursor.at('(') && !atSubquery(cursor);
  const columns = hasColumns ? cursor.parenthesized(() => cursor.list(columnDefinition)) : [];
  const partitionColumn = (): string => {
    if (cursor.peek(1).key === '(') throw unsupported({ feature: 'Partitioning by an expression' });
    if (cursor.peek(1).kind !== 'word') return cursor.name();
    return columns[columns.push(columnDefinition(cursor)) - 1].name;
  };
  let table: CreateTable = { ...head, like, columns, partitionedBy: [], sortedBy: [] };
  for (;;) {
    if (cursor.accept('USING') || cursor.accept('STORED', 'AS'))
      table = { ...table, format: cursor.qualifiedName().join('.') };
    else if (cursor.accept('PARTITIONED', 'BY'))
      table = { ...table, partitionedBy: cursor.parenthesized(() => cursor.list(partitionColumn)) };
    else if (cursor.at('COMMENT')) table = { ...table, comment: comment(cursor) };
    else if (cursor.accept('TBLPROPERTIES')) table = { ...table, properties: properties(cursor) };
    else if (cursor.accept('OPTIONS') || cursor.at('LOCATION')) storageOptions(cursor);
    else if (cursor.at('CLUSTERED', 'BY') || cursor.at('SORTED', 'BY')) table = { ...table, ...layoutClause(cursor) };
    else if (!skipClustering(cursor)) break;
  }
  if (!(cursor.accept('AS') || cursor.at('(') || QUERY_WORDS.has(cursor.peek().key))) return table;
  if (like || columns.length > 0)
    throw notAllowed({ detail: 'CREATE TABLE … AS takes its columns from the query, and cannot declare them' });
  return { ...table, query: query(cursor) };
}

export function viewQuery(cursor: Cursor): Pick<CreateView, 'query' | 'text'> {
  const first = cursor.peek();
  const body = query(cursor);
  const { text, start, end } = cursor.originFrom(first);
  return { query: body, text: text.slice(start, end) };
}

/** A view is analyzed for each query, so it follows its tables and cannot hold them to an earlier schema. */
function schemaMode(cursor: Cursor, lifetime: CreateView['lifetime']): void {
  if (lifetime !== 'permanent') throw notAllowed({ detail: 'A temporary view cannot be created WITH SCHEMA' });
  const mode = cursor.expectOneOf('EVOLUTION', 'TYPE', 'BINDING', 'COMPENSATION');
  if (mode !== 'EVOLUTION') throw unsupported({ feature: 'A view WITH SCHEMA other than EVOLUTION' });
}

/** `(a INT) USING parquet` names no files, and so has no rows. */
function emptyView(cursor: Cursor, lifetime: CreateView['lifetime']): Relation {
  const columns = cursor.parenthesized(() => cursor.list(columnDefinition));
  if (lifetime === 'permanent' || !cursor.accept('USING'))
    throw cursor.unexpected('no types, unless a temporary view has USING');
  cursor.qualifiedName();
  if (cursor.at('OPTIONS')) throw unsupported({ feature: 'CREATE VIEW … USING with OPTIONS' });
  const items = columns.map(({ name, type }): Term => ({ kind: 'alias', name, term: literalTerm(null, type) }));
  return { kind: 'limit', input: { kind: 'select', input: ONE_ROW, items }, count: literalTerm(0, Int) };
}

function createView(cursor: Cursor, replace: boolean, lifetime: CreateView['lifetime']): CreateView {
  const head = { kind: 'createView', whenExists: whenExists(cursor, replace), name: cursor.qualifiedName() } as const;
  if (head.whenExists === 'ignore' && lifetime !== 'permanent')
    throw notAllowed({ detail: 'A temporary view cannot be created with IF NOT EXISTS' });
  const hasTypes = cursor.at('(') && ![',', ')', 'COMMENT'].includes(cursor.peek(2).key);
  if (hasTypes) return { ...head, lifetime, query: emptyView(cursor, lifetime) };
  const columns = cursor.at('(')
    ? cursor.parenthesized(() => cursor.list(() => ({ name: cursor.name(), comment: comment(cursor) })))
    : undefined;
  if (cursor.at('USING')) throw unsupported({ feature: 'CREATE VIEW … USING' });
  const described = {
    comment: comment(cursor),
    properties: cursor.accept('TBLPROPERTIES') ? properties(cursor) : undefined,
  };
  if (cursor.accept('WITH', 'SCHEMA')) schemaMode(cursor, lifetime);
  cursor.expect('AS');
  return { ...head, lifetime, columns, ...described, ...viewQuery(cursor) };
}

function refuseOtherObjects(cursor: Cursor, verb: string): void {
  const what = cursor.acceptOneOf('PROCEDURE', 'INDEX', 'EXTERNAL', 'MATERIALIZED');
  if (what) throw unsupported({ feature: `${verb} ${what}` });
}

export function create(cursor: Cursor): Statement {
  const replace = cursor.accept('OR', 'REPLACE');
  if (!replace && acceptDatabaseWord(cursor)) return createDatabase(cursor);
  if (!replace && cursor.accept('PROJECTION')) return createProjection(cursor);
  if (cursor.accept('TABLE')) return createTable(cursor, replace);
  const isGlobal = cursor.accept('GLOBAL');
  const isTemporary = isGlobal ? cursor.expectOneOf('TEMPORARY', 'TEMP') : cursor.acceptOneOf('TEMPORARY', 'TEMP');
  if (!isGlobal && cursor.accept('FUNCTION')) {
    const onConflict = whenExists(cursor, replace);
    if (isTemporary && onConflict === 'ignore')
      throw notAllowed({ detail: 'A temporary function cannot be created with IF NOT EXISTS' });
    return createRoutine(cursor, onConflict, isTemporary !== undefined);
  }
  refuseOtherObjects(cursor, 'CREATE');
  cursor.expect('VIEW');
  return createView(cursor, replace, isGlobal ? 'global' : isTemporary ? 'temporary' : 'permanent');
}

export function drop(cursor: Cursor): Statement {
  if (acceptDatabaseWord(cursor)) return dropDatabase(cursor);
  if (cursor.accept('PROJECTION')) return dropProjection(cursor);
  const isTemporary = cursor.acceptOneOf('TEMPORARY', 'TEMP') !== undefined;
  if (cursor.accept('FUNCTION')) return dropRoutine(cursor, isTemporary);
  if (isTemporary && cursor.acceptOneOf('VARIABLE', 'VAR')) return dropVariable(cursor);
  refuseOtherObjects(cursor, 'DROP');
  const what = cursor.expectOneOf('TABLE', 'VIEW') === 'TABLE' ? 'table' : 'view';
  const statement = {
    kind: 'drop',
    what,
    ifExists: cursor.accept('IF', 'EXISTS'),
    name: cursor.qualifiedName(),
  } as const;
  cursor.accept('PURGE');
  return statement;
}
