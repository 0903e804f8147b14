/** Shared by all copies of the package. */
const DELAY = Symbol.for('quern.retryDelay');

/** Marks an error, for a scan to throw, as worth another try after `delay` milliseconds. */
export const retryable = <E extends Error>(error: E, delay = 0): E => Object.assign(error, { [DELAY]: delay });

export const retryDelayOf = (error: unknown): number | undefined =>
  (error as { [DELAY]?: number } | null | undefined)?.[DELAY];

/** How a scan goes on after a `retryable` error. */
export interface Resumable {
  /** Says that a scan given `cursor` would go on from just after the rows yielded so far. */
  checkpoint(cursor: unknown): void;
  /** In a retry, the last checkpoint, if there was one. */
  readonly cursor?: unknown;
}
