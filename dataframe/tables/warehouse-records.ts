/** Tables, views and functions as a manifest has them. Queries and defaults are kept as SQL text. */
import { parseExpression, parseStatement } from '../../catalyst/parser/parse.ts';
import type { StoredColumn } from '../../catalyst/syntax/relations.ts';
import type { Routine } from '../../catalyst/syntax/routines.ts';
import type { Described, Name, Statement } from '../../catalyst/syntax/statements.ts';
import { invariant, unsupported } from '../../core/errors.ts';
import type { RoutineRecord, SegmentRecord, TableRecord, ViewRecord } from '../../sources/warehouse/format.ts';
import type { SessionCatalog } from './catalog.ts';
import type { View } from './entries.ts';
import type { TableState } from './keeper.ts';

type DescribedRecord = Pick<TableRecord, 'comment' | 'properties'>;

export const toDescribedRecord = ({ comment, properties }: Described): DescribedRecord => ({
  comment,
  properties: properties && [...properties],
});

export const describedOf = ({ comment, properties }: DescribedRecord): Described => ({
  comment,
  properties: properties && new Map(properties),
});

/** Text that was parsed with parameters means nothing without them. */
function storable(text: string, parse: (text: string) => unknown): string {
  try {
    parse(text);
    return text;
  } catch {
    throw unsupported({ feature: 'A parameter in a view, a function or a DEFAULT that a warehouse keeps' });
  }
}

function toColumnRecord({ default: term, ...column }: StoredColumn): TableRecord['columns'][number] {
  const origin = term?.origin;
  return { ...column, default: origin && storable(origin.text.slice(origin.start, origin.end), parseExpression) };
}

const columnOf = ({ default: text, ...column }: TableRecord['columns'][number]): StoredColumn => ({
  ...column,
  default: text === undefined ? undefined : { ...parseExpression(text), origin: { text, start: 0, end: text.length } },
});

export function toTableRecord(
  [database, name]: Name,
  { id, details, segments, projections }: TableState<SegmentRecord>,
): TableRecord {
  const { columns, partitionedBy, buckets, sortedBy } = details;
  return {
    kind: 'table',
    database,
    name,
    id,
    ...toDescribedRecord(details),
    columns: columns.map(toColumnRecord),
    partitionedBy,
    buckets,
    sortedBy,
    segments,
    projections: projections.map((projection) => ({ ...projection.definition, segments: projection.segments })),
  };
}

export function stateOf(record: TableRecord): TableState<SegmentRecord> {
  const { id, columns, partitionedBy, buckets, sortedBy, segments, projections } = record;
  return {
    id,
    details: {
      ...describedOf(record),
      columns: columns.map(columnOf),
      partitionedBy,
      buckets,
      sortedBy,
      format: 'parquet',
    },
    segments,
    projections: projections.map(({ segments, ...definition }) => ({ definition, segments })),
  };
}

export function toViewRecord({ path: [database, name], details }: View): ViewRecord {
  const { columns, text = '', database: currentDatabase = database } = details;
  return {
    kind: 'view',
    database,
    name,
    ...toDescribedRecord(details),
    columns,
    text: storable(text, parseStatement),
    currentDatabase,
  };
}

const parseRoutine = (text: string): Statement => parseStatement(`CREATE FUNCTION stored ${text}`);

export const toRoutineRecord = ({ name: [database, name], text }: Routine, currentDatabase: string): RoutineRecord => ({
  database,
  name,
  text: storable(text, parseRoutine),
  currentDatabase,
});

export function routineOf({ database, name, text, currentDatabase }: RoutineRecord, catalog: SessionCatalog): Routine {
  const statement = parseRoutine(text);
  invariant(statement.kind === 'routine' && statement.action === 'create', `${name} is not a function`);
  const path = [database, name];
  return { ...statement.definition, name: path, catalog: catalog.seenFrom(path, currentDatabase) };
}

export function viewOf(record: ViewRecord, catalog: SessionCatalog): View {
  const { database, name, columns, text, currentDatabase } = record;
  const statement = parseStatement(text);
  invariant(statement.kind === 'query', `The view ${name} is not a query`);
  return catalog.viewOf([database, name], statement.query, {
    ...describedOf(record),
    columns,
    text,
    database: currentDatabase,
  });
}
