import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A temporary folder, in which `save` puts each of its contents in a new file and gives the path. */
export function scratchFiles(extension: string): { save(contents: string | Uint8Array): string; remove(): void } {
  const folder = mkdtempSync(join(tmpdir(), 'quern-'));
  let count = 0;
  return {
    save(contents) {
      const path = join(folder, `${++count}.${extension}`);
      writeFileSync(path, contents);
      return path;
    },
    remove: () => rmSync(folder, { recursive: true }),
  };
}
