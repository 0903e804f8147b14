import type { ValuesOp } from '../../catalyst/planner/physical-plan.ts';
import { readBlock } from '../../core/columns/block.ts';
import { columnOf } from '../../core/columns/values.ts';
import type { TaskContext } from '../executors/task-context.ts';
import { type OutputBlock, partOf, type ReadOp, rowRangeOf } from '../scheduler/stage.ts';
import { BatchLoader } from '../vectors/batch-loader.ts';
import type { Operator, Pipeline } from './pipeline.ts';

/** Reads one of the stage's inputs: by partition, or all of it as one. */
export function readInput(context: TaskContext, input: number, isPartitioned: boolean): Pipeline {
  const { stage, inputs, shufflePartitions, split } = context.task;
  const loader = new BatchLoader(context.arena, stage.inputs[input], context.batchSize);
  const rowsOf = (block: OutputBlock, partition: number): [number, number] => {
    if (!isPartitioned) return [0, block.rowCount];
    const slice = split?.slices[partition];
    const rows = rowRangeOf(block, slice?.partition ?? partition, shufflePartitions);
    return slice && input === split?.input ? partOf(rows, slice.index, slice.count) : rows;
  };
  return async function* (partitions) {
    for (const partition of partitions) {
      for (const block of inputs[input]) {
        const [start, end] = rowsOf(block, partition);
        for (const chunk of start < end ? loader.chunks(readBlock(block, start, end)) : []) {
          yield chunk;
          if (context.shouldPause) await context.pause();
        }
      }
    }
  };
}

export const read: Operator<ReadOp> = ({ op }, _, context) => readInput(context, op.input, op.isPartitioned);

export const values: Operator<ValuesOp> = ({ op: { columns, rows } }, _, context) => {
  const loader = new BatchLoader(context.arena, columns, context.batchSize);
  const batch = {
    rowCount: rows.length,
    column: (index: number) =>
      columnOf(
        columns[index].type,
        rows.map((row) => row[index]),
      ),
  };
  return async function* (partitions) {
    for (const _partition of partitions) yield* loader.chunks(batch);
  };
};
