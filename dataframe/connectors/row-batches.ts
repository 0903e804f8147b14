import { addAbortListener } from 'node:events';
import type { Batch } from '../../core/columns/batch.ts';
import { type Resumable, retryDelayOf } from '../../core/connector/retry.ts';
import type { Rows } from '../../core/connector/rows.ts';
import type { ScanContext } from '../../core/connector/table.ts';
import { defineError, QuernError } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import type { Schema } from '../../core/types.ts';
import { describeValue } from '../../core/values/from-js.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import { objectsBatch } from '../../sources/objects/objects-batch.ts';
import { isRow, snapshotOf } from '../../sources/objects/rows.ts';

const notAnObject = defineError(
  'INVALID_ROW',
  (p: { source: string; value: string }) => `${p.source} gave ${p.value}, but each row must be an object.`,
);

const badValue = defineError(
  'VALUE_TYPE_MISMATCH',
  (p: { source: string; column: string; reason: string }) =>
    `In a row of ${p.source}, ${quoteName(p.column)}: ${p.reason}`,
);

const MAX_BATCH_ROWS = 8192;

/** In milliseconds. The rows of a slow source go on without waiting for a full batch. */
const MAX_GATHERING_TIME = 10;

interface Gathering extends Pick<ScanContext, 'checkpoint' | 'limit' | 'signal'> {
  readonly name: string;
  readonly wanted: Schema;
  readonly zone: TimeZone;
}

function batchOf(rows: readonly object[], { name: source, wanted, zone }: Gathering): Batch {
  const batch = objectsBatch(rows, wanted, zone);
  return {
    rowCount: rows.length,
    column(index) {
      try {
        return batch.column(index);
      } catch (error) {
        if (!(error instanceof QuernError && 'reason' in error.params)) throw error;
        throw badValue({ source, column: wanted[index].name, reason: String(error.params.reason) });
      }
    },
  };
}

/** Gathers rows into batches, and passes each checkpoint on once the rows before it have gone. */
async function* gather(
  start: (checkpoint: Resumable['checkpoint']) => Rows | Promise<Rows>,
  gathering: Gathering,
): AsyncGenerator<Batch> {
  const { name, limit = Number.POSITIVE_INFINITY } = gathering;
  const held: object[] = [];
  let mark: { cursor: unknown; rowCount: number } | undefined;
  let [total, lastSent] = [0, Date.now()];

  function* send(count: number): Generator<Batch> {
    if (count > 0) yield batchOf(held.splice(0, count), gathering);
    lastSent = Date.now();
  }

  function* passCheckpoint(): Generator<Batch> {
    if (!mark) return;
    yield* send(mark.rowCount);
    gathering.checkpoint(mark.cursor);
    mark = undefined;
  }

  function hold(row: unknown): void {
    if (!isRow(row)) throw notAnObject({ source: name, value: describeValue(row) });
    held.push(row);
    total++;
  }

  try {
    const items = await start((cursor) => {
      mark = { cursor, rowCount: held.length };
    });
    for await (const item of items) {
      if (mark) yield* passCheckpoint();
      const isPage = Array.isArray(item);
      if (isPage) item.forEach(hold);
      else hold(isRow(item) ? snapshotOf(item) : item);
      if (total >= limit) break;
      if (!isPage && held.length < MAX_BATCH_ROWS && Date.now() - lastSent < MAX_GATHERING_TIME) continue;
      yield* send(held.length);
    }
  } catch (error) {
    // The rows held since the checkpoint are dropped, as the retry gives them again.
    if (retryDelayOf(error) !== undefined) yield* passCheckpoint();
    throw error;
  }
  yield* send(held.length);
}

/** An abort does not wait for a source that ignores its signal. That source is ended when it next yields. */
export async function* rowBatches(start: Parameters<typeof gather>[0], gathering: Gathering): AsyncGenerator<Batch> {
  const { signal } = gathering;
  const batches = gather(start, gathering);
  let interrupt: (reason: unknown) => void = () => {};
  const listener = addAbortListener(signal, () => interrupt(signal.reason));
  try {
    for (;;) {
      signal.throwIfAborted();
      const { done, value } = await new Promise<IteratorResult<Batch>>((resolve, reject) => {
        interrupt = reject;
        batches.next().then(resolve, reject);
      });
      if (done) return;
      yield value;
    }
  } finally {
    listener[Symbol.dispose]();
    const ending = batches.return(undefined);
    if (signal.aborted) ending.catch(() => {});
    else await ending;
  }
}
