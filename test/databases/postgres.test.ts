import { execFileSync } from 'node:child_process';
import pg from 'pg';
import { postgres, Quern } from 'quern';
import { printRows } from '../support/rows.ts';
import { INITDB, runOnPostgres, startPostgres } from '../support/servers/postgres.ts';
import { isAvailable, type Server } from '../support/servers/server.ts';
import { PASSWORD, serverCases, WIDE_VIEW } from './server-cases.ts';
import { LONG_TABLE_ROWS, sharedCases } from './shared-cases.ts';

const suite = isAvailable(INITDB, 'PostgreSQL', 'apt-get install postgresql') ? describe : describe.skip;

suite('PostgreSQL', () => {
  let server: Server;
  const quern = new Quern({ threads: 1 });
  const run = (text: string) => runOnPostgres(server.url, text);
  const OTHERS = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";

  beforeAll(async () => {
    server = await startPostgres(PASSWORD);
    await run("CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)");
  }, 90_000);
  afterAll(() => server.stop());

  sharedCases({
    open: (options) => postgres(server.url, options),
    run,
    types: { s: 'text COLLATE blind', m: 'numeric(10,2)', at: 'timestamptz' },
    hasNaN: true,
  });

  describe('over the network', () => {
    beforeAll(() => run(WIDE_VIEW));
    serverCases({
      name: 'postgres',
      open: postgres,
      url: () => server.url,
      dropConnections: () => run(`SELECT pg_terminate_backend(pid) ${OTHERS}`),
    });
  });

  test('reads ranges at once, from one snapshot', async () => {
    await run(`CREATE TABLE ranged AS SELECT id FROM lengthy; ANALYZE ranged`);
    const ids = new Set();
    let count = 0;
    for await (const { id } of quern.from(
      postgres(server.url, { connections: 2, rowsPerConnection: 1000 }).table('ranged'),
    )) {
      ids.add(id);
      if (++count > 1) continue;
      expect(
        await run(`SELECT count(*), count(DISTINCT backend_xmin::text) AS snapshots ${OTHERS} AND query LIKE 'FETCH%'`),
      ).toEqual([{ count: '2', snapshots: '1' }]);
      await run('UPDATE ranged SET id = 0');
    }
    expect([count, ids.size]).toEqual([LONG_TABLE_ROWS, LONG_TABLE_ROWS]);
  });

  test('the example joins it to Parquet and objects', () => {
    const output = execFileSync(process.execPath, ['dist/examples/databases.js', server.url], { encoding: 'utf8' });
    expect(output).toMatch(/flour\W+200032\b/);
    expect(output).toMatch(/Scan postgres.* runs: SELECT .*WHERE.*saved≈15,000 rows/);
    expect(output).toMatch(/pushed=\[year = 2025.*saved≈100,000 rows/);
    expect(output).not.toContain(PASSWORD);
  });

  test('reads its own types', async () => {
    await run(`CREATE TABLE own AS SELECT 'ab'::char(4) c, '{1,2}'::int[] a, 1.5::numeric n, '0044-03-15 BC'::date d;
      CREATE TABLE endless AS SELECT 'infinity'::date d`);
    const rowsOf = (name: string) => printRows(quern.from(postgres(server.url).table(name)));
    expect(await rowsOf('public.own')).toEqual(['"ab" | "{1,2}" | 1.500000000000000000 | -0043-03-15']);
    await expect(rowsOf('endless')).rejects.toMatchObject({ code: 'UNREADABLE_DATABASE_VALUE' });
  });

  test("gives a pool's connection back as it was", async () => {
    const pool = new pg.Pool({ connectionString: server.url, max: 1 });
    await quern.sql('SELECT 1 AS n').write.to(postgres(pool).sink('pooled'));
    expect(await quern.from(postgres(pool).table('pooled')).collect()).toEqual([{ n: 1 }]);
    expect(pool.idleCount).toBe(1);
    expect((await pool.query('SHOW TimeZone')).rows).toEqual([{ TimeZone: 'Asia/Kathmandu' }]);
    await pool.end();
  });
});
