import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { Quern, sqlite } from 'quern';
import { isAvailable } from '../support/servers/server.ts';
import { sharedCases } from './shared-cases.ts';

const isBuilt = existsSync('node_modules/better-sqlite3/build/Release/better_sqlite3.node');
const suite = isAvailable(isBuilt, "SQLite's addon", 'npm rebuild better-sqlite3') ? describe : describe.skip;

suite('SQLite', () => {
  let folder: string;
  const quern = new Quern({ threads: 1 });
  const file = () => join(folder, 'shop.db');

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'quern-sqlite-'));
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  sharedCases({
    open: (options) => sqlite(file(), options),
    run: async (text) => new Sqlite(file()).exec(text).close(),
    types: { s: 'TEXT COLLATE NOCASE', m: 'DECIMAL(10,2)', at: 'TIMESTAMPTZ' },
  });

  test('a value of the wrong type fails, also where the database does the work', async () => {
    const handle = new Sqlite(':memory:').exec("CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), ('many')");
    const table = quern.from(sqlite(handle).table('t'));
    for (const query of [table, quern.sql`SELECT count(*) FROM ${table} WHERE n > 5`])
      await expect(query.collect()).rejects.toThrow("The column n holds 'many'");
  });

  test('reading makes no file', async () => {
    const missing = join(folder, 'missing.db');
    await expect(quern.from(sqlite(missing).table('t')).collect()).rejects.toThrow('sqlite(missing.db)');
    expect(existsSync(missing)).toBe(false);
  });
});
