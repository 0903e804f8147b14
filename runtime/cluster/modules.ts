import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { remembering } from '../../core/collections.ts';
import { builtInName } from '../executors/bundled.ts';

function nameOfFile(url: string): string {
  const path = fileURLToPath(url);
  return `${basename(path)}@${createHash('sha256').update(readFileSync(path)).digest('hex').slice(0, 16)}`;
}

/** What all machines call a connector's module. A file goes by its contents, so its path may differ but not its code. */
export const moduleName = remembering(
  (url): string => builtInName(url) ?? (url.startsWith('file:') ? nameOfFile(url) : url),
);

export const isBuiltIn = (name: string): boolean => name.startsWith('quern:');
