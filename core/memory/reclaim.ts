/** Gives a thread's memory back to the system. */

const IDLE_MILLISECONDS = 10_000;
const SECOND_COLLECTION_DELAY = 2000;

/** V8 starts a full collection once array buffers have grown by this much since the last. */
const COLLECTION_THRESHOLD = 64 << 20;

const cleanUps: (() => void)[] = [];
let idleTimer: NodeJS.Timeout | undefined;
let garbage = 0;
let requests = 0;

/** `cleanUp` runs each time that the thread has had no work for a while. */
export function whenIdle(cleanUp: () => void): void {
  cleanUps.push(cleanUp);
}

export function noteWork(): void {
  idleTimer = idleTimer?.refresh() ?? setTimeout(cleanUpAll, IDLE_MILLISECONDS).unref();
}

function cleanUpAll(): void {
  const before = requests;
  for (const cleanUp of cleanUps) cleanUp();
  // A collection that starts at once finds some of the garbage still on the stack.
  if (requests > before) setTimeout(requestCollection, SECOND_COLLECTION_DELAY).unref();
}

/**
 * The collector does not count shared memory, and may never run for it. It does count an array buffer, which takes no
 * memory as long as nothing touches it.
 */
export function requestCollection(): void {
  garbage = 0;
  requests++;
  new ArrayBuffer(4 * COLLECTION_THRESHOLD);
}

/** Says that this thread has let go of `size` bytes of shared memory. */
export function noteGarbage(size: number): void {
  garbage += size;
  if (garbage >= COLLECTION_THRESHOLD) requestCollection();
}
