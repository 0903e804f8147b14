import { getOrCreate } from '../../core/collections.ts';
import type { Shelf } from '../../core/connector/table.ts';
import { copyBytes } from '../../core/memory/copy.ts';
import { isMemoryShort } from '../executors/memory-account.ts';
import type { QuerySettings } from '../scheduler/task.ts';
import { allocateBlock, type BlockOwner, whenReleased } from './block-store.ts';

const MAX_BYTES = 32 << 20;
const SHARE_OF_LIMIT = 1 / 32;

/** It takes its memory as a stage's output does, and goes when that is released. */
class QueryShelf implements Shelf {
  private readonly kept = new Map<string, Uint8Array>();
  private room: number;

  constructor(private readonly owner: BlockOwner) {
    const { memoryLimit, threads } = owner.settings;
    this.room = Math.min(MAX_BYTES, (SHARE_OF_LIMIT * memoryLimit) / threads);
  }

  get(key: string): Uint8Array | undefined {
    return this.kept.get(key);
  }

  offer(key: string, bytes: Uint8Array): void {
    if (bytes.length > this.room || isMemoryShort(this.owner.settings)) return;
    const copy = allocateBlock(this.owner, bytes.length);
    copyBytes(Buffer.from(copy.buffer, copy.byteOffset, copy.length), 0, bytes);
    this.kept.set(key, copy);
    this.room -= bytes.length;
  }
}

const shelves = new Map<number, QueryShelf>();

/** This thread's shelf for a query. */
export function shelfFor(outputId: number, settings: QuerySettings): Shelf {
  return getOrCreate(shelves, outputId, () => {
    const owner = { outputId, settings, isKept: false };
    whenReleased(owner, () => shelves.delete(outputId));
    return new QueryShelf(owner);
  });
}
