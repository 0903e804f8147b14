import { appendFileSync, existsSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Block, pageChecksums } from '../../core/columns/block.ts';
import { defineError, messageOf } from '../../core/errors.ts';
import { openSpillFolder } from './spill-folder.ts';

const spillFailed = defineError(
  'SPILL_FAILED',
  (p: { folder: string; reason: string }) =>
    `The query is over its memory limit, and cannot write to '${p.folder}': ${p.reason}. Free some space, or set \`tempFolder\`.`,
);

/** The blocks of one output that one thread has put on disk. */
export class SpillFile {
  constructor(private readonly path: string) {}

  /** The same block, with only its first `headerSize` bytes in memory. */
  append({ rowCount, bytes }: Block, headerSize: number): Block {
    try {
      // A write that failed may have left part of its block.
      const position = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
      if (position === 0) openSpillFolder(dirname(this.path));
      appendFileSync(this.path, bytes);
      const file = { path: this.path, position, size: bytes.length, checksums: pageChecksums(bytes) };
      return { rowCount, bytes: new Uint8Array(bytes.subarray(0, headerSize)), file };
    } catch (cause) {
      throw spillFailed({ folder: dirname(dirname(this.path)), reason: messageOf(cause) }, { cause });
    }
  }

  remove(): void {
    if (existsSync(this.path)) rmSync(this.path, { force: true });
  }
}
