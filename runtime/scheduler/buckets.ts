import type { ScanOp } from '../../catalyst/planner/physical-plan.ts';
import { range } from '../../core/collections.ts';
import { invariant } from '../../core/errors.ts';
import type { StageNode } from './stage.ts';

/** What a scan reads of its table's partitions. If it goes by bucket, each of its own is a list of the table's. */
export function arrangedByBucket(scan: ScanOp, pieces: readonly unknown[]): readonly unknown[] {
  const { table, onlyBuckets, isByBucket } = scan;
  if (!table.partitioning || !(onlyBuckets || isByBucket)) return pieces;
  const buckets = range(table.partitioning.count).map((): unknown[] => []);
  for (const piece of pieces) {
    const bucket = table.partitioning.bucketOf(piece);
    invariant(buckets[bucket], `A partition is in bucket ${bucket} of ${buckets.length}`);
    if (onlyBuckets?.includes(bucket) ?? true) buckets[bucket].push(piece);
  }
  return isByBucket ? buckets : buckets.flat();
}

/** Whether a stage reads rows that were sent to a table's buckets, each of which must stay a partition of its own. */
export const readsBuckets = ({ op, children }: StageNode): boolean =>
  op.kind === 'Read' ? op.buckets !== undefined : children.some(readsBuckets);
