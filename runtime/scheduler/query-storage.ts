import type { Block } from '../../core/columns/block.ts';
import { newSpillFolder, removeSpillFolder } from '../exchange/spill-folder.ts';
import { memoryAccount } from '../executors/memory-account.ts';
import { type QuerySettings, sharedCounter } from './task.ts';

const whenCollected = new FinalizationRegistry<() => void>((cleanUp) => cleanUp());

/** A query's spill folder, and the blocks of it that outlive the query as a cache. */
export class QueryStorage {
  readonly spill: QuerySettings['spill'];
  private users = 1;

  constructor(tempFolder: string) {
    this.spill = { folder: newSpillFolder(tempFolder), isUsed: sharedCounter() };
  }

  /** Each block holds its memory, or the folder, for as long as anything refers to it. */
  keep(blocks: readonly Block[], settings: QuerySettings): void {
    const account = memoryAccount({ ...settings, memoryLimit: Number.POSITIVE_INFINITY });
    for (const block of blocks) {
      const size = block.bytes.length;
      if (block.file) this.users++;
      else account.reserve(size);
      whenCollected.register(block.bytes, block.file ? this.release : account.release.bind(account, size));
    }
  }

  readonly release = (): void => {
    if (--this.users === 0) removeSpillFolder(this.spill.folder, Atomics.load(this.spill.isUsed, 0) !== 0);
  };
}
