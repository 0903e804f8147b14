import { setTimeout } from 'node:timers/promises';
import type { Batch } from '../../core/columns/batch.ts';
import { retryDelayOf } from '../../core/connector/retry.ts';
import { type ScanContext, type Table, withRevision } from '../../core/connector/table.ts';
import { defineError, messageOf, type QuernError } from '../../core/errors.ts';

/** A checkpoint that follows new rows starts the count again. */
const MAX_TRIES = 5;
const MAX_DELAY = 60_000;

const gaveUp = defineError(
  'SOURCE_FAILED',
  (p: { source: string; reason: string; why: string }) => `Reading ${p.source} failed: ${p.reason} (${p.why})`,
);

/**
 * Scans, and after a retryable error scans again from the last checkpoint. If rows have gone on since then they would
 * come twice, so the whole query is asked to start again, once for each source.
 */
export async function* scanWithRetries(
  table: Pick<Table, 'scan' | 'readsOnce'>,
  context: Omit<ScanContext, 'checkpoint'>,
  source: string,
): AsyncGenerator<Batch> {
  let cursor: unknown;
  let isAtCheckpoint = true;
  let tries = 0;
  const checkpoint = (next: unknown): void => {
    if (!isAtCheckpoint) tries = 1;
    [cursor, isAtCheckpoint] = [next, true];
  };
  for (;;) {
    try {
      tries++;
      for await (const batch of table.scan({ ...context, cursor, checkpoint })) {
        isAtCheckpoint &&= batch.rowCount === 0;
        yield batch;
      }
      // A source may answer an abort by ending early.
      context.signal.throwIfAborted();
      return;
    } catch (cause) {
      const delay = retryDelayOf(cause);
      if (delay === undefined) throw cause;
      const failure = (why: string): QuernError => gaveUp({ source, reason: messageOf(cause), why }, { cause });
      if (tries >= MAX_TRIES) throw failure(`it was tried ${MAX_TRIES} times`);
      if (delay > MAX_DELAY) throw failure(`it asks for a wait of over ${MAX_DELAY / 1000} s`);
      // Rows that it had taken but not yet given may be gone.
      if (table.readsOnce && (cursor === undefined || !isAtCheckpoint)) throw failure('it can be read only once');
      await setTimeout(delay || 0, undefined, { signal: context.signal });
      if (!isAtCheckpoint) throw withRevision(failure('it cannot go on from where it stopped'), { retried: source });
    }
  }
}
