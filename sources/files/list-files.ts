import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { closestName, messageOf, QuernError } from '../../core/connector/index.ts';
import { type DataFile, versionOf } from './data-file.ts';
import { noFiles, pathNotFound, unreadableFile } from './errors.ts';

/** Markers and checksums that writers leave beside data, such as `_SUCCESS`. */
const isHidden = (name: string): boolean => name.startsWith('.') || name.startsWith('_');

function nearestTo(path: string): string | undefined {
  const folder = dirname(path);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const nearest = closestName(basename(path), readdirSync(folder));
  return nearest && join(folder, nearest);
}

function filesUnder(path: string): DataFile[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw pathNotFound({ path, nearest: nearestTo(path) });
  if (!stats.isDirectory()) return [{ path: resolve(path), size: stats.size, version: versionOf(stats) }];
  const names = readdirSync(path).filter((name) => !isHidden(name));
  return names.sort().flatMap((name) => filesUnder(join(path, name)));
}

/** The files at some paths, or under them if they are folders, in order of name. There is always at least one. */
export async function listFiles(paths: readonly string[]): Promise<DataFile[]> {
  const files = paths.flatMap((path) => {
    try {
      return filesUnder(path);
    } catch (cause) {
      throw cause instanceof QuernError ? cause : unreadableFile({ path, reason: messageOf(cause) }, { cause });
    }
  });
  if (files.length === 0) throw noFiles({ path: paths.join(', ') });
  return files;
}
