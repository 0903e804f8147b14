import { readdirSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';

export const isGlob = (path: string): boolean => /[*?[{]/.test(path);

/** Markers and checksums that writers leave beside data, such as `_SUCCESS`. */
export const isHidden = (name: string): boolean =>
  name.startsWith('.') || (name.startsWith('_') && !name.includes('='));

/** The folder before the first wildcard, with its separator, and the steps from there on. */
export function splitGlob(pattern: string): { base: string; steps: string[] } {
  const steps = pattern.replaceAll(sep, '/').split('/');
  const first = steps.findIndex(isGlob);
  const base = steps.slice(0, first).map((step) => `${step}/`);
  return { base: base.join(''), steps: steps.slice(first).filter((step) => step !== '') };
}

export async function globMatcher(pattern: string): Promise<(name: string) => boolean> {
  const { default: picomatch } = await import('picomatch');
  return picomatch(pattern, { noextglob: true, nonegate: true, posix: true });
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

export const visibleNames = (folder: string): string[] =>
  readdirSync(folder)
    .filter((name) => !isHidden(name))
    .sort();

const foldersFrom = (path: string): string[] =>
  isFolder(path) ? [path, ...visibleNames(path).flatMap((name) => foldersFrom(join(path, name)))] : [];

/** The local files and folders that match. It goes step by step, so it enters only folders that can hold a match. */
export async function expandGlob(base: string, steps: readonly string[]): Promise<string[]> {
  let paths = [base];
  for (const step of steps) {
    if (step === '**') {
      paths = paths.flatMap(foldersFrom);
      continue;
    }
    const matches = await globMatcher(step);
    paths = paths.filter(isFolder).flatMap((folder) =>
      visibleNames(folder)
        .filter((name) => matches(name))
        .map((name) => join(folder, name)),
    );
  }
  return paths;
}
