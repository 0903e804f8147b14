import type { TaskContext } from '../executors/task-context.ts';
import type { StageNode, StageOp } from '../scheduler/stage.ts';
import type { Chunk } from '../vectors/chunk.ts';

/**
 * An operator that is ready to run, with its kernels and buffers. It gives the rows of some partitions, never as an
 * empty chunk, and does no work until the next chunk is asked for: that is what pausing and backpressure rest on.
 * It may be run again for other partitions.
 */
export type Pipeline = (partitions: Iterable<number>) => AsyncIterable<Chunk>;

export type Operator<Op extends StageOp> = (
  node: StageNode<Op>,
  children: readonly Pipeline[],
  context: TaskContext,
) => Pipeline;

/** Runs `pipeline` for one partition at a time, as an operator must whose groups or matches lie within a partition. */
export const byPartition = (pipeline: Pipeline): Pipeline =>
  async function* (partitions) {
    for (const partition of partitions) yield* pipeline([partition]);
  };
