import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Quern, type QuernOptions } from 'quern';
import { printRows } from '../support/rows.ts';

/** Runs statements, and gives the rows of the last as lines of text. */
export type Session = ((script: string) => Promise<string[]>) & { readonly quern: Quern };

export function sessionOf(options: QuernOptions): Session {
  const quern = new Quern({ threads: 1, ...options });
  const run = async (script: string): Promise<string[]> => {
    let lines: string[] = [];
    for await (const result of quern.executeScript(script)) lines = await printRows(result);
    return lines;
  };
  return Object.assign(run, { quern });
}

/** Gives new folders, which go when the file's tests end. */
export function scratchFolders(): () => string {
  const parent = mkdtempSync(join(tmpdir(), 'quern-warehouse-'));
  afterAll(() => rmSync(parent, { recursive: true }));
  return () => mkdtempSync(join(parent, 'w'));
}

export const segmentsOnDisk = (warehouse: string): string[] => readdirSync(join(warehouse, 'data')).sort();
