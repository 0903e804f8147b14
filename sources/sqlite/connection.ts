import type { Database as Handle } from 'better-sqlite3';
import { requireLibrary } from '../../core/connector/index.ts';
import type { Connection } from '../database/driver.ts';

/** A `Database` of the package better-sqlite3. */
export interface SqliteHandle {
  readonly name: string;
  prepare(text: string): unknown;
}

const PAGE_ROWS = 4096;

/** A SQL function that fails. Any column may hold anything, and statements call it for a value of the wrong type. */
export const MISFIT = 'quern_misfit';

const prepared = new WeakSet<Handle>();

async function open(path: string, purpose: 'read' | 'write'): Promise<Handle> {
  const Sqlite = requireLibrary<typeof import('better-sqlite3')>('better-sqlite3');
  return new Sqlite(path, { readonly: purpose === 'read' });
}

export async function connect(file: string | SqliteHandle, purpose: 'read' | 'write'): Promise<Connection> {
  const handle = typeof file === 'string' ? await open(file, purpose) : (file as Handle);
  if (!prepared.has(handle)) {
    handle.function(MISFIT, { deterministic: true }, (value: unknown, column: unknown) => {
      throw new TypeError(`The column ${column} holds '${value}', which is not of its declared type.`);
    });
    prepared.add(handle);
  }
  let cursor: Iterator<unknown> | undefined;
  return {
    async run(text, values = []) {
      const statement = handle.prepare(text);
      if (statement.reader) return statement.raw().safeIntegers().all(values) as unknown[][];
      statement.run(values);
      return [];
    },
    async *stream(text, values) {
      const rows = handle.prepare(text).raw().safeIntegers().iterate(values);
      cursor = rows;
      let page: unknown[][] = [];
      for (const row of rows) {
        if (page.push(row as unknown[]) < PAGE_ROWS) continue;
        yield page;
        page = [];
      }
      yield page;
    },
    async close() {
      cursor?.return?.();
      if (typeof file === 'string') handle.close();
    },
    // Nothing is ever waiting, since the library is synchronous.
    interrupt() {},
  };
}
