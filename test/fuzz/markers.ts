/** What stands for the bytes that other queries have left in the heap. */
import { withArena } from '../../core/memory/arena.ts';

export const MARKERS = ['~Secret~', '^hIDDEN^'] as const;

const PIECE_SIZE = 16_384;

/** The heap gives out its lowest free addresses first, and a case is small. */
const MARKED_SIZE = 3 * 2 ** 20;

export function markHeap(marker: string): void {
  const piece = Buffer.alloc(PIECE_SIZE, marker);
  withArena((arena) => {
    for (let address = 0; address < MARKED_SIZE; ) {
      address = arena.allocate(PIECE_SIZE);
      arena.heap.write(address, piece);
    }
  });
}
