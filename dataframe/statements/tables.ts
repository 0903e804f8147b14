import { isDeepStrictEqual } from 'node:util';
import { relationsReadBy } from '../../catalyst/analyzer/analyze.ts';
import { requireDistinctColumns } from '../../catalyst/analyzer/store.ts';
import { ONE_ROW, type Relation, type StoredColumn } from '../../catalyst/syntax/relations.ts';
import type { CreateTable, Drop, Name } from '../../catalyst/syntax/statements.ts';
import { defineError, QuernError } from '../../core/errors.ts';
import { quoteName, quoteParts } from '../../core/names.ts';
import type { ActionOptions } from '../engine/engine.ts';
import type { Session } from '../query.ts';
import { bind, isTemporary, type SessionCatalog } from '../tables/catalog.ts';
import type { Entry } from '../tables/entries.ts';
import { keeperOf } from '../tables/keepers.ts';
import { checkLayout, columnsNamed } from '../tables/layouts.ts';
import { concurrentChange, type StoredTable } from '../tables/stored-table.ts';
import { Draft, rowsOf, tableShape } from '../tables/table-state.ts';
import { nameTaken, notATable } from './errors.ts';

const noColumns = defineError(
  'UNABLE_TO_INFER_SCHEMA',
  () => 'A table needs columns: list them, or add AS and a query.',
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
  if (columns.length === 0) throw noColumns({});
  const last = columnsNamed(partitionedBy, columns, 'partition by');
  return [...columns.filter((column) => !last.includes(column)), ...last];
}

/** Gives the number of rows in the new table, unless it leaves an existing one. */
export async function createTable(
  statement: CreateTable,
  session: Session,
  options: ActionOptions,
): Promise<number | undefined> {
  const { engine, catalog } = session;
  const { whenExists, comment, properties, format = 'parquet' } = statement;
  const path = catalog.pathFor(statement.name);
  const query = statement.query && bind(statement.query, catalog.snapshot());
  const replaced = catalog.at(path);
  // Rows that are made from those which they replace would lose any that were written meanwhile.
  const isRead = query && replaced?.kind === 'table' && relationsReadBy(query).has(replaced.relation);
  const read = isRead ? replaced.state.segments : undefined;
  const mayCreate = (): boolean => {
    const existing = catalog.at(catalog.pathFor(path));
    if (read && existing?.kind === 'table' && !isDeepStrictEqual(existing.state.segments, read))
      throw concurrentChange({ path, change: 'wrote to' });
    if (!existing || (whenExists === 'replace' && existing.kind === 'table')) return true;
    if (whenExists === 'ignore') return false;
    throw nameTaken({ path });
  };
  if (!mayCreate()) return undefined;

  const model = statement.like && catalog.get(statement.like);
  let declared = model ? await columnsOf(model, session, options) : statement.columns;
  if (query) declared = (await engine.schemaOf(query, options)).map((field) => ({ ...field, nullable: true }));
  const { partitionedBy, buckets, sortedBy } = model?.kind === 'table' ? model.details : statement;
  const columns = withPartitionsLast(declared, partitionedBy);
  const details = { columns, partitionedBy, buckets, sortedBy, format, comment, properties };
  checkLayout(details, columns);
  await checkDefaults(columns, session, options);

  const keeper = keeperOf(path, session);
  const shape = tableShape(path[1], details);
  // Even a write of no rows finds out whether the columns can be laid out and stored.
  const rows: Relation = query
    ? { kind: 'store', input: query, columns, targets: 'byName' }
    : rowsOf(keeper.store, [], shape);
  return Draft.run(keeper.store, { ...options, engine }, async (draft) => {
    const added = await draft.write(rows, shape);
    let isCreated = false;
    // Another statement may have taken the name meanwhile.
    await keeper.putTable(path, { id: crypto.randomUUID(), details, segments: added.to([]), projections: [] }, () => {
      isCreated = mayCreate();
      return isCreated;
    });
    return isCreated ? added.segment.rowCount : undefined;
  });
}

export async function drop({ what, name, ifExists }: Drop, session: Session): Promise<void> {
  const { catalog } = session;
  if (ifExists && !catalog.lookUp(name)) return;
  const entry = catalog.get(name);
  if (entry.kind !== what && !isTemporary(entry)) throw wrongDrop({ path: entry.path, kind: entry.kind });
  await keeperOf(entry.path, session).drop(entry);
}
