import { Quern } from 'quern';

const rowsOf = (quern, text) => quern.sql(text).collect({ rowMode: 'array' });
const LONG = 'SELECT max(hash(id)) FROM range(100000000000)';

test('a child has its own views, functions and settings, and shares tables', async () => {
  const quern = new Quern({ threads: 1 });
  await quern.execute('CREATE TEMP VIEW v AS SELECT 1');
  await quern.execute('CREATE DATABASE other');
  const child = quern.child();
  expect(await rowsOf(child, 'TABLE v')).toEqual([[1]]);
  for (const statement of [
    'ALTER VIEW v RENAME TO w',
    'USE other',
    "SET TIME ZONE 'Asia/Tokyo'",
    'CREATE TABLE t AS SELECT 2 AS n',
  ])
    await child.execute(statement);
  child.udf.scalar('f', { args: [], returns: 'int' }, () => 1);
  await child.close();

  const settings = 'SELECT current_database(), current_timezone()';
  expect(await rowsOf(child, settings)).toEqual([['other', 'Asia/Tokyo']]);
  for (const untouched of [quern, quern.child()]) {
    expect(await rowsOf(untouched, settings)).toEqual([['default', 'UTC']]);
    expect(await rowsOf(untouched, 'SELECT * FROM v, other.t')).toEqual([[1, 2]]);
    await expect(rowsOf(untouched, 'TABLE w')).rejects.toThrow('TABLE_OR_VIEW_NOT_FOUND');
    await expect(rowsOf(untouched, 'SELECT f()')).rejects.toThrow('UNRESOLVED_ROUTINE');
  }
});

test("children read their parent's cache, and cannot release it", async () => {
  const quern = new Quern({ threads: 1 });
  const rows = [{ n: 1 }];
  quern.createDataFrame(rows).createOrReplaceTempView('t');
  await quern.execute('CACHE TABLE t');
  rows.push({ n: 2 });
  await quern.child().execute('DROP VIEW t');
  expect(await rowsOf(quern.child(), 'TABLE t')).toEqual([[1]]);
});

test.each([1, 2])('short queries finish while long ones run on %i threads', async (threads) => {
  const quern = new Quern({ threads });
  const aborter = new AbortController();
  const long = Promise.allSettled([1, 2, 3, 4].map(() => quern.sql(LONG).collect({ signal: aborter.signal })));
  for (const size of [10, 400_000, 30])
    expect(await rowsOf(quern.child(), `SELECT max(id) FROM range(${size})`)).toEqual([[size - 1]]);
  aborter.abort();
  expect((await long).map(({ reason }) => reason.name)).toEqual(Array(4).fill('AbortError'));
  await quern.close();
});

describe('a confined Quern', () => {
  const quern = new Quern({ threads: 1, files: ['.'] });
  quern.sql('SELECT 1 AS secret').createOrReplaceTempView('secrets');
  const confined = (confine = true) => quern.child({ confine, views: { t: quern.sql('SELECT id FROM range(10)') } });

  test('reads its views', async () => expect(await rowsOf(confined(), 'SELECT sum(id) FROM t')).toEqual([[45]]));

  test.each([
    ['TABLE secrets', 'TABLE_OR_VIEW_NOT_FOUND'],
    ["SELECT * FROM 'package.json'", 'FILE_ACCESS_DENIED'],
    ['SELECT * FROM json.`package.json`', 'FILE_ACCESS_DENIED'],
    ['DROP VIEW t', 'STATEMENT_NOT_ALLOWED'],
    ['CREATE TABLE u AS TABLE t', 'STATEMENT_NOT_ALLOWED'],
    ["SET TIME ZONE 'Asia/Tokyo'", 'STATEMENT_NOT_ALLOWED'],
    ['SELECT * FROM range(100000000000)', 'ROW_LIMIT_EXCEEDED'],
  ])('refuses %s', async (text, code) => {
    for (const each of [confined(), confined().child(), new Quern({ confine: true })])
      await expect(each.execute(text).then((result) => result.collect())).rejects.toMatchObject({ code });
  });

  test.each([
    'SELECT n FROM v WHERE int(n) = 5',
    'SELECT n FROM v JOIN (SELECT 5 AS wanted) ON int(n) = wanted',
    'SELECT n FROM v WHERE int(n) IN (SELECT id FROM range(9))',
    'SELECT string(id) FROM range(9) WHERE EXISTS (SELECT 1 FROM v WHERE int(n) = id)',
  ])('never evaluates a row that a view drops: %s', async (text) => {
    const all = quern.createDataFrame([
      { shop: 1, n: '5' },
      { shop: 2, n: 'private' },
    ]);
    const mine = quern.sql('SELECT 1 AS shop');
    const grouped = quern.sql`SELECT n FROM ${all} GROUP BY n HAVING max(shop) = 1`;
    for (const v of [all.filter('shop = 1'), all.join(mine, 'shop'), all.join(mine, 'shop', 'semi'), grouped])
      expect(await rowsOf(quern.child({ confine: true, views: { v } }), text)).toEqual([['5']]);
  });

  test("offers its safe conditions to a view's source", async () => {
    const plan = await confined().sql('SELECT * FROM t WHERE id > 7').explain('optimized');
    expect(plan).toMatch(/Barrier\s+Filter/);
  });

  test('keeps to its row limit in each form of result', async () => {
    const frame = confined({ maxRows: 9 }).table('t');
    for (const result of [() => frame.collect(), () => frame.toColumns(), () => frame.toBatches().next()])
      await expect(result()).rejects.toThrow('ROW_LIMIT_EXCEEDED');
    expect([await frame.count(), (await frame.limit(9).collect()).length]).toEqual([10, 9]);
  });

  test.each([
    LONG,
    'SELECT aggregate(a, 0L, (s, x) -> aggregate(a, s, (u, y) -> u + y)) FROM (SELECT sequence(id, 90000) AS a FROM t)',
    'SELECT aggregate(sequence(1, 90000), 0L, (s, x) -> aggregate(sequence(1, 90000), s, (u, y) -> u + y))',
    "SELECT max(levenshtein(repeat('a', 900), repeat('b', 900) || id)) FROM range(30000)",
    `WITH RECURSIVE r(n) AS (${LONG} UNION ALL SELECT n FROM r WHERE false) TABLE r`,
  ])('times out: %s', (text) =>
    expect(rowsOf(confined({ timeout: 30 }), text)).rejects.toMatchObject({ code: 'TIME_LIMIT_EXCEEDED' }),
  );

  test.each([
    'SELECT size(collect_list(id)) FROM range(10000000)',
    "SELECT length(repeat('x', 100000000 + int(id))) FROM t",
    "SELECT length(repeat('x', 100000000))",
  ])('keeps to its memory limit: %s', async (text) => {
    await expect(rowsOf(confined({ memoryLimit: '8MB' }), text)).rejects.toThrow('MEMORY_LIMIT_EXCEEDED');
    expect(await rowsOf(quern, 'SELECT size(collect_list(id)) FROM range(1000000)')).toEqual([[1_000_000]]);
  });
});
