import { tableNotFound } from '../catalyst/analyzer/errors.ts';
import type { Catalog, Relation } from '../catalyst/syntax/relations.ts';
import { getOrCreate } from '../core/collections.ts';
import type { Table } from '../core/connector/table.ts';
import { defineError } from '../core/errors.ts';
import { closestName, foldName, quoteName } from '../core/names.ts';
import { FORMATS } from '../sources/formats.ts';
import { confinedTable } from './file-access.ts';

const viewExists = defineError(
  'TEMP_TABLE_OR_VIEW_ALREADY_EXISTS',
  (p: { name: string }) => `There is already a view named ${quoteName(p.name)}. Replace it, or drop it first.`,
);

/** A named query. Caching it also serves the DataFrames that were made from it earlier. */
export class View {
  private cached: Relation | undefined;

  constructor(
    readonly name: string,
    readonly definition: Relation,
  ) {}

  get relation(): Relation {
    return this.cached ?? this.definition;
  }

  cacheAs(table: Table | undefined): void {
    this.cached = table && { kind: 'source', open: () => table };
  }
}

const keyOf = (name: readonly string[]): string => foldName(name.join('.'));

/** The views of one Quern. As a `Catalog` it always has the current ones. */
export class SessionCatalog implements Catalog {
  /** Replaced on each change, so that a snapshot is just a reference. */
  private views: ReadonlyMap<string, View> = new Map();
  private readonly files = new Map<string, Relation>();

  constructor(private readonly fileRoots: readonly string[]) {}

  findFile(path: string, format?: string): Relation | undefined {
    if (format !== undefined && !FORMATS.has(format)) return undefined;
    return getOrCreate(this.files, `${format}:${path}`, () => ({
      kind: 'source',
      open: confinedTable(path, format, this.fileRoots),
    }));
  }

  find(name: readonly string[]): Relation | undefined {
    return this.views.get(keyOf(name))?.relation;
  }

  names(): string[] {
    return [...this.views.values()].map((view) => view.name);
  }

  /** The views as they are now. A DataFrame keeps these, so that it can itself replace a view that it reads. */
  snapshot(): Catalog {
    const copy = new SessionCatalog(this.fileRoots);
    copy.views = this.views;
    return copy;
  }

  has(name: readonly string[]): boolean {
    return this.views.has(keyOf(name));
  }

  get(name: readonly string[]): View {
    const view = this.views.get(keyOf(name));
    if (!view) throw tableNotFound({ name: name.join('.'), nearest: closestName(name.join('.'), this.names()) });
    return view;
  }

  define(name: readonly string[], definition: Relation, { replace }: { replace: boolean }): void {
    if (!replace && this.has(name)) throw viewExists({ name: name.join('.') });
    this.views = new Map(this.views).set(keyOf(name), new View(name.join('.'), definition));
  }

  drop(name: readonly string[]): void {
    const dropped = this.get(name);
    this.views = new Map([...this.views].filter(([, view]) => view !== dropped));
  }
}
