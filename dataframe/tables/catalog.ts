import { tableNotFound } from '../../catalyst/analyzer/errors.ts';
import type { SqlFunction } from '../../catalyst/functions/definition.ts';
import type { Catalog, Relation } from '../../catalyst/syntax/relations.ts';
import type { Routine } from '../../catalyst/syntax/routines.ts';
import type { Described, Name } from '../../catalyst/syntax/statements.ts';
import type { LiteralTerm, Term } from '../../catalyst/syntax/terms.ts';
import type { TableFunction } from '../../catalyst/table-functions/definition.ts';
import { getOrCreate, lazy } from '../../core/collections.ts';
import { defineError } from '../../core/errors.ts';
import {
  CATALOG_NAME,
  closestName,
  DEFAULT_DATABASE,
  foldName,
  quoteName,
  quoteParts,
  sameName,
  suggestion,
} from '../../core/names.ts';
import { FORMATS } from '../../sources/formats.ts';
import { confinedTable } from '../io/file-access.ts';
import { type Entry, View, type ViewDetails } from './entries.ts';
import type { Keeper } from './keeper.ts';

/** Where global temporary views are. It is not a database that can be used, listed or dropped. */
export const GLOBAL_DATABASE = 'global_temp';

const databaseNotFound = defineError(
  'SCHEMA_NOT_FOUND',
  (p: { name: string; nearest: string | undefined }) =>
    `No database is named ${quoteName(p.name)}.${suggestion(p.nearest)}`,
);

const tooManyParts = defineError(
  'REQUIRES_SINGLE_PART_NAMESPACE',
  (p: { namespace: string }) => `${p.namespace} is not a database of the one catalog, \`${CATALOG_NAME}\`.`,
);

export const bind = (input: Relation, catalog: Catalog): Relation => ({ kind: 'bound', catalog, input });

export const isTemporary = ({ path }: Pick<Entry, 'path'>): boolean => path.length === 1 || path[0] === GLOBAL_DATABASE;

export const keyOf = (path: Name): string => foldName(quoteParts(path));

/** A keeper whose contents outlive the process. It has them as they were when it last looked. */
export interface DurableKeeper extends Keeper {
  readonly databases: ReadonlyMap<string, Described>;
  /** By `keyOf` their paths. */
  readonly entries: ReadonlyMap<string, Entry>;
  readonly routines: ReadonlyMap<string, Routine>;
  refresh(): Promise<void>;
  vacuum(retainedHours: number | undefined): Promise<void>;
}

export interface Variable {
  readonly value: LiteralTerm;
  readonly default: Term;
}

interface Definitions {
  entries: ReadonlyMap<string, Entry>;
  routines: ReadonlyMap<string, Routine>;
}

function changed<T>(map: ReadonlyMap<string, T>, key: string, value: T | undefined): ReadonlyMap<string, T> {
  const copy = new Map(map);
  if (value === undefined) copy.delete(key);
  else copy.set(key, value);
  return copy;
}

/** The maps of entries and functions are replaced on each change, so that a snapshot is just a reference. */
interface Contents {
  /** What is temporary, and belongs to one Quern. */
  own: Definitions & { variables: ReadonlyMap<string, Variable> };
  /** What is in databases, and so is shared with children. */
  shared: Definitions;
  functions: ReadonlyMap<string, SqlFunction | TableFunction>;
  readonly databases: Map<string, Described>;
  /** Snapshots share it, since it is not read until a query runs. */
  readonly warehouse: { open?: () => Promise<DurableKeeper>; keeper?: DurableKeeper };
  readonly hidden?: Entry;
}

/** The databases, tables and views of one Quern. As a `Catalog` it always has the current ones. */
export class SessionCatalog implements Catalog {
  private readonly files = new Map<string, Relation>();

  constructor(
    private readonly fileRoots: readonly string[],
    private readonly contents: Contents = {
      own: { entries: new Map(), routines: new Map(), variables: new Map() },
      shared: { entries: new Map(), routines: new Map() },
      functions: new Map(),
      databases: new Map([[DEFAULT_DATABASE, {}]]),
      warehouse: {},
    },
    public currentDatabase = DEFAULT_DATABASE,
    private readonly seesTemporary = true,
  ) {}

  get memoryDatabases(): Map<string, Described> {
    return this.contents.databases;
  }

  get databases(): ReadonlyMap<string, Described> {
    return new Map([...(this.warehouse?.databases ?? []), ...this.memoryDatabases]);
  }

  /** Known after the first `refresh`. */
  get warehouse(): DurableKeeper | undefined {
    return this.contents.warehouse.keeper;
  }

  useWarehouse(open: () => Promise<DurableKeeper>): void {
    this.contents.warehouse.open = lazy(open);
  }

  /** Catches up with what any process has committed to the warehouse. */
  async refresh(): Promise<void> {
    const { warehouse } = this.contents;
    warehouse.keeper ??= await warehouse.open?.();
    await warehouse.keeper?.refresh();
  }

  get entries(): Entry[] {
    const { shared, own } = this.contents;
    return [...shared.entries.values(), ...(this.warehouse?.entries.values() ?? []), ...own.entries.values()];
  }

  entriesIn(database: string): Entry[] {
    return this.entries.filter(({ path }) => path.length > 1 && path[0] === database);
  }

  findFile(path: string, format?: string): Relation | undefined {
    if (format !== undefined && !FORMATS.has(format)) return undefined;
    return getOrCreate(this.files, `${format}:${path}`, () => ({
      kind: 'source',
      open: confinedTable(path, format, this.fileRoots),
    }));
  }

  find(name: Name): Relation | undefined {
    return this.lookUp(name)?.relation;
  }

  findFunction(name: string): SqlFunction | TableFunction | undefined {
    return this.contents.functions.get(name);
  }

  putFunction(definition: SqlFunction | TableFunction): void {
    this.contents.functions = new Map(this.contents.functions).set(definition.name, definition);
  }

  findRoutine(name: string): Routine | undefined {
    const { own, shared } = this.contents;
    if (own.routines.size + shared.routines.size === 0 && !this.warehouse?.routines.size) return undefined;
    const parts = name.split('.');
    if (parts.length > 1) return this.routineAt(parts.length > 2 && parts[0] === CATALOG_NAME ? parts.slice(1) : parts);
    return (this.seesTemporary ? this.routineAt(parts) : undefined) ?? this.routineAt([this.currentDatabase, name]);
  }

  routineAt(path: Name): Routine | undefined {
    return this.holderOf(path).routines.get(keyOf(path)) ?? this.warehouse?.routines.get(keyOf(path));
  }

  setRoutine(path: Name, routine: Routine | undefined): void {
    const place = this.contents[path.length === 1 ? 'own' : 'shared'];
    place.routines = changed(place.routines, keyOf(path), routine);
  }

  routinesIn(database: string): Routine[] {
    const routines = [...this.contents.shared.routines.values(), ...(this.warehouse?.routines.values() ?? [])];
    return routines.filter(({ name }) => name[0] === database);
  }

  /** The user's functions: those of one database, and those that are in none. */
  functionNames(namespace: Name): string[] {
    const { own, functions } = this.contents;
    const stored = this.routinesIn(this.existingDatabase(namespace));
    return [
      ...functions.keys(),
      ...[...own.routines.values()].map(({ name }) => name[0]),
      ...stored.map(({ name }) => [CATALOG_NAME, ...name].join('.')),
    ];
  }

  /** By folded name. */
  get variables(): ReadonlyMap<string, Variable> {
    return this.contents.own.variables;
  }

  findVariable(name: string): LiteralTerm | undefined {
    return this.seesTemporary ? this.variables.get(foldName(name))?.value : undefined;
  }

  setVariable(key: string, variable: Variable | undefined): void {
    this.contents.own.variables = changed(this.variables, key, variable);
  }

  fullName(name: Name): Name {
    const entry = this.lookUp(name);
    if (!entry) return name;
    return isTemporary(entry) ? entry.path : [CATALOG_NAME, ...entry.path];
  }

  names(): string[] {
    return this.entries.map(({ path }) => (path[0] === this.currentDatabase ? path.slice(-1) : path).join('.'));
  }

  /** The names as they are now. A DataFrame keeps these, so that it can itself replace a view that it reads. */
  snapshot(): SessionCatalog {
    const { own, shared } = this.contents;
    return new SessionCatalog(
      this.fileRoots,
      { ...this.contents, own: { ...own }, shared: { ...shared } },
      this.currentDatabase,
    );
  }

  /** Shares the databases, and starts with copies of the temporary views and the functions. */
  child(): SessionCatalog {
    const entries = new Map<string, Entry>();
    for (const [key, view] of this.contents.own.entries)
      entries.set(key, new View(view.path, view.relation, view.details));
    return new SessionCatalog(
      this.fileRoots,
      { ...this.contents, own: { ...this.contents.own, entries } },
      this.currentDatabase,
    );
  }

  /** A snapshot in which `entry` is missing. */
  without(entry: Entry): SessionCatalog {
    return new SessionCatalog(this.fileRoots, { ...this.contents, hidden: entry }, this.currentDatabase);
  }

  /** A view of `query`, which reads the tables of the moment from the database of its `details`. */
  viewOf(path: Name, query: Relation, details: ViewDetails): View {
    const renamed: Relation = { kind: 'alias', input: query, columns: details.columns?.map(({ name }) => name) };
    return new View(path, bind(renamed, this.seenFrom(path, details.database)), details);
  }

  /** The names that the view or the function at `path` can use. */
  seenFrom(path: Name, database = this.currentDatabase): Catalog {
    return new SessionCatalog(this.fileRoots, this.contents, database, isTemporary({ path }));
  }

  /** A temporary view hides a table of its name. */
  lookUp(name: Name): Entry | undefined {
    const temporary = name.length === 1 && this.seesTemporary ? this.at(name) : undefined;
    if (temporary || name.length === 1) return temporary ?? this.at([this.currentDatabase, ...name]);
    return this.at(name.length > 2 && sameName(name[0], CATALOG_NAME) ? name.slice(1) : name);
  }

  get(name: Name): Entry {
    const entry = this.lookUp(name);
    if (!entry) this.databaseName(name.slice(0, -1));
    if (!entry) throw tableNotFound({ name: name.join('.'), nearest: closestName(name.join('.'), this.names()) });
    return entry;
  }

  at(path: Name): Entry | undefined {
    const entry = this.holderOf(path).entries.get(keyOf(path)) ?? this.warehouse?.entries.get(keyOf(path));
    return entry === this.contents.hidden ? undefined : entry;
  }

  /** The one part of a name that stands for a database, which need not exist. No parts stand for the current one. */
  databaseName(namespace: Name): string {
    const parts = namespace.length > 1 && sameName(namespace[0], CATALOG_NAME) ? namespace.slice(1) : namespace;
    if (parts.length > 1) throw tooManyParts({ namespace: quoteParts(parts) });
    return foldName(parts[0] ?? this.currentDatabase);
  }

  existingDatabase(namespace: Name): string {
    const name = this.databaseName(namespace);
    if (!this.databases.has(name)) throw databaseNotFound({ name, nearest: closestName(name, this.databases.keys()) });
    return name;
  }

  /** Where a table or a permanent view of this name goes. */
  pathFor(name: Name): Name {
    return [this.existingDatabase(name.slice(0, -1)), foldName(name[name.length - 1])];
  }

  put(entry: Entry): void {
    const holder = this.holderOf(entry.path);
    holder.entries = new Map(holder.entries).set(keyOf(entry.path), entry);
  }

  remove(entry: Entry): void {
    const holder = this.holderOf(entry.path);
    holder.entries = new Map([...holder.entries].filter(([, each]) => each !== entry));
  }

  private holderOf(path: Name): Definitions {
    return path.length === 1 ? this.contents.own : this.contents.shared;
  }
}
