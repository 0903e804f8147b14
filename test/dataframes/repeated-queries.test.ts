import { writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Quern } from 'quern';
import { scratchFiles } from '../support/scratch-files.ts';

const files = scratchFiles('csv');
afterAll(files.remove);

const scalar = async (quern: Quern, sql: string) => (await quern.sql(sql).collect({ rowMode: 'array' }))[0][0];

test('a query that runs again sees new rows, views, functions and settings', async () => {
  const quern = new Quern();
  const sql = 'SELECT concat(f(sum(x)), " ", hour(timestamp_seconds(0))) FROM v WHERE x > 1';
  const after = async (...statements: string[]) => {
    for (const statement of statements) await quern.execute(statement);
    const first = await scalar(quern, sql);
    expect(await scalar(quern, sql)).toBe(first);
    return first;
  };
  const defineF = (sign: number) =>
    quern.udf.scalar('f', { args: ['BIGINT'], returns: 'BIGINT' }, (n) => sign * Number(n));
  defineF(1);
  expect(await after('CREATE TABLE t AS SELECT 2 AS x', 'CREATE VIEW v AS SELECT * FROM t')).toBe('2 0');
  expect(await after('INSERT INTO t VALUES (3)')).toBe('5 0');
  expect(await after('CREATE OR REPLACE VIEW v AS SELECT 10 * x AS x FROM t')).toBe('50 0');
  defineF(-1);
  expect(await after()).toBe('-50 0');
  expect(await after("SET TIME ZONE '+02:00'")).toBe('-50 2');
});

test('a query that runs again reads the clock, draws random numbers and reads files afresh', async () => {
  const quern = new Quern();
  const path = files.save('x\n1\n');
  quern.read.csv(path).createOrReplaceTempView('a');
  const queries = ['SELECT unix_micros(now())', 'SELECT rand()', 'SELECT uuid()', 'SELECT max(x) FROM a'];
  const before = await Promise.all(queries.map((sql) => scalar(quern, sql)));
  await setTimeout(5);
  writeFileSync(path, 'x\nb\n');
  for (const [i, sql] of queries.entries()) expect(await scalar(quern, sql)).not.toEqual(before[i]);
});

test('cached columns come out whole in every encoding, however few rows a filter keeps', async () => {
  const quern = new Quern({ batchSize: 5001 });
  const columns = `id, tinyint(id % 100) AS a, smallint(id % 9000) AS b, id / 7 AS c, id * 1E25BD AS d, string(id % 5) AS e,
    id DIV 700 AS runs, id % 3 - 1 AS bits, -9000000000 - id AS offsets, nullif(id % 200 + 4000, 4007) AS sparse,
    if(id % 3 = 0, NULL, repeat(string(id), int(id % 4))) AS f`;
  await quern.execute(`CACHE TABLE t AS SELECT ${columns} FROM range(100000)`);
  for (const condition of ['id % 1000 = 1', 'id > 90000', 'b < 900 AND a = 7', 'a = 7 AND f LIKE "%5%"']) {
    const rowsOf = (table: string) => quern.sql(`SELECT * FROM ${table} WHERE ${condition} ORDER BY id`).collect();
    const expected = await rowsOf(`(SELECT ${columns} FROM range(100000))`);
    expect(expected.length).toBeGreaterThan(50);
    expect(await rowsOf('t')).toEqual(expected);
  }
});
