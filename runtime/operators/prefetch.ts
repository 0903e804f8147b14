/**
 * WebAssembly has no prefetch. But a short loop that does nothing else than load from a hash table has many cache
 * misses under way at once, which the longer loop that compares keys cannot. So it goes first, a strip of rows at a time.
 */
import { type Bytes, formOf, type SqlValue } from '../../catalyst/codegen/sql-value.ts';
import type { I32 } from '../../core/wasm/binary.ts';
import type { Staged } from '../../core/wasm/staged.ts';

/** What this many rows touch stays in the processor's cache until it is used. */
export const STRIP_ROWS = 512;

/** A table of up to this many rows is in the cache anyway. */
export const MAX_CACHED_ROWS = 8192;

export type RowLoop = (body: (index: Staged<I32>) => void) => void;

/** Gives `body` a loop over each strip of the rows up to `count`, which it may use several times. */
export function forEachStrip(count: Staged<I32>, body: (forEachRow: RowLoop) => void): void {
  const { g } = count;
  const first = g.variable(g.i32(0));
  g.while(
    () => first.ltU(count),
    () => {
      const end = first.add(STRIP_ROWS).min(count);
      body((visit) => {
        const index = g.variable(first);
        g.loop((again) => {
          visit(index);
          index.increment();
          again.jumpIf(index.ltU(end));
        });
      });
      first.set(end);
    },
  );
}

/** Loads the ends of those values that are byte strings. V8 keeps a load whose result is unused, since it could trap. */
export function prefetchBytes(values: readonly SqlValue[]): void {
  for (const { payload } of values.filter(({ type }) => formOf(type) === 'bytes')) {
    const { start, length } = payload as Bytes;
    start.g.load('u8', start);
    start.g.load('u8', start.add(length));
  }
}
