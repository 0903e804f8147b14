import type { ScanOp } from '../../catalyst/planner/physical-plan.ts';
import { range } from '../../core/collections.ts';
import { invariant } from '../../core/errors.ts';
import type { StageNode } from './stage.ts';
import type { Source } from './task.ts';

/** What a scan reads of its table's partitions: those of the buckets that it needs, one bucket after another. */
export function arrangedByBucket(
  scan: ScanOp,
  partitions: readonly unknown[],
): Pick<Source, 'partitions' | 'bucketEnds'> {
  const { table, onlyBuckets, isByBucket } = scan;
  if (!table.partitioning || !(onlyBuckets || isByBucket)) return { partitions };
  const buckets = range(table.partitioning.count).map((): unknown[] => []);
  for (const partition of partitions) {
    const bucket = table.partitioning.bucketOf(partition);
    invariant(buckets[bucket], `A partition is in bucket ${bucket} of ${buckets.length}`);
    if (onlyBuckets?.includes(bucket) ?? true) buckets[bucket].push(partition);
  }
  const bucketEnds: number[] = [];
  for (const bucket of buckets) bucketEnds.push((bucketEnds.at(-1) ?? 0) + bucket.length);
  return { partitions: buckets.flat(), bucketEnds: isByBucket ? bucketEnds : undefined };
}

/** Which of a source's partitions make up those of its stage from `first` up to `end`. */
export const scannedSpan = ({ bucketEnds }: Source, first: number, end: number): [number, number] =>
  bucketEnds ? [bucketEnds[first - 1] ?? 0, bucketEnds[end - 1] ?? 0] : [first, end];

/** Whether a stage reads rows that were sent to a table's buckets, each of which must stay a partition of its own. */
export const readsBuckets = ({ op, children }: StageNode): boolean =>
  op.kind === 'Read' ? op.buckets !== undefined : children.some(readsBuckets);
