import type { ScanOp } from '../../catalyst/planner/physical-plan.ts';
import { nextPowerOfTwo, sumOf } from '../../core/collections.ts';
import { BUCKET_COUNT, bytesIn, type OutputBlock, rowsIn, type StageNode } from './stage.ts';
import type { Task } from './task.ts';

/** Below this many rows, a stage is done before another thread could help. */
export const MIN_PARALLEL_ROWS = 40_000;

/** Keeps the hash table of one partition within the processor's cache. */
const ROWS_PER_PARTITION = 65_536;

/** The share of the memory limit that the blocks of the partitions being worked on may take. Tables take more. */
const WORKING_SHARE = 1 / 24;

/** A table of unknown size counts as large enough to share out. */
export const inputRowsOf = ({ inputs }: Task, scans: readonly ScanOp[]): number =>
  sumOf(inputs, rowsIn) + sumOf(scans, ({ table }) => table.statistics?.rowCount ?? MIN_PARALLEL_ROWS);

/** The blocks that a stage reads by partition. */
export function shuffledBlocks({ op, children }: StageNode, inputs: Task['inputs']): readonly OutputBlock[] {
  if (op.kind === 'Read') return op.isPartitioned ? inputs[op.input] : [];
  return children.flatMap((child) => shuffledBlocks(child, inputs));
}

export function shufflePartitionCount(
  blocks: readonly OutputBlock[],
  { threads, memoryLimit }: { threads: number; memoryLimit: number },
  sinkBatchRows = 0,
): number {
  const rows = rowsIn(blocks);
  // Each partition of a write becomes a file, which should have several row groups.
  const wantedRows = Math.max(ROWS_PER_PARTITION, 4 * sinkBatchRows);
  const toFitMemory = (bytesIn(blocks) * threads) / (WORKING_SHARE * memoryLimit);
  const toShareWork = rows < MIN_PARALLEL_ROWS ? 1 : 4 * threads;
  return Math.min(nextPowerOfTwo(Math.max(rows / wantedRows, toFitMemory, toShareWork)), BUCKET_COUNT);
}
