import { unresolvedColumn } from '../../catalyst/analyzer/errors.ts';
import type { Relation, StoredColumn } from '../../catalyst/syntax/relations.ts';
import type { Alter, Name, PartitionSpec, Properties } from '../../catalyst/syntax/statements.ts';
import { defineError } from '../../core/errors.ts';
import { closestName, sameName } from '../../core/names.ts';
import { isTemporary, type SessionCatalog } from '../catalog.ts';
import type { ActionOptions } from '../engine.ts';
import { Query, type Session } from '../query.ts';
import type { Entry, StoredTable } from '../tables/entries.ts';
import { notAView } from './errors.ts';
import { checkDefaults, tableNamed, withPartitionsLast } from './tables.ts';
import { createView, requireFree } from './views.ts';
import { rowsOutside, rowsWithin } from './writes.ts';

const movesDatabase = defineError(
  'RENAME_TABLE_SOURCE_DESTINATION_MISMATCH',
  () => 'RENAME cannot move a table or view to another database.',
);

const partitionNotFound = defineError('PARTITIONS_NOT_FOUND', () => 'The table has no such partition.');

function rename(entry: Entry, to: Name, catalog: SessionCatalog): void {
  const database = entry.path.slice(0, -1);
  if (to.length > 1 && catalog.databaseName(to.slice(0, -1)) !== database[0]) throw movesDatabase({});
  const renamed = [...database, to[to.length - 1]];
  const path = isTemporary(entry) ? renamed : catalog.pathFor(renamed);
  requireFree(path, catalog);
  catalog.remove(entry);
  entry.path = path;
  catalog.put(entry);
}

function setProperties(entry: Entry, properties: Properties): void {
  entry.details = { ...entry.details, properties };
}

async function addColumns(
  table: StoredTable,
  added: readonly StoredColumn[],
  session: Session,
  options: ActionOptions,
): Promise<void> {
  const columns = withPartitionsLast([...table.details.columns, ...added], table.details.partitionedBy);
  await checkDefaults(added, session, options);
  const rows: Relation = { kind: 'store', input: table.relation, columns, targets: 'byName' };
  await table.write(rows, 'replace', options);
  table.details = { ...table.details, columns };
}

async function changeColumn(
  table: StoredTable,
  { column: name, change }: Extract<Alter, { action: 'changeColumn' }>,
  session: Session,
  options: ActionOptions,
): Promise<void> {
  const { columns } = table.details;
  const index = columns.findIndex((column) => sameName(column.name, name));
  if (index < 0)
    throw unresolvedColumn({
      name,
      nearest: closestName(
        name,
        columns.map((column) => column.name),
      ),
    });
  const changed = { ...columns[index], ...change };
  await checkDefaults([changed], session, options);
  table.details = { ...table.details, columns: columns.with(index, changed) };
}

async function dropPartition(
  table: StoredTable,
  partition: PartitionSpec,
  session: Session,
  options: ActionOptions,
): Promise<boolean> {
  const exists = (await new Query(session, rowsWithin(table, partition)).count(options)) > 0;
  if (exists) await table.write(rowsOutside(table, partition), 'replace', options);
  return exists;
}

export async function alter(statement: Alter, session: Session, options: ActionOptions): Promise<void> {
  const { catalog } = session;
  const entry = catalog.get(statement.name);
  const { path, details } = entry;
  if (statement.what === 'view' && entry.kind === 'table') throw notAView({ path, operation: 'ALTER VIEW' });
  const properties = [...(details.properties ?? [])];
  const changeTable = <T>(change: (table: StoredTable) => Promise<T>): Promise<T> =>
    tableNamed(catalog, statement.name, 'ALTER TABLE').inTurn(change);
  switch (statement.action) {
    case 'rename':
      return rename(entry, statement.to, catalog);
    case 'redefine': {
      const lifetime = path.length === 1 ? 'temporary' : isTemporary(entry) ? 'global' : 'permanent';
      const name = lifetime === 'global' ? path.slice(1) : path;
      const view = { ...details, ...statement, name, columns: undefined };
      return createView({ ...view, kind: 'createView', lifetime, whenExists: 'replace' }, session, options);
    }
    case 'setProperties':
      return setProperties(entry, new Map([...properties, ...statement.properties]));
    case 'unsetProperties':
      return setProperties(entry, new Map(properties.filter(([key]) => !statement.keys.includes(key))));
    case 'addColumns':
      return changeTable((table) => addColumns(table, statement.columns, session, options));
    case 'changeColumn':
      return changeTable((table) => changeColumn(table, statement, session, options));
    case 'dropPartition': {
      const existed = await changeTable((table) => dropPartition(table, statement.partition, session, options));
      if (!existed && !statement.ifExists) throw partitionNotFound({});
    }
  }
}
