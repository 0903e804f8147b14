/** How a table's rows are arranged. Unlike statistics these are promises: a wrong one gives wrong answers. */
import type { Table } from './table.ts';

/** A row's bucket is `pmod(hash(columns…), count)`, with Spark's Murmur3 `hash`. Stored data rests on it. */
export const BUCKET_HASH = 'spark-murmur3';

/** Rows with equal values in `columns` are in the same one of `count` buckets. */
export interface Bucketing<Partition = unknown> {
  /** Positions in the schema. */
  readonly columns: readonly number[];
  readonly count: number;
  /** The engine relies on the buckets only if this is `BUCKET_HASH`. */
  readonly hash: string;
  /** The bucket, counted from 0, of all the partition's rows. */
  bucketOf(partition: Partition): number;
}

/** All the rows of a table, with some of its columns, arranged in another way. */
export interface TableProjection {
  /** It must answer `pushdown` as the whole table does. It is not closed. */
  readonly table: Table;
  /** Where each of its columns is in the schema of the whole table. */
  readonly columns: readonly number[];
}
