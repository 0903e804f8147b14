import { relationsReadBy } from '../../catalyst/analyzer/analyze.ts';
import { recursiveView } from '../../catalyst/analyzer/errors.ts';
import { requireDistinctColumns } from '../../catalyst/analyzer/store.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { CreateView, Name, Statement } from '../../catalyst/syntax/statements.ts';
import { defineError, QuernError } from '../../core/errors.ts';
import { quoteParts } from '../../core/names.ts';
import { CachedResult } from '../engine/cached-result.ts';
import type { ActionOptions } from '../engine/engine.ts';
import type { Session } from '../query.ts';
import { bind, GLOBAL_DATABASE, isTemporary, type SessionCatalog } from '../tables/catalog.ts';
import { type Entry, View } from '../tables/entries.ts';
import { keeperOf } from '../tables/keepers.ts';
import { nameTaken, notAView, temporaryNameTaken } from './errors.ts';
import { withoutTemporaryNames } from './routines.ts';

const qualifiedTemporary = defineError(
  'TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS',
  (p: { name: Name }) => `A temporary view is in no database, so it cannot be named ${quoteParts(p.name)}.`,
);

const readsTemporary = defineError(
  'INVALID_TEMP_OBJ_REFERENCE',
  (p: { path: Name }) => `A view that is not temporary cannot read the temporary view ${quoteParts(p.path)}.`,
);

const describeCounts = (p: { names: number; columns: number }): string =>
  `The view names ${p.names} column(s), but its query has ${p.columns}.`;
const tooManyColumns = defineError('CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS', describeCounts);
const tooFewColumns = defineError('CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS', describeCounts);

function pathOf({ name, lifetime }: Pick<CreateView, 'name' | 'lifetime'>, catalog: SessionCatalog): Name {
  if (lifetime === 'permanent') return catalog.pathFor(name);
  if (name.length > 1) throw qualifiedTemporary({ name });
  return lifetime === 'global' ? [GLOBAL_DATABASE, ...name] : name;
}

export function requireFree(path: Name, catalog: SessionCatalog): void {
  if (catalog.at(path)) throw (isTemporary({ path }) ? temporaryNameTaken : nameTaken)({ path });
}

/** Whether a valid query names `entry`. A common table may hide the name, and only the analyzer can tell. */
async function reads(
  query: Relation,
  entry: Entry,
  { engine, catalog }: Session,
  options: ActionOptions,
): Promise<boolean> {
  if (!relationsReadBy(query, catalog).has(entry.relation)) return false;
  try {
    await engine.schemaOf(bind(query, catalog.without(entry)), options);
    return false;
  } catch (error) {
    if (error instanceof QuernError && error.code === 'TABLE_OR_VIEW_NOT_FOUND') return true;
    throw error;
  }
}

export async function createView(statement: CreateView, session: Session, options: ActionOptions): Promise<void> {
  const { engine, catalog } = session;
  const { whenExists, columns, query, comment, properties, text } = statement;
  const path = pathOf(statement, catalog);
  const seesTemporary = isTemporary({ path });
  const schema = await engine.schemaOf(bind(query, catalog), options);
  const names = (columns ?? schema).map(({ name }) => name);
  if (names.length !== schema.length)
    throw (names.length < schema.length ? tooManyColumns : tooFewColumns)({
      names: names.length,
      columns: schema.length,
    });

  const mayCreate = (): boolean => {
    const taken = catalog.at(seesTemporary ? path : catalog.pathFor(path));
    if (taken && whenExists === 'ignore') return false;
    if (whenExists === 'fail') requireFree(path, catalog);
    if (taken?.kind === 'table') throw notAView({ path, operation: 'CREATE OR REPLACE VIEW' });
    return true;
  };
  if (!mayCreate()) return;
  const existing = catalog.at(path);
  const read = (entry: Entry): Promise<boolean> => reads(query, entry, session, options);
  if (existing && (await read(existing))) throw recursiveView({ name: path.join('.') });
  if (!seesTemporary) {
    requireDistinctColumns(names);
    for (const entry of catalog.entries.filter(isTemporary))
      if (await read(entry)) throw readsTemporary({ path: entry.path });
    await withoutTemporaryNames(() => engine.schemaOf(bind(query, catalog.seenFrom(path)), options));
  }
  const details = { columns, comment, properties, text, database: catalog.currentDatabase };
  await keeperOf(path, session).putView(catalog.viewOf(path, query, details), mayCreate);
}

export async function cache(
  { name, query, lazy, layout }: Extract<Statement, { kind: 'cache' }>,
  { engine, catalog }: Session,
  options: ActionOptions,
): Promise<void> {
  const entry = query
    ? new View(pathOf({ name, lifetime: 'temporary' }, catalog), bind(query, catalog.snapshot()))
    : catalog.get(name);
  if (entry.kind === 'table' && layout)
    throw notAView({ path: entry.path, operation: 'CACHE TABLE with buckets or an order' });
  if (entry.kind === 'table') {
    // Any other table is in memory already.
    if (entry.keeper === catalog.warehouse && !entry.isCached) entry.cache(engine);
    if (!lazy) await engine.schemaOf(entry.relation, options);
    return;
  }
  const cached = (!layout && entry.cached) || new CachedResult(engine, entry.definition, name.join('.'), layout);
  await engine.schemaOf(lazy ? entry.definition : cached.relation, options);
  if (cached !== entry.cached) entry.uncache();
  entry.cached = cached;
  if (!query) return;
  requireFree(entry.path, catalog);
  catalog.put(entry);
}

export function uncache({ name, ifExists }: Extract<Statement, { kind: 'uncache' }>, { catalog }: Session): void {
  const entry = ifExists ? catalog.lookUp(name) : catalog.get(name);
  entry?.uncache();
}

export function clearCache({ catalog }: Session): void {
  for (const entry of catalog.entries) entry.uncache();
}

/** Files are looked at by every query, so only a cache can be out of date. */
export function refresh(name: Name, { engine, catalog }: Session): void {
  const entry = catalog.get(name);
  if (entry.kind === 'table' || !entry.cached) return;
  const { layout } = entry.cached;
  entry.uncache();
  entry.cached = new CachedResult(engine, entry.definition, name.join('.'), layout);
}
