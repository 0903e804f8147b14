import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { closestName, messageOf, QuernError, uniqueBy } from '../../core/connector/index.ts';
import { isRemote, publicPath } from '../stores/locations.ts';
import { type DataFile, partitionFolders, versionOf } from './data-file.ts';
import { noFiles, pathNotFound, unreadableFile } from './errors.ts';
import { expandGlob, isGlob, splitGlob, visibleNames } from './glob.ts';

function nearestTo(path: string): string | undefined {
  const folder = dirname(path);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const nearest = closestName(basename(path), readdirSync(folder));
  return nearest && join(folder, nearest);
}

function filesUnder(path: string, root: string): DataFile[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw pathNotFound({ path, nearest: nearestTo(path) });
  if (stats.isDirectory()) return visibleNames(path).flatMap((name) => filesUnder(join(path, name), root));
  const folders = partitionFolders(relative(root, path).split(sep));
  return [{ path: resolve(path), size: stats.size, version: versionOf(stats), folders }];
}

async function filesAt(path: string, signal: AbortSignal | undefined): Promise<DataFile[]> {
  if (isRemote(path)) return (await import('./list-remote.ts')).listRemote(path, signal);
  if (!isGlob(path) || existsSync(path)) return filesUnder(path, path);
  const { base, steps } = splitGlob(path);
  const matches = await expandGlob(resolve(base), steps);
  if (matches.length === 0) throw pathNotFound({ path, nearest: undefined });
  const files = matches.flatMap((match) => filesUnder(match, resolve(base)));
  return uniqueBy(files, (file) => file.path);
}

/** The files that paths or globs name, or that lie under them, in order of name. There is always at least one. */
export async function listFiles(paths: readonly string[], signal?: AbortSignal): Promise<DataFile[]> {
  const lists: DataFile[][] = [];
  for (const path of paths) {
    try {
      lists.push(await filesAt(path, signal));
    } catch (cause) {
      signal?.throwIfAborted();
      throw cause instanceof QuernError
        ? cause
        : unreadableFile({ path: publicPath(path), reason: messageOf(cause) }, { cause });
    }
  }
  const files = lists.flat();
  if (files.length === 0) throw noFiles({ path: paths.join(', ') });
  return files;
}
