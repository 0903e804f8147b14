import { col, Quern } from 'quern';

const quern = new Quern();
beforeAll(() => quern.execute('CACHE TABLE t AS SELECT 1 AS x'));
afterAll(() => quern.close());

const chain = (count: number, separator: string, item: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => item(i)).join(separator);

const commonTables = (count: number, next: (previous: string) => string): string =>
  `WITH c0 AS (TABLE t), ${chain(count, ', ', (i) => `c${i + 1} AS (${next(`c${i}`)})`)} TABLE c${count}`;

const run = async (sql: string) => quern.sql(sql).collect({ rowMode: 'array' });

// Each gives the one value 1.
describe.each<[string, number, number, (n: number) => string]>([
  ['a chain of +', 500, 100_000, (n) => `SELECT x${' + 0'.repeat(n)} FROM t`],
  ['a chain of casts', 500, 20_000, (n) => `SELECT x${'::bigint::int'.repeat(n / 2)} FROM t`],
  ['a chain of OR', 500, 20_000, (n) => `SELECT x FROM t WHERE ${chain(n, ' OR ', (i) => `x = ${i}`)}`],
  ['a chain of joins', 50, 5000, (n) => `SELECT x FROM t ${chain(n, ' ', (i) => `JOIN t t${i} USING (x)`)}`],
  ['a chain of EXCEPT', 50, 5000, (n) => `TABLE t${' EXCEPT SELECT 2'.repeat(n)}`],
  ['a chain of common tables', 150, 5000, (n) => commonTables(n, (from) => `SELECT x + 0 AS x FROM ${from}`)],
  ['common tables that double', 4, 40, (n) => commonTables(n, (from) => `TABLE ${from} UNION TABLE ${from}`)],
  ['many subqueries', 50, 5000, (n) => `SELECT x FROM t WHERE ${chain(n, ' AND ', () => 'x IN (TABLE t)')}`],
  ['nested parentheses', 190, 100_000, (n) => `SELECT ${'('.repeat(n)}x${')'.repeat(n)} FROM t`],
  ['a query in parentheses', 190, 100_000, (n) => `SELECT ${'('.repeat(n)}TABLE t${')'.repeat(n)}`],
  ['nested NOT', 190, 100_000, (n) => `SELECT x FROM t WHERE ${'NOT '.repeat(n)}true`],
  ['nested queries', 190, 20_000, (n) => `${'SELECT * FROM ('.repeat(n)}TABLE t${')'.repeat(n)}`],
  [
    'nested types',
    1,
    20_000,
    (n) => `SELECT x FROM t WHERE CAST(NULL AS ${'ARRAY<'.repeat(n)}INT${'>'.repeat(n)}) IS NULL`,
  ],
  ['nested nullif', 6, 60, (n) => `SELECT ${'nullif('.repeat(n)}x${', 5)'.repeat(n)} FROM t`],
  [
    'nested CASE subjects',
    4,
    60,
    (n) => `SELECT ${'CASE '.repeat(n)}x${' WHEN 0 THEN 0 WHEN 1 THEN 1 END'.repeat(n)} FROM t`,
  ],
])('%s', (_, usable, excessive, sqlOf) => {
  test(`runs at ${usable}`, () => expect(run(sqlOf(usable))).resolves.toEqual([[1]]));
  test(`is refused at ${excessive}`, () =>
    expect(run(sqlOf(excessive))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' }));
});

test('an IN list of literals counts as one operation', () =>
  expect(run(`SELECT x FROM t WHERE x IN (${chain(100_000, ', ', String)})`)).resolves.toEqual([[1]]));

test('so does one whose literals are cast', () =>
  expect(run(`SELECT x FROM t WHERE bigint(x) IN (${chain(20_000, ', ', String)})`)).resolves.toEqual([[1]]));

test('a UNION of 500 queries runs', () =>
  expect(
    run(`SELECT sum(y) FROM (${chain(500, ' UNION ALL ', (i) => `SELECT x + ${i} AS y FROM t`)})`),
  ).resolves.toEqual([[125_250]]));

function withColumns(count: number, nameOf: (i: number) => string) {
  let frame = quern.sql(`SELECT x AS ${nameOf(0)} FROM t`);
  for (let i = 0; i < count; i++) frame = frame.withColumn(nameOf(i + 1), col(nameOf(i)).plus(1));
  return frame.select(nameOf(count)).collect({ rowMode: 'array' });
}

test.each([
  ['new columns', (i: number) => `c${i}`],
  ['one column', () => 'c'],
])('a chain of withColumn for %s', async (_, nameOf) => {
  expect(await withColumns(1190, nameOf)).toEqual([[1191]]);
  await expect(withColumns(20_000, nameOf)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

// Work that grew with the square of these lengths would outlast the test's time limit.
test('long text that is nearly a number is not one', () =>
  expect(run(`SELECT try_cast('${'1'.repeat(500_000)}x' AS DOUBLE)`)).resolves.toEqual([[null]]));

test('a long unknown name gets its error', () =>
  expect(run(`SELECT ${'x'.repeat(200_000)} FROM (SELECT 1 ${'y'.repeat(200_000)})`)).rejects.toMatchObject({
    code: 'UNRESOLVED_COLUMN.WITH_SUGGESTION',
  }));

test('one SELECT has 2,000 sums', async () => {
  const factors = Array.from({ length: 2000 }, (_, i) => i);
  const sums = new Quern().sql(`SELECT ${factors.map((factor) => `sum(id * ${factor})`)} FROM range(5)`);
  expect(await sums.collect({ rowMode: 'array' })).toEqual([factors.map((factor) => 10 * factor)]);
});
