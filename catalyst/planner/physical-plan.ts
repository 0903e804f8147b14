import type { Batch } from '../../core/columns/batch.ts';
import type { Value } from '../../core/values/value.ts';
import type { AggregateCall, Attribute, Expression, FramedCall } from '../expressions/expression.ts';
import type { GenerateArgs } from '../plans/generate.ts';
import type { Expand, Limit, Project, ScanArgs, Sort, Union } from '../plans/nodes.ts';
import type { WindowKeys } from '../plans/window.ts';
import type { JoinRange } from './join-range.ts';

/** Drops the rows whose `column` is not among the values of `sourceColumn` in the exchange `source`. */
export interface RuntimeFilter {
  readonly column: Attribute;
  readonly source: number;
  readonly sourceColumn: Attribute;
  /** If the exchange turns out to have more rows than this, the filter is not worth making. */
  readonly maxKeys: number;
  /** If set, the scan below fetches these keys, this many at a time, instead of reading its whole table. */
  readonly lookupBatchSize?: number;
}

/** Like a `RuntimeFilter`, from the build side of a join further up in the stage, and made anew for each bucket. */
export interface BucketFilter extends Pick<RuntimeFilter, 'column' | 'sourceColumn' | 'maxKeys'> {
  /** The rows that it is expected to be tried on in each bucket. */
  readonly rows: number;
}

export interface FilterOp {
  readonly kind: 'Filter';
  /** One that may fail runs only on rows that have passed all those before it. */
  readonly conditions: readonly Expression[];
  readonly runtimeFilters: readonly RuntimeFilter[];
  readonly bucketFilters: readonly BucketFilter[];
}

export interface AggregateOp {
  readonly kind: 'HashAggregate';
  /** `partial` folds any rows into states, `final` merges states, and `complete` folds all the rows of its groups. */
  readonly phase: 'partial' | 'final' | 'complete';
  /** Rows with equal keys follow each other, so groups are given as they end. */
  readonly isStreaming?: boolean;
  readonly keys: readonly Attribute[];
  readonly aggregates: readonly { readonly call: AggregateCall; readonly state: readonly Attribute[] }[];
}

export interface WindowOp extends WindowKeys {
  readonly kind: 'Window';
  /** The `columns` of an aggregate are its state, and a window function has one for its result. */
  readonly functions: readonly { readonly call: FramedCall; readonly columns: readonly Attribute[] }[];
}

/** Which of a side's rows a join gives on their own, once each. `marked` is all of them, with the `mark` column. */
export type Kept = 'matched' | 'unmatched' | 'marked' | undefined;

export interface KeyPair {
  readonly probe: Attribute;
  readonly build: Attribute;
  /** What a NULL key matches: nothing (`=`), another NULL (`<=>`), or everything (NOT IN). */
  readonly nullMatches: 'nothing' | 'null' | 'everything';
}

/** Its children are the probe side and the build side. With no keys and no range it is a nested-loop join. */
export interface JoinOp {
  readonly kind: 'Join';
  readonly keys: readonly KeyPair[];
  readonly residual: readonly Expression[];
  /** For a join without keys, what `residual` implies about the order of matching rows. */
  readonly range: JoinRange | undefined;
  readonly givesPairs: boolean;
  readonly keepsProbe: Kept;
  readonly keepsBuild: Kept;
  readonly mark: Attribute | undefined;
  /** Each partition joins with the same partition of the build side; otherwise with all of it. */
  readonly isPartitioned: boolean;
  /** Both sides ascend by their keys, and are merged without a hash table. */
  readonly isMerge: boolean;
}

/**
 * The one key of a `range` is a sort key, and its partitions follow each other in that order. The rows of `spread`
 * are dealt out evenly. A `hash` with `buckets` puts each row where a table with that many would have it.
 */
export type Partitioning =
  | { readonly kind: 'hash' | 'range'; readonly keys: readonly Attribute[]; readonly buckets?: number | undefined }
  | { readonly kind: 'single' | 'broadcast' | 'spread' };

export interface ExchangeOp {
  readonly kind: 'Exchange';
  readonly id: number;
  readonly partitioning: Partitioning;
  /** Other parts of the query read the same rows, so none may be filtered or trimmed for this one. */
  readonly isShared?: boolean;
}

export interface ScanOp extends ScanArgs {
  readonly kind: 'Scan';
  /** Partition `i` is the whole of the table's bucket `i`. */
  readonly isByBucket?: boolean;
  /** The filters rule out the others. */
  readonly onlyBuckets?: readonly number[] | undefined;
}

export type ValuesOp = {
  readonly kind: 'Values';
  readonly columns: readonly Attribute[];
  readonly rows: readonly (readonly Value[])[];
};
export type ProjectOp = { readonly kind: 'Project' } & Project['args'];
export type GenerateOp = { readonly kind: 'Generate' } & GenerateArgs;
export type ExpandOp = { readonly kind: 'Expand' } & Expand['args'];
/** With a `rangeKey` its input comes from a range exchange on that sort key, and each partition is sorted alone. */
export type SortOp = { readonly kind: 'Sort'; readonly rangeKey?: Attribute } & Sort['args'];
export type LimitOp = { readonly kind: 'Limit' } & Limit['args'];
export type UnionOp = { readonly kind: 'Union' } & Union['args'];

/** Runs all the partitions of its child in one task, or makes fewer `buckets` of those that are equal modulo that. */
export interface CoalesceOp {
  readonly kind: 'Coalesce';
  readonly buckets?: number | undefined;
  /** Each of the `buckets` is a run of the child's partitions instead, so the rows keep their order. */
  readonly joinsNeighbours?: boolean;
}

/** Takes all the batches of its input, which it may keep, and gives any batches. */
export type BatchTransform = (
  batches: AsyncIterable<Batch>,
  context: { readonly signal: AbortSignal; readonly batchSize: number; readonly timeZone: string },
) => AsyncIterable<Batch>;

/** Runs JavaScript over batches. A function cannot be sent to a thread, so its stage runs on the calling one. */
export interface MapBatchesOp {
  readonly kind: 'MapBatches';
  /** For plans and errors. */
  readonly name: string;
  /** The columns of the batches that `transform` takes. */
  readonly inputs: readonly Attribute[];
  /** The columns of the batches that it gives. One whose values it changes must not have the id of an input. */
  readonly columns: readonly Attribute[];
  readonly transform: BatchTransform;
}

/** The operators that work within a stage, on the rows of their children. */
export type LocalOp =
  | ValuesOp
  | FilterOp
  | ProjectOp
  | ExpandOp
  | GenerateOp
  | AggregateOp
  | WindowOp
  | JoinOp
  | SortOp
  | LimitOp
  | UnionOp
  | CoalesceOp;

export type PhysicalOp = LocalOp | ScanOp | ExchangeOp | MapBatchesOp;

/** How a query will run. Apart from its tables and batch transforms, it is plain data. */
export interface PhysicalPlan {
  readonly op: PhysicalOp;
  readonly children: readonly PhysicalPlan[];
  /** In a finished plan, only the columns that are used further up. */
  readonly output: readonly Attribute[];
  readonly estimatedRows: number;
  /** The expected nanoseconds, children included. */
  readonly cost?: number | undefined;
}

/** The rows that finished exchanges turned out to have, by id. */
export type MeasuredRows = ReadonlyMap<number, number>;

/** The plan of a whole query, which may change while it runs. */
export interface QueryPlan extends PhysicalPlan {
  /** A plan to go on with, if the measurements call for one. It reads finished exchanges under their ids. */
  adapt?(measured: MeasuredRows): QueryPlan | undefined;
}
