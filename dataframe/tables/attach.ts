import type { TableCatalog } from '../../core/connector/source.ts';
import { invalidArgument } from '../../core/errors.ts';
import { foldName, quoteName } from '../../core/names.ts';
import { openerOf } from '../connectors/open-source.ts';
import { GLOBAL_DATABASE, type SessionCatalog } from './catalog.ts';
import { View } from './entries.ts';

/** The tables become views, so that no statement can change or drop them where they are stored. */
export async function attach(
  catalog: SessionCatalog,
  name: string,
  source: TableCatalog,
  schema?: string,
): Promise<void> {
  const tables = await source.tableNames(schema);
  await catalog.refresh();
  const database = foldName(name);
  if (catalog.databases.has(database) || database === GLOBAL_DATABASE)
    throw invalidArgument({ detail: `There is a database named ${quoteName(name)} already` });
  const clash = tables.find((table, i) => tables.findIndex((other) => foldName(other) === foldName(table)) < i);
  if (clash) throw invalidArgument({ detail: `Only letter case tells ${quoteName(clash)} from another table` });
  catalog.memoryDatabases.set(database, {});
  for (const table of tables) {
    const open = openerOf(source.table(schema === undefined ? [table] : [schema, table]));
    catalog.put(new View([database, foldName(table)], { kind: 'source', open }));
  }
}
