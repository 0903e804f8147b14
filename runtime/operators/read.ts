import type { ValuesOp } from '../../catalyst/planner/physical-plan.ts';
import type { Batch } from '../../core/columns/batch.ts';
import { readBlock } from '../../core/columns/block.ts';
import { columnOf } from '../../core/columns/values.ts';
import { invariant } from '../../core/errors.ts';
import type { TaskContext } from '../executors/task-context.ts';
import type { OutputBlock, ReadOp } from '../scheduler/stage.ts';
import { rowsReadOf } from '../scheduler/task.ts';
import { BatchLoader } from '../vectors/batch-loader.ts';
import type { Operator, Pipeline } from './pipeline.ts';

function readRows(block: OutputBlock, start: number, end: number): Batch {
  const [first, last] = block.heldRows ?? [0, end];
  invariant(first <= start && end <= last, 'A task reads rows that were not fetched');
  return readBlock(block, start - first, end - first);
}

/** Reads one of the stage's inputs: by partition, or all of it as one. */
export function readInput(context: TaskContext, input: number, isPartitioned: boolean): Pipeline {
  const { stage, inputs } = context.task;
  const loader = new BatchLoader(context.arena, stage.inputs[input], context.batchSize);
  return async function* (partitions) {
    for (const partition of partitions) {
      for (const block of inputs[input]) {
        const [start, end] = isPartitioned ? rowsReadOf(context.task, input, block, partition) : [0, block.rowCount];
        for (const chunk of start < end ? loader.chunks(readRows(block, start, end)) : []) {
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
