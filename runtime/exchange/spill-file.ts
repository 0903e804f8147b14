import { appendFileSync, existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Block } from '../../core/columns/block.ts';
import { defineError, messageOf } from '../../core/errors.ts';
import { openSpillFolder } from './spill-folder.ts';

const spillFailed = defineError(
  'SPILL_FAILED',
  (p: { folder: string; reason: string }) =>
    `The query is over its memory limit, and cannot write to '${p.folder}': ${p.reason}. Free some space, or set \`tempFolder\`.`,
);

/** The blocks of one output that one thread has put on disk. */
export class SpillFile {
  private size = 0;

  constructor(private readonly path: string) {}

  /** The same block, with only its first `headerSize` bytes in memory. */
  append({ rowCount, bytes }: Block, headerSize: number): Block {
    const file = { path: this.path, position: this.size, size: bytes.length };
    try {
      if (this.size === 0) openSpillFolder(dirname(this.path));
      appendFileSync(this.path, bytes);
    } catch (cause) {
      throw spillFailed({ folder: dirname(dirname(this.path)), reason: messageOf(cause) }, { cause });
    }
    this.size += bytes.length;
    return { rowCount, bytes: new Uint8Array(bytes.subarray(0, headerSize)), file };
  }

  remove(): void {
    if (existsSync(this.path)) rmSync(this.path, { force: true });
  }
}
