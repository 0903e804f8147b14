import { getHeapStatistics } from 'node:v8';
import { defineError } from '../../core/errors.ts';

/** Below this many rows, a result is not what fills the heap. */
const MIN_ROWS = 10_000;
/** The heap's limit counts the young generation, where a result cannot stay. It is of this size at most. */
const YOUNG_GENERATION = 192 * 2 ** 20;
const MOST_OF_HEAP = 0.85;

const resultTooLarge = defineError(
  'RESULT_TOO_LARGE',
  (p: { rows: number }) =>
    `The result is too large for the JavaScript heap, which is nearly full after ${p.rows} rows. ` +
    'Stream it with `for await (const row of dataFrame)`, or write it to a file.',
);

/** Fails while that is still possible: a full heap ends the process. */
export function checkHeap(rows: number): void {
  if (rows < MIN_ROWS) return;
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  if (used > MOST_OF_HEAP * Math.max(limit - YOUNG_GENERATION, limit / 4)) throw resultTooLarge({ rows });
}
