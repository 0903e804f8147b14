import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { columnOf, Int, range, schemaOf } from 'quern/connector';
import { startS3, WEED, WEED_REMEDY } from '../support/servers/s3.ts';
import { isAvailable } from '../support/servers/server.ts';
import { type Session, scratchFolders, segmentsOnDisk, sessionOf } from './support.ts';

const newFolder = scratchFolders();
const HOUR = 3_600_000;
const realNow = Date.now;
afterEach(() => {
  Date.now = realNow;
});

/** Sessions that share nothing but the warehouse, as processes would. */
function twoSessions(warehouse = newFolder()): [Session, Session, string] {
  return [sessionOf({ warehouse }), sessionOf({ warehouse }), warehouse];
}

/** Starts a statement that reads `slow`, whose one row (7) comes only when `finish` is called. */
async function paused({ quern }: Session, statement: string): Promise<{ finish(): Promise<unknown> }> {
  const gate = { reach() {}, open() {} };
  const [reached, opened] = (['reach', 'open'] as const).map(
    (step) =>
      new Promise<void>((resolve) => {
        gate[step] = resolve;
      }),
  );
  async function* scan() {
    gate.reach();
    await opened;
    yield { rowCount: 1, column: () => columnOf(Int, [7]) };
  }
  quern.from({ schema: schemaOf({ n: Int }), scan }).createOrReplaceTempView('slow');
  const running = quern.execute(statement);
  await reached;
  return { finish: () => Promise.all([running, gate.open()]) };
}

test('tables, views and databases outlive their Quern, and others see each change', async () => {
  const [one, other] = twoSessions();
  const early = other.quern.table('shop.v');
  await one(`CREATE DATABASE shop COMMENT 'ours'; USE shop;
    CREATE TABLE t (a INT NOT NULL COMMENT 'key', b VARCHAR(3) DEFAULT 'x' || 'y') TBLPROPERTIES ('owner' = 'me');
    CREATE VIEW v (total) AS SELECT sum(a) FROM t; CREATE TEMP VIEW mine AS SELECT 1; INSERT INTO t (a) VALUES (1)`);
  expect(await early.collect()).toEqual([{ total: 1 }]);
  await other('CACHE TABLE shop.v; INSERT INTO shop.t (a) VALUES (2)');
  expect(await other('DESCRIBE EXTENDED shop.t')).toEqual(await one('DESCRIBE EXTENDED t'));
  expect(await one('SELECT * FROM t')).toEqual(['1 | "xy"', '2 | "xy"']);
  await one("INSERT INTO t VALUES (4, 'z')");
  expect(await early.collect()).toEqual([{ total: 7 }]);
  await expect(other("INSERT INTO shop.t VALUES (5, 'long')")).rejects.toThrow();
  await one("ALTER VIEW v RENAME TO w; ALTER VIEW w SET TBLPROPERTIES ('a' = 'b'); ALTER TABLE t RENAME TO u");
  expect(await other('SHOW TABLES IN shop')).toEqual(['"shop" | "u" | false', '"shop" | "w" | false']);
  expect(await other('SHOW TBLPROPERTIES shop.w')).toEqual(['"a" | "b"']);
  await other('DROP DATABASE shop CASCADE');
  expect(await one('SHOW DATABASES')).toEqual(['"default"']);
});

test('functions outlive their Quern, for the views that call them too', async () => {
  const [one, other] = twoSessions();
  await one(`CREATE DATABASE shop; USE shop; CREATE FUNCTION plus(a INT, b INT DEFAULT 1) RETURN a + b;
    CREATE FUNCTION default.rows_of(n INT) RETURNS TABLE RETURN SELECT plus(n); CREATE VIEW v AS SELECT plus(1)`);
  expect(await other('SELECT * FROM shop.v, rows_of(5)')).toEqual(['2 | 6']);
  await expect(other('CREATE FUNCTION shop.plus() RETURN 1')).rejects.toMatchObject({ code: 'ROUTINE_ALREADY_EXISTS' });
  await other('CREATE OR REPLACE FUNCTION shop.plus(a INT) RETURN a + 10');
  expect(await one('TABLE v')).toEqual(['11']);
  await other('DROP FUNCTION rows_of; DROP DATABASE shop CASCADE; CREATE DATABASE shop');
  expect([await one('SHOW USER FUNCTIONS'), await one('USE default; SHOW USER FUNCTIONS')]).toEqual([[], []]);
});

test.each(['', 'CLUSTERED BY (n) INTO 2 BUCKETS'])('a cached table %s follows the writes of others', async (layout) => {
  const [one, other] = twoSessions();
  await one(`CREATE TABLE t ${layout} AS SELECT 1 n; CACHE TABLE t`);
  await other('INSERT INTO t VALUES (2)');
  expect(await one('INSERT INTO t SELECT n + 2 FROM t; SELECT sum(n) FROM t')).toEqual(['10']);
  expect(await one.quern.sql('TABLE t').explain()).toContain('cached t');
  await one('UNCACHE TABLE t');
  expect(await one.quern.sql('TABLE t').explain()).not.toContain('cached');
});

test('columns of nothing but NULL come back', async () => {
  const [one, other] = twoSessions();
  await one('CREATE TABLE nothing AS SELECT NULL AS a, array() AS b');
  expect(await other('SELECT a, size(b) FROM nothing')).toEqual(['NULL | 0']);
});

test('values of every type come back, and are found by their bounds and their buckets', async () => {
  const [one, other] = twoSessions();
  const values = [
    'true',
    '-3Y',
    '300S',
    '70000',
    '-9007199254740993L',
    '0.1F',
    '-0.0D',
    "double('NaN')",
    "double('-inf')",
    '1.50',
    '123456789012345678901234567890.12',
    "'é/../😀'",
    "repeat('z', 99)",
    "X'00FF'",
    "DATE '1500-03-01'",
    "TIMESTAMP '2025-01-02 03:04:05.678901'",
    "TIMESTAMP_NTZ '1969-12-31 23:59:59'",
    'array(1, NULL)',
    "named_struct('a', 'b')",
  ];
  const names = values.map((_, i) => `c${i}`).join(', ');
  const source = `SELECT * FROM VALUES (${values}), (${values.map(() => 'NULL')}) AS source (${names})`;
  await one(`CREATE TABLE t CLUSTERED BY (${names}) INTO 5 BUCKETS AS ${source}`);
  expect((await other('TABLE t')).sort()).toEqual((await one(source)).sort());
  expect(
    await other(`SELECT count(*) FROM t WHERE ${values.map((value, i) => `c${i} = ${value}`).join(' AND ')}`),
  ).toEqual(['1']);
  expect(await other(`SELECT count(*) FROM t WHERE ${values.map((_, i) => `c${i} IS NULL`).join(' AND ')}`)).toEqual([
    '1',
  ]);
});

test('integers of any spread, with gaps, come back the same to Quern and to DuckDB', async () => {
  const [run] = twoSessions();
  const source = `SELECT id, if(id % 7 = 0, NULL, hash(id)) i, xxhash64(id) l, shiftright(xxhash64(id), 3) m, tinyint(id % 256 - 128) t,
    date_add(DATE '2000-01-01', int(-id)) d, array(id, -id * id) a FROM range(515)`;
  await run(`CREATE TABLE t AS ${source}`);
  expect(await run('TABLE t')).toEqual(await run(source));
  const [{ path }] = await (await run.quern.execute('SHOW FILES IN t')).collect();
  const sums = 'SELECT sum(id), sum(i), sum(l % 1000), sum(m % 1000), sum(t) FROM';
  const read = await (await (await DuckDBInstance.create()).connect()).runAndReadAll(`${sums} '${path}'`);
  expect([read.getRows()[0].join(' | ')]).toEqual(await run(`${sums} t`));
});

test('a column is stored in the form that is quickest to read', async () => {
  const [run] = twoSessions();
  await run(`CREATE TABLE t AS SELECT id DIV 30 sorted, pmod(hash(id), 50) * 1000003 few, hash(id) random, 'some text ' || id text
    FROM range(30000)`);
  const [{ path }] = await (await run.quern.execute('SHOW FILES IN t')).collect();
  const duckdb = await (await DuckDBInstance.create()).connect();
  const read = await duckdb.runAndReadAll(
    `SELECT encodings, compression FROM parquet_metadata('${path}') ORDER BY column_id`,
  );
  const [sorted, few, random, text] = read.getRows().map(String);
  expect(sorted).toContain('DELTA');
  expect(few).toMatch(/DICTIONARY.*UNCOMPRESSED/);
  expect(random).toMatch(/DELTA.*UNCOMPRESSED/);
  expect(text).toContain('SNAPPY');
});

test('what a warehouse cannot keep is refused, and leaves nothing', async () => {
  const [run, , warehouse] = twoSessions();
  await expect(run('CREATE TABLE t (a INTERVAL DAY)')).rejects.toMatchObject({
    code: 'UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE',
  });
  await expect(run('CREATE TABLE t AS SELECT 1 / (5 - id) x FROM range(9)')).rejects.toMatchObject({
    code: 'DIVIDE_BY_ZERO',
  });
  await expect(run.quern.execute('CREATE VIEW v AS SELECT :a', { parameters: { a: 1 } })).rejects.toThrow('parameter');
  expect([await run('SHOW TABLES'), segmentsOnDisk(warehouse)]).toEqual([[], []]);
  const file = fileURLToPath(import.meta.url);
  await expect(sessionOf({ warehouse: file })('SHOW TABLES')).rejects.toMatchObject({ code: 'WAREHOUSE_FAILED' });
});

test('names stay out of paths, and the files are Parquet that DuckDB reads', async () => {
  const [run, , warehouse] = twoSessions();
  await run(
    `CREATE TABLE \`../t\` PARTITIONED BY (\`../p\`) AS SELECT id, '../' || id % 3 AS \`../p\`, 'text ' || id s FROM range(90)`,
  );
  const paths = (await (await run.quern.execute('SHOW FILES IN `../t`')).collect()).map(({ path }) => String(path));
  expect(paths.map((path) => path.slice(warehouse.length))).toEqual(
    range(3).map(() => expect.stringMatching(/^\/data\/[\w-]+\/[\w-]+\.parquet$/)),
  );
  const duckdb = await (await DuckDBInstance.create()).connect();
  const read = await duckdb.runAndReadAll(
    `SELECT "../p", sum(id)::INT, max(s) FROM read_parquet(${JSON.stringify(paths).replaceAll('"', "'")}) GROUP BY 1 ORDER BY 1`,
  );
  expect(read.getRows()).toEqual([
    ['../0', 1305, 'text 9'],
    ['../1', 1335, 'text 88'],
    ['../2', 1365, 'text 89'],
  ]);
  // The files of other partitions are not even opened.
  writeFileSync(paths[0], '');
  expect(await run("SELECT count(*) FROM `../t` WHERE `../p` = '../1'")).toEqual(['30']);
});

test('OPTIMIZE merges small files, a reader keeps its snapshot, and VACUUM frees the old ones', async () => {
  const [one, other, warehouse] = twoSessions();
  await one(
    `CREATE TABLE t (n INT); ${range(5)
      .map((n) => `INSERT INTO t VALUES (${n})`)
      .join(';')}`,
  );
  const reader = await sessionOf({ warehouse }).quern.table('t').streamValues();
  await other('OPTIMIZE t; INSERT INTO t VALUES (5); VACUUM');
  expect(await one('SHOW FILES IN t')).toHaveLength(2);
  const seen = [];
  for await (const rows of reader.batches) seen.push(...rows.flat());
  expect(seen).toEqual(range(5));
  await other('VACUUM RETAIN 0 HOURS');
  expect(segmentsOnDisk(warehouse)).toHaveLength(2);
  expect(await one('TABLE t')).toEqual(range(6).map(String));
  await one('DROP TABLE t');
  Date.now = () => realNow() + 25 * HOUR;
  await one('CREATE VIEW v AS SELECT 1');
  expect(segmentsOnDisk(warehouse)).toEqual([]);
});

test('overwriting a partition leaves the files of other writes alone', async () => {
  const [run] = twoSessions();
  await run('CREATE TABLE t (n INT, day INT) PARTITIONED BY (day); INSERT INTO t VALUES (1, 1)');
  const [untouched] = await run('SHOW FILES IN t');
  await run('INSERT INTO t VALUES (2, 2), (3, 3), (4, NULL); INSERT OVERWRITE t PARTITION (day = 2) VALUES (5)');
  expect(await run('SHOW FILES IN t')).toContain(untouched);
  await run('ALTER TABLE t DROP PARTITION (day = 3)');
  expect(await run('SELECT * FROM t ORDER BY n')).toEqual(['1 | 1', '4 | NULL', '5 | 2']);
});

async function raceWriters(warehouse: string): Promise<void> {
  const sessions = range(4).map(() => sessionOf({ warehouse }));
  await Promise.all(
    sessions.map((run, i) =>
      run(`CREATE TABLE IF NOT EXISTS t (n INT); INSERT INTO t VALUES (${i}); INSERT INTO t VALUES (${i + 4})`),
    ),
  );
  expect(await sessions[0]('SELECT n FROM t ORDER BY n')).toEqual(range(8).map(String));
}

test('writers that race to append all land', () => raceWriters(newFolder()));

test.each([
  ['INSERT INTO t TABLE slow', 'INSERT OVERWRITE t VALUES (2)', ['2', '7'], undefined],
  ['INSERT INTO t TABLE slow', 'OPTIMIZE t', ['1', '7'], undefined],
  [
    'INSERT OVERWRITE t SELECT t.n + slow.n FROM t, slow',
    'INSERT INTO t VALUES (2)',
    ['1', '2'],
    'CONCURRENT_TABLE_CHANGE',
  ],
  ['INSERT INTO t TABLE slow', 'CREATE PROJECTION p ON t ORDER BY n', ['1'], 'CONCURRENT_TABLE_CHANGE'],
  ['INSERT INTO t TABLE slow', 'CREATE OR REPLACE TABLE t AS SELECT 2 n', ['2'], 'CONCURRENT_TABLE_CHANGE'],
  [
    'CREATE OR REPLACE TABLE t AS SELECT t.n + slow.n n FROM t, slow',
    'INSERT INTO t VALUES (2)',
    ['1', '2'],
    'CONCURRENT_TABLE_CHANGE',
  ],
  ['CREATE TABLE u AS TABLE slow', 'CREATE VIEW u AS SELECT 2', ['1'], 'TABLE_OR_VIEW_ALREADY_EXISTS'],
])('%s, overtaken by %s, lands or is told', async (slow, quick, rows, code) => {
  const [one, other, warehouse] = twoSessions();
  await one('CREATE TABLE t AS SELECT 1 n');
  const first = await paused(one, slow);
  await other(quick);
  const before = segmentsOnDisk(warehouse);
  expect(
    await first.finish().then(
      () => undefined,
      (error) => error.code,
    ),
  ).toBe(code);
  expect(await one('TABLE t')).toEqual(rows);
  expect(segmentsOnDisk(warehouse)).toHaveLength(before.length - (code ? 1 : 0));
});

test('VACUUM spares a live writer, and one that it took for dead is refused', async () => {
  const [one, other] = twoSessions();
  await one('CREATE TABLE t (n INT)');
  const live = await paused(one, 'INSERT INTO t TABLE slow');
  await other('VACUUM RETAIN 0 HOURS');
  await live.finish();
  const frozen = await paused(one, 'INSERT INTO t TABLE slow');
  Date.now = () => realNow() + 2 * HOUR;
  await other('VACUUM RETAIN 0 HOURS');
  await expect(frozen.finish()).rejects.toMatchObject({ code: 'WRITE_ABANDONED' });
  expect(await other('TABLE t')).toEqual(['7']);
});

test('old manifests are emptied, and a session that was far behind catches up', async () => {
  const [one, behind, warehouse] = twoSessions();
  await behind('CREATE VIEW v AS SELECT -1');
  await one(
    `${range(101)
      .map((n) => `CREATE OR REPLACE VIEW v AS SELECT ${n}`)
      .join(';')}; VACUUM`,
  );
  const sizes = readdirSync(join(warehouse, 'manifests')).map(
    (name) => statSync(join(warehouse, 'manifests', name)).size,
  );
  expect([sizes.length, sizes.filter((size) => size > 0).length]).toEqual([103, 100]);
  expect(await behind('TABLE v')).toEqual(['100']);
});

describe('a warehouse in format 1', () => {
  function copyOfFixture(): string {
    const folder = newFolder();
    cpSync(fileURLToPath(new URL('../fixtures/warehouse-format-1', import.meta.url)), folder, { recursive: true });
    return folder;
  }
  const rewrite = (path: string, change: (text: string) => string) =>
    writeFileSync(path, change(readFileSync(path, 'utf8')));
  const lastManifest = (folder: string) =>
    join(folder, 'manifests', String(readdirSync(join(folder, 'manifests')).at(-1)));
  const findsEveryKey = async (run: Session) => {
    for (const id of range(12))
      expect(await run(`SELECT item FROM shop.sales WHERE id = ${id}`)).toEqual([`"item ${id % 4}"`]);
  };

  test('is read and written', async () => {
    const run = sessionOf({ warehouse: copyOfFixture() });
    await findsEveryKey(run);
    expect(await run('SELECT price FROM shop.sales ORDER BY price DESC LIMIT 1')).toEqual(['16.50']);
    await run('INSERT INTO shop.sales (id, year) VALUES (12, 2025)');
    expect(await run('SELECT * FROM shop.totals ORDER BY year')).toEqual(['2024 | 45.00', '2025 | 55.00']);
  });

  test('whose buckets another hash chose is not trusted', async () => {
    const warehouse = copyOfFixture();
    for (const segment of segmentsOnDisk(warehouse))
      rewrite(join(warehouse, 'data', segment, '_index.json'), (text) =>
        text.replace('spark-murmur3', 'other').replaceAll('"bucket":1', '"bucket":0'),
      );
    await findsEveryKey(sessionOf({ warehouse }));
  });

  test.each([
    ['a column that its files lack', '"columns":[{', '"columns":[{"name":"x","type":{"kind":"int"},"nullable":true},{'],
    ['a type that its bounds do not have', '{"kind":"string"}', '{"kind":"bigint"}'],
    ['too few buckets', '"count":2', '"count":1'],
    ['buckets on no column', '"columns":["id"]', '"columns":["di"]'],
    ['a projection of no column', '["price","id"]', '["price","di"]'],
    ['an impossible decimal', '"precision":8', '"precision":1'],
  ])('whose manifest has %s is refused', async (_, sound, damaged) => {
    const warehouse = copyOfFixture();
    rewrite(lastManifest(warehouse), (manifest) => manifest.replace(sound, damaged));
    await expect(sessionOf({ warehouse })('TABLE shop.sales')).rejects.toMatchObject({ code: 'DAMAGED_WAREHOUSE' });
  });

  test.each([
    ['"format":2', 'UNSUPPORTED_WAREHOUSE_FORMAT', 'is in warehouse format 2'],
    ['"format":', 'DAMAGED_WAREHOUSE', '.json'],
  ])('is refused with %s', async (text, code, message) => {
    const warehouse = copyOfFixture();
    rewrite(lastManifest(warehouse), (manifest) => manifest.replace('"format":1', text));
    await expect(sessionOf({ warehouse })('SHOW TABLES')).rejects.toMatchObject({
      code,
      message: expect.stringContaining(message),
    });
  });
});

(isAvailable(WEED, 'SeaweedFS', WEED_REMEDY) ? test : test.skip)(
  'on S3, writers race, and files are merged and freed',
  async () => {
    const server = await startS3('warehouse-secret');
    try {
      Object.assign(process.env, server.env);
      const warehouse = `${server.url}/house/`;
      await raceWriters(warehouse);
      const run = sessionOf({ warehouse });
      await run('OPTIMIZE t; VACUUM RETAIN 0 HOURS');
      expect(await run.quern.read.parquet(`${warehouse}data`).count()).toBe(8);
      expect(await run('SELECT sum(n) FROM t')).toEqual(['28']);
    } finally {
      await server.stop();
    }
  },
  60_000,
);
