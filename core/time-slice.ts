import { setImmediate } from 'node:timers/promises';

/** How long work may hold its thread's event loop, in milliseconds. */
const TIME_SLICE = 10;

let sliceEnd = 0;

export const isSliceOver = (): boolean => performance.now() > sliceEnd;

/** Lets whatever else is waiting on this thread run. */
export async function nextSlice(): Promise<void> {
  await setImmediate();
  sliceEnd = performance.now() + TIME_SLICE;
}
