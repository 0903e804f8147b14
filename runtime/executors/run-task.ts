import { invariant } from '../../core/errors.ts';
import { releaseOutput } from '../exchange/block-store.ts';
import { BlockWriter } from '../exchange/block-writer.ts';
import { openPipeline } from '../operators/open.ts';
import { type OutputBlock, STAGE_VERSION } from '../scheduler/stage.ts';
import { partitionCount, type Task } from '../scheduler/task.ts';
import { TaskContext } from './task-context.ts';
import { writeToSink } from './write-task.ts';

const endOf = (task: Task): number => task.endPartition ?? partitionCount(task.stage.root, task);

export const hasUnclaimed = (task: Task): boolean => Atomics.load(task.nextPartition, 0) < endOf(task);

function* claimed(context: TaskContext): Generator<number> {
  const [{ nextPartition }, end] = [context.task, endOf(context.task)];
  for (let next = Atomics.add(nextPartition, 0, 1); next < end; next = Atomics.add(nextPartition, 0, 1)) {
    context.partition = next;
    yield next;
  }
}

/** Runs the partitions that no other task takes first. With `reusesBlocks`, a block is valid until the next is asked for. */
export async function* runTask(task: Task, { reusesBlocks = false } = {}): AsyncGenerator<OutputBlock> {
  invariant(task.stage.version === STAGE_VERSION, 'A stage is of another version');
  const context = new TaskContext(task);
  try {
    const chunks = openPipeline(task.stage.root, context)(claimed(context));
    if (task.sink) return yield* writeToSink(chunks, task.sink, context);
    const writer = new BlockWriter(context, reusesBlocks);
    for await (const chunk of chunks) {
      for (const block of writer.write(chunk, context.partition)) {
        yield block;
        if (reusesBlocks) releaseOutput(task.outputId);
      }
    }
    yield* writer.flush();
  } finally {
    context.dispose();
  }
}

export async function collectTask(task: Task): Promise<OutputBlock[]> {
  const blocks: OutputBlock[] = [];
  for await (const block of runTask(task)) blocks.push(block);
  return blocks;
}
