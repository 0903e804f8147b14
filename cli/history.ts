import { readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const HISTORY_SIZE = 1000;

const historyPath = (): string => join(homedir(), '.quern_history');

/** The lines typed in earlier shells, newest first. A shell works without them, so failing to get them is no error. */
export const loadHistory = (): Promise<string[]> =>
  readFile(historyPath(), 'utf8').then(
    (text) => text.split('\n').filter(Boolean),
    () => [],
  );

/** Queries may hold private values, so only their owner can read the file. */
export const saveHistory = (lines: readonly string[]): Promise<void> =>
  writeFile(historyPath(), lines.join('\n'), { mode: 0o600 }).catch((error: Error) =>
    console.error(`The history was not saved: ${error.message}`),
  );
