import { unresolvedColumn, unresolvedRoutine } from '../../catalyst/analyzer/errors.ts';
import { findFunction, publicFunctionNames } from '../../catalyst/functions/registry.ts';
import type { Relation, StoredColumn } from '../../catalyst/syntax/relations.ts';
import type { Describe } from '../../catalyst/syntax/statements.ts';
import type { Layout } from '../../core/connector/layout.ts';
import { CATALOG_NAME, closestName, foldName, quoteName, sameName } from '../../core/names.ts';
import { typeName } from '../../core/types.ts';
import type { ActionOptions } from '../engine/engine.ts';
import type { Session } from '../query.ts';
import { bind, isTemporary } from '../tables/catalog.ts';
import type { Entry } from '../tables/entries.ts';
import { describeSortColumn } from '../tables/layouts.ts';
import { describeProjection } from './projections.ts';
import { resultOf } from './results.ts';
import { columnsOf } from './tables.ts';

type Line = (string | null)[];

const COLUMN_HEADS = ['col_name', 'data_type', 'comment'];
const INFO_HEADS = ['info_name', 'info_value'];
const BLANK: Line = ['', '', ''];

const declaredType = ({ type, width }: StoredColumn): string =>
  width ? `${width.kind}(${width.length})` : typeName(type);

const columnLine = (column: StoredColumn): Line => [column.name, declaredType(column), column.comment ?? null];

const section = (title: string, lines: readonly Line[]): Line[] =>
  lines.length > 0 ? [BLANK, [title, '', ''], ...lines] : [];

function defaultLines(column: StoredColumn): Line[] {
  const origin = column.default?.origin;
  return origin ? [[column.name, declaredType(column), origin.text.slice(origin.start, origin.end)]] : [];
}

function partitionLines(entry: Entry): Line[] {
  if (entry.kind === 'view' || entry.details.partitionedBy.length === 0) return [];
  const { columns, partitionedBy } = entry.details;
  const lines = columns.slice(-partitionedBy.length).map(columnLine);
  return [['# Partition Information', '', ''], ['# col_name', 'data_type', 'comment'], ...lines];
}

function layoutFacts({ buckets, sortedBy }: Layout): Record<string, string | undefined> {
  const order = sortedBy.map(describeSortColumn);
  return {
    'Num Buckets': buckets && String(buckets.count),
    'Bucket Columns': buckets && `[${buckets.columns.map(quoteName).join(', ')}]`,
    'Sort Columns': buckets || order.length > 0 ? `[${order.join(', ')}]` : undefined,
  };
}

function projectionLines(entry: Entry): Line[] {
  if (entry.kind === 'view') return [];
  return entry.state.projections.map(({ definition }) => [definition.name, describeProjection(definition), '']);
}

function detailLines(entry: Entry): Line[] {
  const { path, details } = entry;
  const facts = {
    Catalog: CATALOG_NAME,
    Database: path[0],
    Table: path[1],
    ...(entry.kind === 'view'
      ? { Type: 'VIEW', 'View Text': entry.details.text }
      : { Type: 'MANAGED', Provider: entry.details.format, ...layoutFacts(entry.details) }),
    Comment: details.comment,
    'Table Properties': details.properties && `[${[...details.properties].map((pair) => pair.join('=')).join(', ')}]`,
  };
  return Object.entries(facts).flatMap(([fact, value]) => (value === undefined ? [] : [[fact, value, '']]));
}

function describeFunction(name: string): Relation {
  const definition = findFunction(foldName(name));
  if (!definition?.doc) throw unresolvedRoutine({ name, nearest: closestName(name, publicFunctionNames()) });
  const { args, rest } = definition.signature;
  const parameters = [...args.map((arg) => arg.name), ...(rest ? [`${rest.name}...`] : [])];
  return resultOf(
    ['function_desc'],
    [[`Function: ${name}`], [`Usage: ${name}(${parameters.join(', ')}) - ${definition.doc}`]],
  );
}

export async function describe(statement: Describe, session: Session, options: ActionOptions): Promise<Relation> {
  const { engine, catalog } = session;
  switch (statement.what) {
    case 'query':
      return resultOf(COLUMN_HEADS, (await engine.schemaOf(bind(statement.query, catalog), options)).map(columnLine));
    case 'function':
      return describeFunction(statement.name.join('.'));
    case 'database': {
      const name = catalog.existingDatabase(statement.name);
      const { comment = '', properties = [] } = catalog.databases.get(name) ?? {};
      const pairs = [...properties].map((pair) => `(${pair})`).join(', ');
      const lines = [
        ['Catalog Name', CATALOG_NAME],
        ['Namespace Name', name],
        ['Comment', comment],
      ];
      return resultOf(INFO_HEADS, statement.extended ? [...lines, ['Properties', pairs && `(${pairs})`]] : lines);
    }
    case 'column': {
      const columns = await columnsOf(catalog.get(statement.name), session, options);
      const column = columns.find(({ name }) => sameName(name, statement.column));
      const names = columns.map(({ name }) => name);
      if (!column) throw unresolvedColumn({ name: statement.column, nearest: closestName(statement.column, names) });
      return resultOf(
        INFO_HEADS,
        columnLine(column).map((value, i) => [COLUMN_HEADS[i], value ?? 'NULL']),
      );
    }
    case 'table': {
      const entry = catalog.get(statement.name);
      const columns = await columnsOf(entry, session, options);
      return resultOf(COLUMN_HEADS, [
        ...columns.map(columnLine),
        ...partitionLines(entry),
        ...section('# Detailed Table Information', statement.extended && !isTemporary(entry) ? detailLines(entry) : []),
        ...section('# Projections', projectionLines(entry)),
        ...section('# Column Default Values', columns.flatMap(defaultLines)),
      ]);
    }
  }
}
