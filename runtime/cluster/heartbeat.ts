import { setTimeout } from 'node:timers/promises';

export const HEARTBEAT_INTERVAL = 500;

/** A process that is silent for this long is taken for dead. */
export const HEARTBEAT_TIMEOUT = 3000;

/** Runs `step` at intervals until `signal` is aborted, without keeping the process alive. A failed step is not the last. */
export async function repeat(step: () => Promise<unknown>, interval: number, signal: AbortSignal): Promise<void> {
  for (;;) {
    await setTimeout(interval, undefined, { ref: false });
    if (signal.aborted) return;
    await step().catch(() => {});
  }
}

/** The pool's sockets and timers let a process end, which it must not while it waits for `work`. */
export function holdingProcess<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => {}, HEARTBEAT_TIMEOUT);
  return work.finally(() => clearInterval(timer));
}
