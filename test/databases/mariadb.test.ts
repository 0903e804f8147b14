import { createPool } from 'mysql2/promise';
import { mysql, Quern } from 'quern';
import { printRows } from '../support/rows.ts';
import { MARIADBD, runOnMariadb, startMariadb } from '../support/servers/mariadb.ts';
import { isAvailable, type Server } from '../support/servers/server.ts';
import { PASSWORD, serverCases, WIDE_VIEW } from './server-cases.ts';
import { sharedCases } from './shared-cases.ts';

const suite = isAvailable(MARIADBD, 'MariaDB', 'apt-get install mariadb-server') ? describe : describe.skip;

suite('MariaDB', () => {
  let server: Server;
  const quern = new Quern({ threads: 1 });
  const run = (text: string) => runOnMariadb(server.url, text);

  beforeAll(async () => {
    server = await startMariadb(PASSWORD);
  }, 90_000);
  afterAll(() => server.stop());

  sharedCases({
    open: (options) => mysql(server.url, options),
    run,
    types: { s: 'VARCHAR(20) COLLATE utf8mb4_general_ci', m: 'DECIMAL(10,2)', at: 'TIMESTAMP(6) NULL' },
  });

  describe('over the network', () => {
    beforeAll(() => run(WIDE_VIEW));
    serverCases({
      name: 'mysql',
      open: mysql,
      url: () => server.url,
      async dropConnections() {
        const others = await run(
          "SELECT id FROM information_schema.processlist WHERE info LIKE 'SELECT %`wide`%' AND id <> CONNECTION_ID()",
        );
        for (const { id } of others as { id: number }[]) await run(`KILL ${id}`);
      },
    });
  });

  test('reads its own types', async () => {
    await run(`CREATE TABLE own (u BIGINT UNSIGNED, e ENUM('z', 'a'), l VARCHAR(5) CHARACTER SET latin1, t TIME, b BIT(3), KEY (l));
      INSERT INTO own VALUES (18446744073709551615, 'z', 'é', '10:00', 5);
      CREATE TABLE zero (d DATE); INSERT INTO zero VALUES ('0000-00-00')`);
    const table = (name: string) => quern.from(mysql(server.url).table(name));
    expect(await printRows(quern.sql`SELECT * FROM ${table('own')} WHERE l IN ('é', '😀') AND e > 'b'`)).toEqual([
      '18446744073709551615 | "z" | "é" | "10:00:00" | 5',
    ]);
    await expect(table('zero').collect()).rejects.toMatchObject({ code: 'UNREADABLE_DATABASE_VALUE' });
  });

  test('refuses a write that would be cut short, or could not be undone', async () => {
    await run('CREATE TABLE narrow (s VARCHAR(2)); CREATE TABLE unsafe (s TEXT) ENGINE = MyISAM');
    const append = (name: string) =>
      quern.sql("SELECT 'long' AS s").write.mode('append').to(mysql(server.url).sink(name));
    await expect(append('narrow')).rejects.toMatchObject({ params: { driverCode: 'ER_DATA_TOO_LONG' } });
    await expect(append('unsafe')).rejects.toMatchObject({ code: 'CANNOT_WRITE_TABLE' });
  });

  test("is exact through a pool that rounds, and gives the pool's connection back as it was", async () => {
    const pool = createPool({ uri: server.url, connectionLimit: 1, decimalNumbers: true });
    await quern.sql('SELECT 12345678901234567890.5 AS n').write.to(mysql(pool).sink('pooled'));
    expect(await printRows(quern.from(mysql(pool).table('pooled')))).toEqual(['12345678901234567890.5']);
    expect((await pool.query('SELECT @@time_zone AS zone'))[0]).toEqual([{ zone: '+05:45' }]);
    await pool.end();
  });
});
