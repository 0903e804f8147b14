import type { Table, TableOpener } from '../../core/connector/table.ts';
import { atOrigin, internalError, QuernError } from '../../core/errors.ts';
import type { Analyses } from '../cost/analyses.ts';
import type { QueryContext } from '../functions/definition.ts';
import { Result } from '../plans/nodes.ts';
import type { Catalog, Relation } from '../syntax/relations.ts';
import type { Term } from '../syntax/terms.ts';
import type { Context } from './context.ts';
import { SizeLimits } from './limits.ts';
import { resolveRelation } from './relations.ts';
import { visibleColumns } from './scope.ts';
import { filledSpool, newSpool, withoutNeedlessSpool } from './spools.ts';
import { lookUpTable } from './tables.ts';
import { routineCalledBy } from './terms/routines.ts';

const NO_TABLES: Catalog = { find: () => undefined, names: () => [] };

const cannotRun = (): Promise<never> =>
  Promise.reject(internalError({ detail: 'The query was analyzed without an engine' }));

export interface AnalyzeOptions extends QueryContext {
  readonly catalog?: Catalog;
  readonly analyses?: Analyses;
  /** Needed to run a recursive or a volatile common table, but not to analyze it. */
  readonly materialize?: Context['materialize'];
  /** Told of each table that is opened, which the caller must close. */
  readonly onOpen?: (table: Table) => void;
  /** Sources that the caller has opened, and will close. */
  readonly given?: OpenSources | undefined;
  readonly revisions?: readonly unknown[];
  readonly signal?: AbortSignal | undefined;
}

/** A query's sources, each opened once, or why that failed. */
export type OpenSources = Context['tables'];

/** Resolves the names and types of a query. Only opening its sources takes time; the rest is one synchronous pass. */
export async function analyze(relation: Relation, options: AnalyzeOptions): Promise<Result> {
  const { timeZone, database, now, catalog } = options;
  const tables = await openSources(findSources(relation, catalog), options);
  return resolveQuery(relation, tables, { timeZone, database, now }, options);
}

export async function openSources(sources: Iterable<TableOpener>, options: AnalyzeOptions): Promise<OpenSources> {
  const { timeZone, revisions = [], materialize = cannotRun, signal = new AbortController().signal } = options;
  const opening = [...sources].map(async (open): Promise<[TableOpener, Table | QuernError]> => {
    const given = options.given?.get(open);
    if (given) return [open, given];
    try {
      const spooled = filledSpool(open, revisions);
      if (spooled) return [open, spooled];
      const table = await open({ signal, timeZone, revisions });
      options.onOpen?.(table);
      if (table.readsOnce) return [open, newSpool(open, table, revisions, materialize)];
      return [open, options.analyses?.refine(open, table) ?? table];
    } catch (error) {
      // It is thrown where the source is used: a name may turn out to mean a common table, and not this source.
      if (error instanceof QuernError) return [open, error];
      throw error;
    }
  });
  return new Map(await Promise.all(opening));
}

export function resolveQuery(
  relation: Relation,
  tables: OpenSources,
  query: QueryContext,
  { catalog = NO_TABLES, materialize = cannotRun, slots }: Partial<Pick<Context, 'catalog' | 'materialize' | 'slots'>>,
): Result {
  const resolved = resolveRelation(relation, {
    query,
    catalog,
    tables,
    commonTables: new Map(),
    outer: undefined,
    views: [],
    materialize,
    slots,
    paddedColumns: new Map(),
    limits: new SizeLimits(),
  });
  return new Result(
    { columns: visibleColumns(resolved).map(({ column, name }) => ({ ...column, name })) },
    tables.size === 1 ? withoutNeedlessSpool(resolved.plan) : resolved.plan,
  );
}

export const findSources = (root: Relation, catalog?: Catalog): Set<TableOpener> =>
  new Set([...relationsReadBy(root, catalog)].flatMap((read) => (read.kind === 'source' ? read.open : [])));

/** Every source and view that the query may read, through its views too. */
export function relationsReadBy(root: Relation, rootCatalog = NO_TABLES): Set<Relation> {
  const read = new Set<Relation>();
  const seen = new Set<object>();
  const pending: [node: unknown, catalog: Catalog][] = [[root, rootCatalog]];
  for (const [node, catalog] of pending) {
    if (typeof node !== 'object' || node === null || seen.size === seen.add(node).size) continue;
    const relation = node as Relation | Term;
    const routine = relation.kind === 'call' ? routineCalledBy(relation, catalog) : undefined;
    if (routine) pending.push([routine.body, routine.catalog], [routine.parameters, routine.catalog]);
    if (relation.kind === 'source') read.add(relation);
    else if (relation.kind === 'bound') pending.push([relation.input, relation.catalog]);
    else if (relation.kind === 'table' || relation.kind === 'file') {
      const found = atOrigin(relation.origin, () => lookUpTable(relation, catalog));
      if (found) read.add(found);
      pending.push([found, catalog]);
    } else if (relation.kind !== 'literal' && relation.kind !== 'name') {
      for (const [key, child] of Object.entries(node))
        if (key !== 'origin' && typeof child === 'object') pending.push([child, catalog]);
    }
  }
  return read;
}
