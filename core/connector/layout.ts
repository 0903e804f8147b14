/** How a table's rows are arranged. Unlike statistics these are promises: a wrong one gives wrong answers. */
import { sameName } from '../names.ts';
import type { Schema } from '../types.ts';
import type { Table } from './table.ts';

/** A row's bucket is `pmod(hash(columns…), count)`, with Spark's Murmur3 `hash`. Stored data rests on it. */
export const BUCKET_HASH = 'spark-murmur3';

export const MAX_BUCKETS = 4096;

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

export interface SortColumn {
  readonly column: string;
  /** NULL is the least value. */
  readonly descending: boolean;
}

/** How a table is to keep its rows, by the names of its columns. */
export interface Layout {
  /** A file has one value of each. */
  readonly partitionedBy: readonly string[];
  readonly buckets?: { readonly columns: readonly string[]; readonly count: number } | undefined;
  readonly sortedBy: readonly SortColumn[];
}

/** The order in which the rows of each bucket are written. */
export const orderOfLayout = ({ partitionedBy, sortedBy }: Layout): SortColumn[] => [
  ...partitionedBy.map((column) => ({ column, descending: false })),
  ...sortedBy,
];

export const positionsOf = (names: readonly string[], schema: Schema): number[] =>
  names.map((name) => schema.findIndex((field) => sameName(field.name, name)));

/** What a table of this layout promises. It is not `isSorted` once a bucket has the rows of several writes. */
export function promisesOf(
  layout: Layout,
  schema: Schema,
  isSorted: boolean,
): Pick<Table<{ readonly bucket: number }>, 'partitioning' | 'ordering'> {
  const { buckets } = layout;
  const ordering = orderOfLayout(layout).map(({ column, descending }) => ({
    column: positionsOf([column], schema)[0],
    descending,
    nullsFirst: !descending,
  }));
  return {
    partitioning: buckets && {
      columns: positionsOf(buckets.columns, schema),
      count: buckets.count,
      hash: BUCKET_HASH,
      bucketOf: ({ bucket }) => bucket,
    },
    ordering: isSorted && ordering.length > 0 ? ordering : undefined,
  };
}
