import { setImmediate } from 'node:timers/promises';

/** How long work may hold its thread's event loop, in milliseconds. */
const TIME_SLICE = 10;

let sliceEnd = 0;
let lastLongTurn: Promise<void> = Promise.resolve();

export const isSliceOver = (): boolean => performance.now() > sliceEnd;

/**
 * Lets whatever else is waiting on this thread run. Work that `isLong` queues, and gets one slice in each turn of the
 * event loop between it all, so that timers, requests and short queries wait no longer for ten long ones than for one.
 */
export async function nextSlice({ isLong = false } = {}): Promise<void> {
  if (isLong) lastLongTurn = lastLongTurn.then(() => setImmediate());
  await (isLong ? lastLongTurn : setImmediate());
  sliceEnd = performance.now() + TIME_SLICE;
}
