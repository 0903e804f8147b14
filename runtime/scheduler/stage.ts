import type { Attribute } from '../../catalyst/expressions/expression.ts';
import type { LocalOp, MapBatchesOp, Partitioning } from '../../catalyst/planner/physical-plan.ts';
import { rememberingFor, sumOf } from '../../core/collections.ts';
import type { Block } from '../../core/columns/block.ts';
import type { ScanRequest } from '../../core/connector/table.ts';
import type { Bounds } from '../../core/storage.ts';

/** Changes whenever a stage or a block would be misread by a process of another version. */
export const STAGE_VERSION = 2;

export interface SourceOp {
  readonly kind: 'Source';
  /** The position in the task's `sources`. */
  readonly source: number;
  readonly columns: readonly Attribute[];
  readonly request: ScanRequest;
  /** Tells the stage from one that reads the same rows in the table's own partitions. */
  readonly isByBucket?: boolean | undefined;
}

/** Reads the output of an earlier stage: one share of a hash exchange for each partition, or else all of it. */
export interface ReadOp {
  readonly kind: 'Read';
  /** The position in the stage's `inputs`. */
  readonly input: number;
  readonly isPartitioned: boolean;
  /** The rows were sent to this many buckets of a table. */
  readonly buckets?: number | undefined;
}

/** Its `transform` is a position in the task's `transforms`. */
export type TransformOp = Omit<MapBatchesOp, 'transform'> & { readonly transform: number };

/** A runtime filter's `source` is a position in the stage's `inputs`. */
export type StageOp = LocalOp | SourceOp | ReadOp | TransformOp;

export interface StageNode<Op extends StageOp = StageOp> {
  readonly op: Op;
  readonly children: readonly StageNode[];
  readonly output: readonly Attribute[];
}

/** `result` blocks go to the user, and `cache` blocks are compressed and outlive the query. */
export type Destination = Partitioning | { readonly kind: 'result' | 'cache' };

/** The part of a plan between exchanges. It is plain data, unless it calls a user's JavaScript function. */
export interface Stage {
  readonly version: typeof STAGE_VERSION;
  readonly root: StageNode;
  readonly destination: Destination;
  /** The columns of the blocks of each earlier stage that this one reads. */
  readonly inputs: readonly (readonly Attribute[])[];
}

/** Which column of its blocks is the key, if the stage fills a range exchange. */
export const rangeKeyOf = ({ root, destination }: Stage): number | undefined =>
  destination.kind === 'range' ? root.output.findIndex(({ id }) => id === destination.keys[0].id) : undefined;

export function objectsIn(stage: Stage): object[] {
  const parts = new Set<object>([stage]);
  for (const part of parts) {
    for (const value of Object.values(part)) {
      if (typeof value === 'object' && value !== null && !ArrayBuffer.isView(value)) parts.add(value);
    }
  }
  return [...parts];
}

/** Whether a stage calls a JavaScript function, which ties it to the calling thread. */
export const holdsCode = rememberingFor((stage: Stage): boolean =>
  objectsIn(stage).some((part) => Object.values(part).some((value) => typeof value === 'function')),
);

/** Rows that a task gave. */
export interface OutputBlock extends Block {
  /** The partition that the rows came from, which orders the blocks of different tasks. */
  readonly partition: number;
  /** In a hash exchange the rows are grouped by bucket, and this has where each bucket ends. */
  readonly bucketEnds?: readonly number[] | undefined;
  /** Set if `bytes` has only these rows, as when a task has fetched its share from another machine. */
  readonly heldRows?: readonly [number, number] | undefined;
  /** In a cache, the least and greatest value of each integer column. */
  readonly bounds?: readonly (Bounds | undefined)[] | undefined;
  /** In a cache, a sketch of each column's distinct values. */
  readonly sketches?: readonly Uint8Array[] | undefined;
  /** In a write, what the sink gave for the partition's rows. The block then has no columns. */
  readonly receipt?: unknown;
}

export const rowsIn = (blocks: readonly OutputBlock[]): number => sumOf(blocks, (block) => block.rowCount);

export const bytesIn = (blocks: readonly OutputBlock[]): number =>
  sumOf(blocks, ({ bytes, file, remote }) => (file ?? remote)?.size ?? bytes.length);

/** A hash exchange always has this many buckets. How many make a partition is decided once their sizes are known. */
export const BUCKET_COUNT = 256;

/** The start and end of part `index` of `count` equal parts of a range of rows. */
export function partOf([start, end]: readonly [number, number], index: number, count: number): [number, number] {
  const boundary = (part: number): number => start + Math.floor(((end - start) * part) / count);
  return [boundary(index), boundary(index + 1)];
}

/** The rows of a block that belong to one of `count` partitions. A block without buckets is shared out evenly. */
export function rowRangeOf({ bucketEnds, rowCount }: OutputBlock, partition: number, count: number): [number, number] {
  if (!bucketEnds) return partOf([0, rowCount], partition, count);
  const buckets = BUCKET_COUNT / count;
  return [bucketEnds[partition * buckets - 1] ?? 0, bucketEnds[(partition + 1) * buckets - 1]];
}
