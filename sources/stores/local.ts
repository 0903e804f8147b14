import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { type DataFile, openFile, versionOf } from '../files/data-file.ts';
import { asBlob, byPath, type Store } from './store.ts';

function stat(path: string): DataFile | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? { path: resolve(path), size: stats.size, version: versionOf(stats) } : undefined;
}

/** Waits until a file's contents, or the names in a folder, are on the disk. */
export async function syncPath(path: string): Promise<void> {
  const isFolder = statSync(path).isDirectory();
  // Windows cannot sync a folder.
  if (isFolder && process.platform === 'win32') return;
  const handle = await open(path, isFolder ? 'r' : 'r+');
  await handle.sync().finally(() => handle.close());
}

/** The contents are on the disk, under a hidden name, before `publish` gives them theirs. */
async function write(path: string, contents: Uint8Array | Blob, publish: typeof renameSync): Promise<void> {
  const draft = join(dirname(path), `.${randomUUID()}.draft`);
  const firstMade = mkdirSync(dirname(resolve(path)), { recursive: true });
  try {
    await writeFile(draft, asBlob(contents).stream(), { flush: true });
    publish(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  for (let named = resolve(path); ; named = dirname(named)) {
    await syncPath(dirname(named));
    if (named.length <= (firstMade?.length ?? named.length)) return;
  }
}

export const localStore: Store = {
  stat: async (path) => stat(path),
  async list(folder) {
    const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
    return names.flatMap((name) => stat(join(folder, name)) ?? []).sort(byPath);
  },
  async read(file, target, position) {
    const opened = openFile(file);
    await opened.read(target, position).finally(() => opened.close());
  },
  put: (path, contents) => write(path, contents, renameSync),
  async putIfAbsent(path, contents) {
    try {
      await write(path, contents, linkSync);
      return true;
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code === 'EEXIST' && syscall === 'link') return false;
      throw error;
    }
  },
  delete: async (path) => rmSync(path, { force: true }),
};
