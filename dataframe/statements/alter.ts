import { unresolvedColumn } from '../../catalyst/analyzer/errors.ts';
import type { Relation, StoredColumn } from '../../catalyst/syntax/relations.ts';
import type { Alter, Described, Name, PartitionSpec, Properties } from '../../catalyst/syntax/statements.ts';
import { defineError } from '../../core/errors.ts';
import { closestName, sameName } from '../../core/names.ts';
import { Query, type Session } from '../query.ts';
import { isTemporary } from '../tables/catalog.ts';
import type { Entry } from '../tables/entries.ts';
import type { WriteOptions } from '../tables/keeper.ts';
import { keeperOf } from '../tables/keepers.ts';
import type { StoredTable } from '../tables/stored-table.ts';
import { notAView } from './errors.ts';
import { checkDefaults, tableNamed, withPartitionsLast } from './tables.ts';
import { createView, requireFree } from './views.ts';
import { removePartition, rowsWithin } from './writes.ts';

const movesDatabase = defineError(
  'RENAME_TABLE_SOURCE_DESTINATION_MISMATCH',
  () => 'RENAME cannot move a table or view to another database.',
);

const partitionNotFound = defineError('PARTITIONS_NOT_FOUND', () => 'The table has no such partition.');

function rename(entry: Entry, to: Name, session: Session): Promise<void> {
  const { catalog } = session;
  const database = entry.path.slice(0, -1);
  if (to.length > 1 && catalog.databaseName(to.slice(0, -1)) !== database[0]) throw movesDatabase({});
  const renamed = [...database, to[to.length - 1]];
  const path = isTemporary(entry) ? renamed : catalog.pathFor(renamed);
  return keeperOf(path, session).rename(entry, path, () => {
    requireFree(path, catalog);
    return true;
  });
}

function changeProperties(
  entry: Entry,
  change: (pairs: [string, string][]) => [string, string][],
  session: Session,
): Promise<void> {
  const changed = ({ properties }: Described): Properties => new Map(change([...(properties ?? [])]));
  return entry.kind === 'table'
    ? entry.describe((details) => ({ properties: changed(details) }))
    : keeperOf(entry.path, session).changeProperties(entry, changed);
}

async function addColumns(
  table: StoredTable,
  added: readonly StoredColumn[],
  session: Session,
  options: WriteOptions,
): Promise<void> {
  await checkDefaults(added, session, options);
  const columns = withPartitionsLast([...table.details.columns, ...added], table.details.partitionedBy);
  const rows: Relation = { kind: 'store', input: table.relation, columns, targets: 'byName' };
  await table.write(rows, 'replace', options, columns);
}

async function changeColumn(
  table: StoredTable,
  { column: name, change }: Extract<Alter, { action: 'changeColumn' }>,
  session: Session,
  options: WriteOptions,
): Promise<void> {
  const before = table.state;
  const { columns } = before.details;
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
  await table.describe(
    ({ columns: latest }) => ({ columns: latest.with(index, { ...latest[index], ...change }) }),
    before,
  );
}

async function dropPartition(
  table: StoredTable,
  partition: PartitionSpec,
  session: Session,
  options: WriteOptions,
): Promise<boolean> {
  const exists = (await new Query(session, rowsWithin(table, partition)).count(options)) > 0;
  if (exists) await removePartition(table, partition, options);
  return exists;
}

export async function alter(statement: Alter, session: Session, options: WriteOptions): Promise<void> {
  const { catalog } = session;
  const entry = catalog.get(statement.name);
  const { path, details } = entry;
  if (statement.what === 'view' && entry.kind === 'table') throw notAView({ path, operation: 'ALTER VIEW' });
  const changeTable = <T>(change: (table: StoredTable) => Promise<T>): Promise<T> =>
    tableNamed(catalog, statement.name, 'ALTER TABLE').inTurn(change);
  switch (statement.action) {
    case 'rename':
      return rename(entry, statement.to, session);
    case 'redefine': {
      const lifetime = path.length === 1 ? 'temporary' : isTemporary(entry) ? 'global' : 'permanent';
      const name = lifetime === 'global' ? path.slice(1) : path;
      const view = { ...details, ...statement, name, columns: undefined };
      return createView({ ...view, kind: 'createView', lifetime, whenExists: 'replace' }, session, options);
    }
    case 'setProperties':
      return changeProperties(entry, (pairs) => [...pairs, ...statement.properties], session);
    case 'unsetProperties':
      return changeProperties(entry, (pairs) => pairs.filter(([key]) => !statement.keys.includes(key)), session);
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
