import type { Relation, StoredColumn } from '../../catalyst/syntax/relations.ts';
import type { Routine } from '../../catalyst/syntax/routines.ts';
import type { Described, Name } from '../../catalyst/syntax/statements.ts';
import type { Layout } from '../../core/connector/layout.ts';
import type { Table } from '../../core/connector/table.ts';
import type { Schema } from '../../core/types.ts';
import type { CacheOptions, Engine } from '../engine/engine.ts';
import type { Entry, View } from './entries.ts';
import type { StoredTable } from './stored-table.ts';

/** The rows that one write gave to a table or to one of its projections. They never change. */
export interface Segment {
  readonly rowCount: number;
}

export interface TableDetails extends Described, Layout {
  /** The partition columns come last. */
  readonly columns: readonly StoredColumn[];
  readonly format: string;
}

export interface ProjectionDefinition extends Layout {
  readonly name: string;
  readonly columns: readonly string[];
}

/** A table at one moment. */
export interface TableState<S extends Segment = Segment> {
  /** Tells it from other tables that have had its name. */
  readonly id: string;
  readonly details: TableDetails;
  readonly segments: readonly S[];
  readonly projections: readonly { readonly definition: ProjectionDefinition; readonly segments: readonly S[] }[];
}

/** A table or one of its projections, apart from its rows. */
export interface Shape {
  /** For plans and errors. */
  readonly name: string;
  readonly schema: Schema;
  readonly layout: Layout;
}

export interface WriteOptions extends CacheOptions {
  /** That of the Quern which writes. Its children share its tables, but not its time zone. */
  readonly engine: Engine;
}

/** Where rows are kept. */
export interface SegmentStore<S extends Segment = Segment> {
  write(rows: Relation, shape: Shape, options: WriteOptions): Promise<S>;
  /** Ends a write, whether or not a table has taken its segment. */
  settle(segment: S): Promise<void>;
  append(segments: readonly S[], added: S, shape: Shape): readonly S[];
  read(segments: readonly S[], shape: Shape): Table | Promise<Table>;
  files(segments: readonly S[]): Promise<{ path: string; rowCount: number; size: number }[]>;
}

/**
 * Where databases, tables and views are kept: in memory or in a warehouse. Each change is made whole or not at all.
 * Its `check` or `change` is called at the last moment, with the catalog up to date, and perhaps more than once.
 */
export interface Keeper<S extends Segment = Segment> {
  readonly store: SegmentStore<S>;
  /** A `check` that gives false calls the change off. */
  putDatabase(name: string, details: Described, check: () => boolean): Promise<void>;
  /** Drops its tables, views and functions too. */
  dropDatabase(name: string, check: () => boolean): Promise<void>;
  putTable(path: Name, state: TableState<S>, check: () => boolean): Promise<void>;
  putView(view: View, check: () => boolean): Promise<void>;
  /** The names in its body are looked up from `currentDatabase`. */
  putRoutine(routine: Routine, currentDatabase: string, check: () => boolean): Promise<void>;
  dropRoutine(path: Name, check: () => boolean): Promise<void>;
  changeTable(table: StoredTable, change: (latest: TableState<S>) => TableState<S>): Promise<void>;
  changeProperties(view: View, change: (latest: Described) => Described['properties']): Promise<void>;
  rename(entry: Entry, path: Name, check: () => boolean): Promise<void>;
  drop(entry: Entry): Promise<void>;
}
