import { requireDistinctColumns } from '../../catalyst/analyzer/store.ts';
import { ONE_ROW, type Relation, type StoredColumn } from '../../catalyst/syntax/relations.ts';
import type { CreateTable, Drop, Name } from '../../catalyst/syntax/statements.ts';
import { defineError, QuernError } from '../../core/errors.ts';
import { quoteName, quoteParts, sameName } from '../../core/names.ts';
import { bind, isTemporary, type SessionCatalog } from '../catalog.ts';
import type { ActionOptions } from '../engine.ts';
import type { Session } from '../query.ts';
import { type Entry, StoredTable } from '../tables/entries.ts';
import { MemoryStorage } from '../tables/memory-storage.ts';
import { nameTaken, notATable } from './errors.ts';

const noColumns = defineError(
  'UNABLE_TO_INFER_SCHEMA',
  () => 'A table needs columns: list them, or add AS and a query.',
);

const unknownPartitionColumn = defineError(
  'COLUMN_NOT_DEFINED_IN_TABLE',
  (p: { name: string }) => `The table has no column ${quoteName(p.name)} to be partitioned by.`,
);

const invalidDefault = defineError(
  'INVALID_DEFAULT_VALUE',
  (p: { name: string; reason: string }) => `The DEFAULT of ${quoteName(p.name)} is not a value for it. ${p.reason}`,
);

const wrongDrop = defineError(
  'WRONG_COMMAND_FOR_OBJECT_TYPE',
  (p: { path: Name; kind: string }) => `${quoteParts(p.path)} is a ${p.kind}. Use DROP ${p.kind.toUpperCase()}.`,
);

export function tableNamed(catalog: SessionCatalog, name: Name, operation: string): StoredTable {
  const entry = catalog.get(name);
  if (entry.kind === 'view') throw notATable({ path: entry.path, operation });
  return entry;
}

export async function columnsOf(
  entry: Entry,
  { engine }: Session,
  options: ActionOptions,
): Promise<readonly StoredColumn[]> {
  if (entry.kind === 'table') return entry.details.columns;
  const schema = await engine.schemaOf(entry.definition, options);
  return schema.map((field, i) => ({ ...field, nullable: true, comment: entry.details.columns?.[i].comment }));
}

export async function checkDefaults(
  columns: readonly StoredColumn[],
  { engine }: Session,
  options: ActionOptions,
): Promise<void> {
  for (const column of columns.filter((each) => each.default)) {
    try {
      await engine.materialize('default', { kind: 'store', input: ONE_ROW, columns: [column], targets: [] }, options);
    } catch (cause) {
      throw cause instanceof QuernError
        ? invalidDefault({ name: column.name, reason: cause.reason }, { cause })
        : cause;
    }
  }
}

export function withPartitionsLast(columns: readonly StoredColumn[], partitionedBy: readonly string[]): StoredColumn[] {
  requireDistinctColumns(columns.map(({ name }) => name));
  requireDistinctColumns(partitionedBy);
  if (columns.length === 0) throw noColumns({});
  const last = partitionedBy.map((name) => {
    const column = columns.find((each) => sameName(each.name, name));
    if (!column) throw unknownPartitionColumn({ name });
    return column;
  });
  return [...columns.filter((column) => !last.includes(column)), ...last];
}

export async function createTable(statement: CreateTable, session: Session, options: ActionOptions): Promise<void> {
  const { engine, catalog } = session;
  const { whenExists, comment, properties, format = 'parquet' } = statement;
  const path = catalog.pathFor(statement.name);
  const mayCreate = (): boolean => {
    const existing = catalog.at(path);
    if (!existing || (whenExists === 'replace' && existing.kind === 'table')) return true;
    if (whenExists === 'ignore') return false;
    throw nameTaken({ path });
  };
  if (!mayCreate()) return;

  const query = statement.query && bind(statement.query, catalog.snapshot());
  const model = statement.like && catalog.get(statement.like);
  let declared = model ? await columnsOf(model, session, options) : statement.columns;
  if (query) declared = (await engine.schemaOf(query, options)).map((field) => ({ ...field, nullable: true }));
  const { partitionedBy } = model?.kind === 'table' ? model.details : statement;
  const columns = withPartitionsLast(declared, partitionedBy);
  await checkDefaults(columns, session, options);

  const schema = columns.map(({ name, type, nullable }) => ({ name, type, nullable }));
  const storage = new MemoryStorage(engine, path[1], schema);
  const table = new StoredTable(path, { columns, partitionedBy, format, comment, properties }, storage);
  const rows: Relation | undefined = query && { kind: 'store', input: query, columns, targets: 'byName' };
  if (rows) await table.write(rows, 'append', options);
  // Another statement may have taken the name meanwhile.
  if (!mayCreate()) return;
  const replaced = catalog.at(path);
  catalog.put(table);
  if (replaced) await discard(replaced, catalog);
}

export async function discard(entry: Entry, catalog: SessionCatalog): Promise<void> {
  catalog.remove(entry);
  if (entry.kind === 'view') entry.uncache();
  else await entry.storage.drop();
}

export async function drop({ what, name, ifExists }: Drop, { catalog }: Session): Promise<void> {
  if (ifExists && !catalog.lookUp(name)) return;
  const entry = catalog.get(name);
  if (entry.kind !== what && !isTemporary(entry)) throw wrongDrop({ path: entry.path, kind: entry.kind });
  await discard(entry, catalog);
}
