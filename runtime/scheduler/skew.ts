import { range, sumOf } from '../../core/collections.ts';
import { type OutputBlock, rowRangeOf, rowsIn, type StageNode } from './stage.ts';

/** Rows `index` of `count` equal parts of a partition. */
export interface Slice {
  readonly partition: number;
  readonly index: number;
  readonly count: number;
}

/** Each slice of the input `input` is a partition of its own, and meets the whole partition of every other input. */
export interface Split {
  readonly input: number;
  readonly slices: readonly Slice[];
}

/** A partition is skewed if it has this many times the average number of rows. */
const SKEW_FACTOR = 3;
const MIN_SLICE_ROWS = 32_768;

/** The shuffled input that streams through the whole stage, if no operator needs its equal keys in one partition. */
function streamedInput({ op, children: [child, build] }: StageNode): number | undefined {
  if (op.kind === 'Read') return op.isPartitioned && !op.buckets ? op.input : undefined;
  const isRowByRow =
    op.kind === 'Filter' ||
    op.kind === 'Project' ||
    (op.kind === 'HashAggregate' && op.phase === 'partial') ||
    (op.kind === 'Join' && !op.keepsBuild && build.op.kind === 'Read');
  return isRowByRow ? streamedInput(child) : undefined;
}

/** Cuts up the partitions of a join's probe side that would each keep one thread busy long after the others. */
export function splitSkewed(
  root: StageNode,
  inputs: readonly (readonly OutputBlock[])[],
  partitionCount: number,
): Split | undefined {
  const input = streamedInput(root);
  if (input === undefined) return undefined;
  const usualRows = Math.max(rowsIn(inputs[input]) / partitionCount, MIN_SLICE_ROWS);
  const slices = range(partitionCount).flatMap((partition) => {
    const rows = sumOf(inputs[input], (block) => {
      const [start, end] = rowRangeOf(block, partition, partitionCount);
      return end - start;
    });
    const count = rows > SKEW_FACTOR * usualRows ? Math.ceil(rows / usualRows) : 1;
    return range(count).map((index) => ({ partition, index, count }));
  });
  return slices.length > partitionCount ? { input, slices } : undefined;
}
