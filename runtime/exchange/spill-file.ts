import { appendFileSync, existsSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';
import type { ColumnData } from '../../core/columns/batch.ts';
import { type Block, headerSizeOf, pageChecksums, writeBlock } from '../../core/columns/block.ts';
import { defineError, messageOf } from '../../core/errors.ts';
import { Region } from '../../core/memory/arena.ts';
import type { TaskContext } from '../executors/task-context.ts';
import type { QuerySettings } from '../scheduler/task.ts';
import { openSpillFolder } from './spill-folder.ts';

const spillFailed = defineError(
  'SPILL_FAILED',
  (p: { folder: string; reason: string }) =>
    `The query is over its memory limit, and cannot write to '${p.folder}': ${p.reason}. Free some space, or set \`tempFolder\`.`,
);

let lastFileId = 0;

/** Blocks that this thread has put on disk. The file is made with the first. */
export class SpillFile {
  private readonly path: string;

  constructor(private readonly spill: QuerySettings['spill']) {
    this.path = join(spill.folder, `${threadId}-${++lastFileId}`);
  }

  /** The same block, with only its first `headerSize` bytes in memory. */
  append({ rowCount, bytes }: Block, headerSize: number): Block {
    Atomics.store(this.spill.isUsed, 0, 1);
    try {
      // A write that failed may have left part of its block.
      const position = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
      if (position === 0) openSpillFolder(this.spill.folder);
      appendFileSync(this.path, bytes);
      const file = { path: this.path, position, size: bytes.length, checksums: pageChecksums(bytes) };
      return { rowCount, bytes: new Uint8Array(bytes.subarray(0, headerSize)), file };
    } catch (cause) {
      throw spillFailed({ folder: dirname(this.spill.folder), reason: messageOf(cause) }, { cause });
    }
  }

  /** Appends a block of `columns`, which is put together in `arena`. */
  write(
    { arena, meter }: Pick<TaskContext, 'arena' | 'meter'>,
    rowCount: number,
    columns: readonly ColumnData[],
  ): Block {
    const staging = new Region(arena);
    const block = writeBlock(rowCount, columns, (size) => {
      meter?.countSpill(size);
      const address = staging.reserve(size);
      return new Uint8Array(arena.heap.buffer, address, size);
    });
    const spilled = this.append(block, headerSizeOf(columns.length));
    staging.release();
    return spilled;
  }

  remove(): void {
    if (existsSync(this.path)) rmSync(this.path, { force: true });
  }
}
