/** Keeps the files that SQL text names within the folders of the `files` option. */
import { lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, normalize, relative, sep } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import type { TableOpener } from '../../core/connector/table.ts';
import { defineError, messageOf, QuernError } from '../../core/errors.ts';
import { unreadableFile } from '../../sources/files/errors.ts';
import { isGlob } from '../../sources/files/glob.ts';
import { listFiles } from '../../sources/files/list-files.ts';
import { isRemote, isWeb, publicPath, withSlash } from '../../sources/stores/locations.ts';
import { filesTable } from './reader.ts';

const accessDenied = defineError(
  'FILE_ACCESS_DENIED',
  (p: { path: string }) =>
    `SQL text may not read '${p.path}': it leads outside the folders in \`new Quern({ files })\`. ` +
    'Add its folder there, or use `quern.read`.',
);

function unlessItFails<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const realPathOf = (path: string): string | undefined => unlessItFails(() => realpathSync.native(path));

function isWithin(root: string, path: string): boolean {
  const steps = relative(root, path);
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps);
}

function nearestExisting(path: string): string {
  let existing = path;
  while (!unlessItFails(() => lstatSync(existing)) && dirname(existing) !== existing) existing = dirname(existing);
  return existing;
}

/** The refusal is the same whether or not the target exists, so it tells nothing of what lies outside. */
async function checkAccess(path: string, roots: readonly string[]): Promise<void> {
  const realRoots = roots.flatMap((root) => realPathOf(root) ?? []);
  const admit = (candidate: string): string => {
    const real = realPathOf(candidate);
    if (real === undefined || !realRoots.some((root) => isWithin(root, real))) throw accessDenied({ path });
    return real;
  };
  const existing = nearestExisting(path);
  const start = admit(existing);
  // Links are checked before the listing follows them, since its errors name what it finds.
  const pending = new Set(existing === path || isGlob(path) ? [start] : []);
  for (const folder of pending) {
    if (!statSync(folder).isDirectory()) continue;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isSymbolicLink() || entry.isDirectory()) pending.add(admit(join(folder, entry.name)));
    }
  }
  for (const file of await listFiles([path])) admit(file.path);
}

/** A URL must lie under a root as it is written, and have no step that a server might take to lead upwards. */
function checkRemoteAccess(url: string, roots: readonly string[]): void {
  const path = publicPath(url);
  const plain = isWeb(url) ? percentDecode(path).replace(/\s/g, '') : path;
  // In a bucket, a question mark is a wildcard and starts no query.
  const address = withSlash(isWeb(url) ? url.split('?')[0] : url);
  const isUnder = (root: string): boolean => isRemote(root) && address.startsWith(withSlash(root));
  if (plain.split(/[/\\;]/).includes('..') || !roots.some(isUnder)) throw accessDenied({ path });
}

/** The table for a path in SQL text. Each query checks it afresh. */
export function confinedTable(written: string, format: string | undefined, roots: readonly string[]): TableOpener {
  if (isRemote(written)) {
    return (context) => {
      checkRemoteAccess(written, roots);
      return filesTable(format, { paths: [written], options: {} })(context);
    };
  }
  // With `..` gone, the path that is checked is the path that is opened.
  const path = normalize(written);
  const open = filesTable(format, { paths: [path], options: {} });
  return async (context) => {
    await checkAccess(path, roots).catch((cause: unknown) => {
      throw cause instanceof QuernError ? cause : unreadableFile({ path, reason: messageOf(cause) }, { cause });
    });
    return open(context);
  };
}
