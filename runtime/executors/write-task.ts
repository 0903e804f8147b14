import { randomUUID } from 'node:crypto';
import { lazy } from '../../core/collections.ts';
import { type Batch, batchOfColumns } from '../../core/columns/batch.ts';
import type { Sink } from '../../core/connector/sink.ts';
import { defineError, messageOf, QuernError } from '../../core/errors.ts';
import { columnSketcher } from '../exchange/column-sketcher.ts';
import type { OutputBlock } from '../scheduler/stage.ts';
import type { TaskSink } from '../scheduler/task.ts';
import type { Chunk } from '../vectors/chunk.ts';
import { RowBuffer } from '../vectors/row-buffer.ts';
import { loadModule } from './load-module.ts';
import type { TaskContext } from './task-context.ts';

const BATCH_BYTES = 64 << 20;
const BATCH_SHARE_OF_LIMIT = 1 / 32;

const writeFailed = defineError(
  'TASK_WRITE_FAILED',
  (p: { target: string; reason: string }) => `Writing ${p.target} failed: ${p.reason}`,
);

/** Names the target in an error that a sink did not explain itself. */
export const sinkFailure = (target: string, error: unknown): QuernError =>
  error instanceof QuernError ? error : writeFailed({ target, reason: messageOf(error) }, { cause: error });

/** Hands the rows of each partition to the sink, and gives its receipt as a block without columns. */
export async function* writeToSink(
  rows: AsyncIterable<Chunk>,
  { name, writer, job, schema, batchRows = 1 }: TaskSink,
  context: TaskContext,
): AsyncGenerator<OutputBlock> {
  const sink: Pick<Sink, 'write'> = typeof writer === 'string' ? await loadModule(writer) : writer;
  const { stage, settings } = context.task;
  const batchBytes = Math.min(BATCH_BYTES, BATCH_SHARE_OF_LIMIT * settings.memoryLimit);
  const buffer = new RowBuffer(context, stage.root.output);
  const sketchers = lazy(() => stage.root.output.map((column) => columnSketcher(context, column)));
  const sketchOf = (column: number): Uint8Array => sketchers()[column](buffer.toChunk());
  const chunks = rows[Symbol.asyncIterator]();
  let next = await chunks.next();
  let rowCount = 0;
  let isFinished = false;
  const hasMore = (partition: number): boolean => !next.done && context.partition === partition;

  async function* batchesOf(partition: number): AsyncGenerator<Batch> {
    while (hasMore(partition)) {
      buffer.clear();
      while (hasMore(partition) && buffer.count < batchRows && buffer.size < batchBytes) {
        buffer.append(next.value);
        next = await chunks.next();
      }
      const columns = stage.root.output.map((column) => buffer.bufferOf(column).toColumn());
      if (buffer.count > 0) yield batchOfColumns(buffer.count, columns);
      rowCount += buffer.count;
      if (context.shouldPause) await context.pause();
    }
    isFinished = true;
  }

  try {
    while (!next.done) {
      const { partition, timeZone, signal } = context;
      const arena = context.arena.child();
      const attempt = { job, schema, partition, attempt: randomUUID(), timeZone, signal, arena, sketchOf };
      [rowCount, isFinished] = [0, false];
      const receipt = await sink.write(batchesOf(partition), attempt);
      if (!isFinished) throw new Error('the sink did not take all of its rows.');
      arena.dispose();
      yield { rowCount, bytes: new Uint8Array(), partition, receipt };
    }
  } catch (error) {
    throw sinkFailure(name, error);
  } finally {
    await chunks.return?.();
  }
}
