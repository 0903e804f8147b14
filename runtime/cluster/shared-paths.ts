import { existsSync, realpathSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';

/** The path that a write goes to need not exist yet. */
const realPathOf = (path: string): string =>
  existsSync(path) || dirname(path) === path ? realpathSync.native(path) : realPathOf(dirname(path));

const isUnder = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

/** A link that leads out of the shared folders leads to another file on each machine. */
export function sharedPathTest(sharedPaths: readonly string[]): (path: string) => boolean {
  const folders = sharedPaths.flatMap((path) => [
    resolve(path),
    ...(existsSync(path) ? [realpathSync.native(path)] : []),
  ]);
  return (path) =>
    [resolve(path), realPathOf(resolve(path))].every((each) => folders.some((folder) => isUnder(each, folder)));
}
