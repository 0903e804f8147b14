import type { TaskContext } from '../executors/task-context.ts';
import type { StageNode, StageOp } from '../scheduler/stage.ts';
import type { Chunk } from '../vectors/chunk.ts';

/**
 * An operator that is ready to run, with its kernels and buffers. It gives the rows of some partitions, never as an
 * empty chunk, and does no work until the next chunk is asked for: that is what pausing and backpressure rest on.
 * It may be run again for other partitions.
 *
 * Its generators are methods or top-level functions, never closures. V8 gives each closure of a generator a hidden class
 * of its own, which is slow to make and keeps all that the closure refers to alive until a full collection.
 */
export type Pipeline = (partitions: Iterable<number>) => AsyncIterable<Chunk>;

export type Operator<Op extends StageOp> = (
  node: StageNode<Op>,
  children: readonly Pipeline[],
  context: TaskContext,
) => Pipeline;

async function* oneByOne(pipeline: Pipeline, partitions: Iterable<number>): AsyncGenerator<Chunk> {
  for (const partition of partitions) yield* pipeline([partition]);
}

/** Runs `pipeline` for one partition at a time, as an operator must whose groups or matches lie within a partition. */
export const byPartition =
  (pipeline: Pipeline): Pipeline =>
  (partitions) =>
    oneByOne(pipeline, partitions);

export async function* changed(chunks: AsyncIterable<Chunk>, change: (chunk: Chunk) => Chunk): AsyncGenerator<Chunk> {
  for await (const chunk of chunks) yield change(chunk);
}

/** All that `each` makes of each chunk, with pauses for other work. */
export async function* multiplied(
  chunks: AsyncIterable<Chunk>,
  each: (chunk: Chunk) => Iterable<Chunk>,
  context: TaskContext,
): AsyncGenerator<Chunk> {
  for await (const chunk of chunks) yield* paced(each(chunk), context);
}

/** Gives chunks that take no waiting, with pauses for other work. */
export async function* paced(chunks: Iterable<Chunk>, context: TaskContext): AsyncGenerator<Chunk> {
  for (const chunk of chunks) {
    yield chunk;
    if (context.shouldPause) await context.pause();
  }
}
