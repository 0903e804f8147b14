import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Table } from 'quern/connector';
import { Int, schemaOf } from '../../core/types.ts';

const ROOT = dirname(createRequire(import.meta.url).resolve('quern/package.json'));

export const SCRIPTED_MODULE = join(ROOT, 'test', 'cluster', 'scripted-source.js');
export const SCRIPTED_URL = pathToFileURL(SCRIPTED_MODULE).href;

const { scan } = await import(SCRIPTED_URL);

/** What each partition does before it gives its rows. Workers are named by their process ids. */
export interface Script {
  readonly failsIn?: number;
  /** A file that marks that a thread has exited. */
  readonly exitsOnce?: string;
  readonly delay?: number;
  /** Where the delay is ten times as long. */
  readonly slowIn?: number;
  /** A file. */
  readonly waitsFor?: string;
  readonly secret?: string;
}

/** The ids from 0 on, `rows` in each partition. */
export const scriptedTable = (partitions: number, rows: number, script: Script = {}): Table => ({
  name: 'scripted',
  schema: schemaOf({ id: Int, coin: Int, pid: Int }),
  statistics: { rowCount: partitions * rows },
  partitions: () => Array.from({ length: partitions }, (_, i) => ({ first: i * rows, rows, script })),
  scan,
  module: SCRIPTED_URL,
  localPaths: [],
});
