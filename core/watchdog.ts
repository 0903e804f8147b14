/** Time limits for work that does not pause, such as a costly function over one chunk. */
import { defineError } from './errors.ts';

export interface TimeLimit {
  /** As `Date.now()` counts, which all threads agree on. */
  readonly endsAt: number;
  /** The milliseconds that were allowed. */
  readonly limit: number;
}

export const timedOut = defineError(
  'TIME_LIMIT_EXCEEDED',
  (p: { limit: number }) => `The query took more than its limit of ${p.limit} ms.`,
);

let current: TimeLimit | undefined;

export function watched<T>(limit: TimeLimit | undefined, work: () => T): T {
  if (!limit) return work();
  const outer = current;
  current = limit;
  try {
    return work();
  } finally {
    current = outer;
  }
}

/** Loops that a query's text can make as long as it likes call this as they go. */
export function checkTime(): void {
  if (current && Date.now() > current.endsAt) throw timedOut({ limit: current.limit });
}
