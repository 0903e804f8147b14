/** The contract for sources of plain objects. It is that of `Table`, with columns by name and values as in a row. */
import type { $ZodObject } from 'zod/v4/core';
import type { Schema } from '../types.ts';
import type { AggregateRequest } from './aggregates.ts';
import type { Resumable } from './retry.ts';
import type { Pushdown, ScanRequest, SourceFilter, SourceOrder, Table } from './table.ts';

/** A zod object, columns as in `'id INT, name STRING'`, or a list of fields. */
export type SchemaLike = $ZodObject | string | Schema;

/** Its values are as `collect` gives them, except that a timestamp is ISO 8601 text, which keeps its microseconds. */
export type RowFilter = SourceFilter<string, unknown>;

export type RowRequest = ScanRequest<string, RowFilter>;

export interface RowContext<Partition = unknown> extends RowRequest, Resumable {
  /** The table's, as a list of fields. */
  readonly schema: Schema;
  readonly partition: Partition;
  /** Further conditions, learnt while the query runs. A source may use them to skip rows, or ignore them. */
  readonly hints: readonly RowFilter[];
  readonly signal: AbortSignal;
}

/** Objects, or arrays of them. They are read later, so do not change one that has been yielded. */
export type Rows = AsyncIterable<object> | Iterable<object>;

type SharedParts = 'name' | 'contract' | 'statistics' | 'readsOnce' | 'transferCost' | 'hostsOf' | 'close';

/** A schema and `rows` are enough. Each other part means what it does in a `Table`. */
export interface RowTable<Partition = unknown, Columns extends SchemaLike = SchemaLike>
  extends Pick<Table<Partition>, SharedParts> {
  readonly schema: Columns;
  rows(context: RowContext<Partition>): Rows | Promise<Rows>;
  pushdown?(filter: RowFilter): Pushdown;
  sortsBy?(orders: readonly SourceOrder<string>[]): boolean;
  aggregate?(request: AggregateRequest<string, RowFilter>): Pick<RowTable, 'rows'> | undefined;
  readonly lookups?: readonly { readonly column: string; readonly batchSize: number }[] | undefined;
  readonly requires?: readonly string[] | undefined;
  partitions?(request: RowRequest): readonly Partition[] | Promise<readonly Partition[]>;
}
