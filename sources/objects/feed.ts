/** Rows that arrive over time. */
import { addAbortSignal, Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { Subscribable } from 'rxjs';
import { invalidArgument, limitExceeded } from '../../core/connector/index.ts';
import { checkRow, snapshotOf } from './rows.ts';

export type Feed<Row> = Iterable<Row> | AsyncIterable<Row> | Subscribable<Row>;

const MAX_BATCH_ROWS = 32_768;
/** An Observable cannot be slowed down, so its rows wait in memory. */
const MAX_WAITING_ROWS = 4_000_000;

export function checkFeed(feed: unknown): void {
  const isObject = typeof feed === 'object' && feed !== null;
  if (isObject && ('subscribe' in feed || Symbol.iterator in feed || Symbol.asyncIterator in feed)) return;
  throw invalidArgument({ detail: 'Rows must be given as an array, an iterable, an async iterable or an Observable' });
}

/** A stream that is destroyed drops what it holds, so a failure takes its place in the queue, behind the rows before it. */
class Failure {
  constructor(readonly error: unknown) {}
}

function subscribedTo(source: Subscribable<object>): Readable {
  const queue = new Readable({ objectMode: true, read() {} });
  let count = 0;
  const subscription = source.subscribe({
    next(row) {
      if (queue.readableLength > MAX_WAITING_ROWS) return;
      try {
        if (queue.readableLength === MAX_WAITING_ROWS)
          throw limitExceeded({ what: "The number of an Observable's waiting rows", limit: MAX_WAITING_ROWS });
        checkRow(row, count++);
        queue.push(snapshotOf(row));
      } catch (error) {
        queue.push(new Failure(error));
      }
    },
    error: (error) => queue.push(new Failure(error)),
    complete: () => queue.push(null),
  });
  return queue.once('close', () => subscription.unsubscribe());
}

async function* checked(rows: Iterable<object> | AsyncIterable<object>): AsyncGenerator<object> {
  let count = 0;
  try {
    for await (const row of rows) {
      checkRow(row, count++);
      yield snapshotOf(row);
    }
  } catch (error) {
    yield new Failure(error);
  }
}

/** Each batch has the rows that arrived while the one before it was in use. */
export async function* microBatches(feed: Feed<object>, signal?: AbortSignal): AsyncGenerator<object[]> {
  const queue =
    'subscribe' in feed ? subscribedTo(feed) : Readable.from(checked(feed), { highWaterMark: MAX_BATCH_ROWS });
  // Ending a Node stream's iterator would wait for its next row.
  if (feed instanceof Readable) signal?.addEventListener('abort', () => feed.destroy());
  try {
    for await (const first of signal ? addAbortSignal(signal, queue) : queue) {
      await setImmediate();
      const rows: object[] = [first];
      while (rows.length < MAX_BATCH_ROWS && !queue.destroyed && queue.readableLength > 0) rows.push(queue.read());
      const failed = rows.findIndex((row) => row instanceof Failure);
      if (failed !== 0) yield failed < 0 ? rows : rows.slice(0, failed);
      if (failed >= 0) throw (rows[failed] as Failure).error;
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  }
}
