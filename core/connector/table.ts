import type { Batch } from '../columns/batch.ts';
import { QuernError } from '../errors.ts';
import type { Arena } from '../memory/arena.ts';
import type { Schema } from '../types.ts';
import type { Value } from '../values/value.ts';
import type { AggregateRequest } from './aggregates.ts';
import type { Bucketing, TableProjection } from './layout.ts';
import type { Resumable } from './retry.ts';

export type Comparison = '=' | '<>' | '<' | '<=' | '>' | '>=';

/**
 * A condition that a source may apply. Columns are positions in the table's schema, and values are of the column's
 * type and never NULL. There is no negation, so loosening any part of a filter can only let more rows through.
 */
export type SourceFilter<Column = number, Operand = Value> =
  | { readonly kind: 'compare'; readonly column: Column; readonly op: Comparison; readonly value: Operand }
  | { readonly kind: 'in'; readonly column: Column; readonly values: readonly Operand[] }
  | { readonly kind: 'isNull' | 'isNotNull'; readonly column: Column }
  | { readonly kind: 'startsWith'; readonly column: Column; readonly prefix: string }
  | { readonly kind: 'and' | 'or'; readonly filters: readonly SourceFilter<Column, Operand>[] };

/** `'exact'`: only matching rows come back. `'inexact'`: all matching rows do, and perhaps others. */
export type Pushdown = 'exact' | 'inexact' | 'unsupported';

/** Estimates for the optimizer. Wrong ones can slow a query down, but never change its answer. */
export interface ColumnStatistics {
  readonly min?: Value | undefined;
  readonly max?: Value | undefined;
  readonly nullCount?: number | undefined;
  readonly distinctCount?: number | undefined;
  /** The bytes that a value takes in the source on average, encoded but not compressed. */
  readonly storedWidth?: number | undefined;
  /** Ascending values, with an equal share of the values that are not NULL between each and the next. */
  readonly histogram?: readonly Value[] | undefined;
  /** The commonest values, each with its share of all rows. */
  readonly frequentValues?: readonly { readonly value: Value; readonly share: number }[] | undefined;
}

export interface TableStatistics {
  readonly rowCount: number;
  /** By position in the schema. */
  readonly columns?: readonly (ColumnStatistics | undefined)[];
}

export interface SourceOrder<Column = number> {
  /** A position in the schema. */
  readonly column: Column;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface TopN<Column = number> {
  readonly orders: readonly SourceOrder<Column>[];
  readonly count: number;
}

/** What a query wants of a table. */
export interface ScanRequest<Column = number, Filter = SourceFilter> {
  /** Positions in the schema. Column `i` of each batch is the table's column `columns[i]`. */
  readonly columns: readonly Column[];
  /** Of a struct column that is listed here, only the fields at these paths are used. The others may be NULL. */
  readonly fields?: readonly { readonly column: Column; readonly path: readonly string[] }[] | undefined;
  /** The filters that the table accepted. Every one of them holds for the rows that the query needs. */
  readonly filters: readonly Filter[];
  /** The query needs no more than this many of the rows that pass the filters. */
  readonly limit?: number | undefined;
  /** The query needs only the first rows in this order of those that pass the filters. They may come in any order. */
  readonly topN?: TopN<Column> | undefined;
}

/** Bytes that were dear to make, which other scans of the same query on the same thread can use. */
export interface Shelf {
  get(key: string): Uint8Array | undefined;
  /** Keeps a copy, if there is room. */
  offer(key: string, bytes: Uint8Array): void;
}

export interface ScanContext<Partition = unknown> extends ScanRequest, Resumable {
  readonly partition: Partition;
  /** Further conditions, learnt while the query runs. A source may use them to skip data, or ignore them. */
  readonly hints: readonly SourceFilter[];
  /** The number of rows that the engine works on at a time. Larger batches are cut up. */
  readonly batchSize: number;
  readonly signal: AbortSignal;
  /**
   * The engine's own memory, freed when the scan of this partition ends. Columns whose arrays look into
   * `arena.heap.buffer` are used in place; any others are copied in.
   */
  readonly arena: Arena;
  /** Set if the table is small, and the query scans it more than once. */
  readonly shelf?: Shelf | undefined;
  /** Loads another table's `module`, for a source that wraps one. Built-in modules have no file to import. */
  readonly loadModule?: (url: string) => Promise<unknown>;
}

export interface StoredFiles {
  readonly format: string;
  /** `folders` are those named like `year=2025` that give the file's rows more columns. */
  readonly files: readonly { readonly path: string; readonly folders?: readonly string[] }[];
}

/** A source of rows. A schema and a `scan` are enough; the rest is optional. */
export interface Table<Partition = unknown> {
  /** How plans and errors name the source. */
  readonly name?: string;
  /** The `CONTRACT_VERSION` that it was written for. With this, a Quern that has another refuses it. */
  readonly contract?: number;
  readonly schema: Schema;
  /** The schema is a guess. A query that names what it lacks opens the source again, with the revision `ALL_COLUMNS`. */
  readonly mayHaveMoreColumns?: boolean | undefined;
  readonly statistics?: TableStatistics | undefined;
  readonly partitioning?: Bucketing<Partition> | undefined;
  /** The order of the rows of each bucket, or without `partitioning` of all rows, with partitions read in turn. */
  readonly ordering?: readonly SourceOrder[] | undefined;
  /** A query reads whichever is cheapest of the table and those of these that have its columns. */
  readonly projections?: readonly TableProjection[] | undefined;
  pushdown?(filter: SourceFilter): Pushdown;
  /** Columns that must each have a filter that the source accepts, or else the keys of a lookup. */
  readonly requires?: readonly number[] | undefined;
  /** Gives a way to scan the groups, or declines. Asking must run nothing. */
  aggregate?(request: AggregateRequest): Pick<Table, 'scan' | 'partitions' | 'statistics' | 'module'> | undefined;
  /** Its rows are gone once read. A query that might need them again keeps them, and a second query is refused. */
  readonly readsOnce?: boolean | undefined;
  /** Whether the source orders by these keys just as Spark does. Only then is it given a `topN`. */
  sortsBy?(orders: readonly SourceOrder[]): boolean;
  /**
   * Columns by which rows are cheap to fetch. For a join on one, each partition may be scanned once for each batch of
   * the other side's distinct keys, with one more `in` filter, which the source must apply exactly.
   */
  readonly lookups?: readonly { readonly column: number; readonly batchSize: number }[] | undefined;
  /** Called once for each query that opened the table, when it ends, however it ends and even if nothing was scanned. */
  close?(): void | Promise<void>;
  /** The pieces that can be scanned independently, in row order. Without this there is one, `undefined`. */
  partitions?(request: ScanRequest): readonly Partition[] | Promise<readonly Partition[]>;
  /** The names of the machines that are nearest a partition's data. Any other may still be given it. */
  hostsOf?(partition: Partition): readonly string[];
  scan(context: ScanContext<Partition>): AsyncIterable<Batch> | Iterable<Batch>;
  /**
   * The URL of a module that exports this same function as `scan`. With it, partitions are scanned on any thread,
   * and must be plain data. Without it they are scanned on the calling thread.
   */
  readonly module?: string;
  /**
   * The files and folders of this machine that `scan` reads, which may be none. A pool's workers scan the table only if
   * it has this and a `module`, and all of them are under `sharedPaths`.
   */
  readonly localPaths?: readonly string[] | undefined;
  /** Says that its rows are just those of these files, so that a Spark cluster may read them in its place. */
  readonly storedIn?: StoredFiles | undefined;
  /** For a source that has a language of its own: what it will run, for plans to show. */
  statement?(request: ScanRequest): string;
  /** The nanoseconds that fetching takes, for a source that is far slower than a local file. */
  readonly transferCost?: { readonly row: number; readonly byte: number };
}

/** Looks at a source for one query, and gives its schema and statistics as they are now. */
export type TableOpener = (context: {
  readonly signal: AbortSignal;
  readonly timeZone: string;
  /** What the scans of this query, of any source, passed to `withRevision` in earlier attempts. */
  readonly revisions?: readonly unknown[] | undefined;
}) => Table | Promise<Table>;

/**
 * For a scan to throw when it finds that its table was opened wrongly, as with a type guessed too narrow. If the query
 * has delivered nothing, it starts again, and openers get `revision`, which is plain data. Otherwise `error` stands.
 */
export const withRevision = (error: QuernError, revision: unknown): QuernError =>
  new QuernError(error.code, error.reason, { ...error.params, revision }, { cause: error.cause });

/** The revision that asks for every column and field, however much must be read to find them. */
export const ALL_COLUMNS = 'all columns';

export const revisionOf = (error: unknown): unknown =>
  error instanceof QuernError && 'revision' in error.params ? error.params.revision : undefined;
