import type { Block } from '../../../core/columns/block.ts';
import { isSliceOver, nextSlice } from '../../../core/time-slice.ts';
import type { Endpoint } from '../endpoint.ts';
import { ROUTES, type Slice } from '../protocol.ts';
import { frameOf, MISSING_FRAME } from './frames.ts';

/** The blocks that this process has made for a query, by attempt. Only the query's token finds them. */
export type FindHeld = (token: string) => ReadonlyMap<string, readonly Block[]> | undefined;

function frameOrMissing(block: Block | undefined, isWanted: readonly boolean[], { start, end }: Slice): Uint8Array {
  if (!block || start > end || end > block.rowCount) return MISSING_FRAME;
  try {
    return frameOf(block, isWanted, start, end);
  } catch {
    // Its file is gone or damaged. The driver will have it made again.
    return MISSING_FRAME;
  }
}

export function serveBlocks(endpoint: Endpoint, findHeld: FindHeld): void {
  endpoint.serveStream(ROUTES.blocks, findHeld, async function* (held, { slices, isWanted }) {
    for (const slice of slices) {
      yield frameOrMissing(held.get(slice.attempt)?.[slice.index], isWanted, slice);
      if (isSliceOver()) await nextSlice();
    }
  });
}
