import type { ValuesOp } from '../../catalyst/planner/physical-plan.ts';
import { flatMap } from '../../core/collections.ts';
import type { Batch } from '../../core/columns/batch.ts';
import { readBlock } from '../../core/columns/block.ts';
import { columnOf } from '../../core/columns/values.ts';
import { invariant } from '../../core/errors.ts';
import type { TaskContext } from '../executors/task-context.ts';
import type { OutputBlock, ReadOp } from '../scheduler/stage.ts';
import { rowsReadOf, type Task } from '../scheduler/task.ts';
import { BatchJoiner } from '../vectors/batch-joiner.ts';
import { BatchLoader } from '../vectors/batch-loader.ts';
import type { Chunk } from '../vectors/chunk.ts';
import { type Operator, type Pipeline, paced } from './pipeline.ts';

function readRows(block: OutputBlock, start: number, end: number): Batch {
  const [first, last] = block.heldRows ?? [0, end];
  invariant(first <= start && end <= last, 'A task reads rows that were not fetched');
  return readBlock(block, start - first, end - first);
}

function* batchesOf(task: Task, input: number, partition: number | undefined): Generator<Batch> {
  for (const block of task.inputs[input]) {
    const [start, end] = partition === undefined ? [0, block.rowCount] : rowsReadOf(task, input, block, partition);
    if (start < end) yield readRows(block, start, end);
  }
}

/** Reads one of the stage's inputs: by partition, or all of it as one. */
export function readInput(context: TaskContext, input: number, isPartitioned: boolean): Pipeline {
  const { task, batchSize } = context;
  const joiner = new BatchJoiner(context, task.stage.inputs[input], batchSize);
  const chunksOf = (partition: number): Iterable<Chunk> =>
    joiner.chunks(batchesOf(task, input, isPartitioned ? partition : undefined));
  return (partitions) => paced(flatMap(partitions, chunksOf), context);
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
  return (partitions) =>
    paced(
      flatMap(partitions, () => loader.chunks(batch)),
      context,
    );
};
