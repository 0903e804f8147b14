import { spawnSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { col, Quern } from 'quern';
import { z } from 'zod';
import { scratchFiles } from '../support/scratch-files.ts';

const quern = new Quern({ optionalRules: 'checked' });
afterAll(() => quern.close());
const numbers = quern.createDataFrame(
  [1, 2, 3, 4, null].map((n) => ({ n })),
  'n INT',
);
numbers.createOrReplaceTempView('numbers');
const values = async (query) => (await query.collect({ rowMode: 'array' })).flat();
const intToInt = { args: ['int'], returns: 'int' };

describe.each(['scalar', 'async'])('%s functions', (kind) => {
  const define = (name, body, more = {}) =>
    quern.udf[kind](name, { ...intToInt, ...more }, kind === 'async' ? async (n) => body(n) : body);

  test('serve both front ends, and give NULL for NULL unless they ask for it', async () => {
    const twice = define('Twice', (n) => 2 * n);
    define('or_zero', (n) => n ?? 0, { nulls: true });
    expect(await values(numbers.select(twice(col('n'))))).toEqual([2, 4, 6, 8, null]);
    expect(await values(quern.sql`SELECT twice(or_zero(n)) FROM numbers ORDER BY n DESC`)).toEqual([8, 6, 4, 2, 0]);
    expect(await values(quern.sql`SELECT sum(twice(n)) FROM numbers`)).toEqual([20]);
  });

  test.each([
    ['SELECT CASE WHEN n = 1 THEN 0 WHEN n < 4 THEN spy(n) END FROM numbers', [2, 3]],
    ['SELECT if(n > 1, 0, spy(n)) FROM numbers', [1]],
    ['SELECT coalesce(nullif(n, 3), spy(n)) FROM numbers', [3]],
    ['SELECT n > 2 OR spy(n) > 0 FROM numbers', [1, 2]],
    ['SELECT n FROM numbers WHERE n > 2 AND spy(n) > 3', [3, 4]],
    ['SELECT if(n > 9, spy(7), 0) FROM numbers', []],
    ['SELECT sum(spy(n)) FILTER (WHERE n = 2) FROM numbers', [2]],
  ])('see only the rows that reach them in %s', async (text, expected) => {
    const seen = [];
    define('spy', (n) => seen.push(n) && n);
    await quern.sql(text).collect();
    expect(seen).toEqual(expected);
  });

  test('report a throw with its input and cause', async () => {
    const cause = new Error('no threes');
    const picky = define('picky', (n) => {
      if (n === 3) throw cause;
      return n;
    });
    const error = await numbers
      .select(picky('n'))
      .collect()
      .catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'FAILED_EXECUTE_UDF', params: { name: 'picky', input: '3' } });
    expect(error.cause).toBe(cause);
  });

  test('refuse a result of another type', async () => {
    const half = define('half', (n) => n / 2);
    await expect(numbers.select(half('n')).collect()).rejects.toThrow('0.5 is not a value of type INT');
  });

  test('of one name are told apart, in queries large enough for threads', async () => {
    const [up, down] = [define('step', (n) => n + 1), define('step', (n) => n - 1)];
    const few = quern.sql`SELECT int(id) AS n FROM range(400000) WHERE id % 399999 = 0`;
    const both = few
      .select(up('n'))
      .distinct()
      .union(few.select(down('n')).distinct());
    expect((await values(both)).sort((a, b) => a - b)).toEqual([-1, 1, 399_998, 400_000]);
  });
});

test('async calls come after cheaper filters, once a row, and no more at once than the limit', async () => {
  let [running, most, calls] = [0, 0, 0];
  quern.udf.async('slow', { ...intToInt, concurrency: 3 }, async (n) => {
    calls++;
    most = Math.max(most, ++running);
    await setTimeout(n % 3);
    running--;
    return n;
  });
  const query = quern.sql`SELECT s FROM (SELECT id, slow(id) s FROM range(100)) WHERE s > 5 AND id < 9`;
  expect(await Promise.all([values(query), values(query)])).toEqual([
    [6, 7, 8],
    [6, 7, 8],
  ]);
  expect({ most, calls }).toEqual({ most: 3, calls: 18 });
});

test('functions of numbers give NULL, NaN and whole doubles as they are', async () => {
  quern.udf.scalar('ratio', { args: ['int', 'double'], returns: 'double' }, (n, by) =>
    n === 2 ? undefined : (n - 1) / by,
  );
  expect(await values(quern.sql`SELECT ratio(n, n - 1) FROM numbers`)).toEqual([Number.NaN, null, 1, 1, null]);
  quern.udf.scalar('total', { args: ['int', 'float', 'int'], returns: 'int' }, (a, b, c) => a + b - c);
  expect(await values(quern.sql`SELECT total(n, 2, total(9, n, n)) FROM numbers`)).toEqual([-6, -5, -4, -3, null]);
  quern.udf.scalar('huge', intToInt, () => 2 ** 31);
  await expect(quern.sql`SELECT huge(1)`.collect()).rejects.toThrow('not a value of type INT');
});

test('a function from a module runs on threads, and reports a throw from there', async () => {
  const files = scratchFiles('mjs');
  const program = files.save(`
    import { Quern } from '${pathToFileURL('dist/bundle/index.js')}';
    const quern = new Quern({ threads: 2 });
    const module = ${JSON.stringify(
      files.save(`import { isMainThread } from 'node:worker_threads';
        export const place = () => (isMainThread ? 'main' : 'worker');
        export default (n) => { if (!isMainThread) throw new RangeError('too far'); return n; };`),
    )};
    await quern.udf.load('place', { args: ['double'], returns: 'string' }, module);
    await quern.udf.load('fussy', { args: ['double'], returns: 'double' }, module);
    // A query does not wait for a thread to start.
    while (await quern.sql('SELECT DISTINCT place(id) FROM range(0, 400000, 1, 8)').count() < 2);
    for (;;) {
      await quern.sql('SELECT sum(fussy(id)) FROM range(0, 400000, 1, 8)').collect().catch((error) => {
        console.log(error.code, String(error.cause));
        process.exit();
      });
    }`);
  const { stdout, stderr } = spawnSync(process.execPath, [program], { encoding: 'utf8', timeout: 20_000 });
  files.remove();
  expect({ stdout, stderr }).toEqual({ stdout: 'FAILED_EXECUTE_UDF RangeError: too far\n', stderr: '' });
});

test('a wrong definition is refused at once', async () => {
  expect(() => quern.udf.scalar('twice', (n) => 2 * n)).toThrow('its name, its types and its code');
  await expect(quern.udf.load('twice', intToInt, './twice.js')).rejects.toThrow('import.meta.url');
  await expect(quern.udf.load('twice', intToInt, '/no/such/module.js')).rejects.toThrow('cannot be loaded');
});

test('a scalar function that gives a promise is pointed to udf.async', async () => {
  quern.udf.scalar('eager', intToInt, async (n) => n);
  await expect(quern.sql`SELECT eager(1)`.collect()).rejects.toThrow('udf.async');
});

test('an aggregate works by group, on no rows and over a window', async () => {
  quern.udf.aggregate('times', intToInt, { start: () => 1, add: (total, n) => total * n, finish: (total) => total });
  expect(await values(quern.sql`SELECT times(n) FROM numbers GROUP BY n % 2 ORDER BY 1`)).toEqual([1, 3, 8]);
  expect(await values(quern.sql`SELECT times(n) FROM numbers WHERE false`)).toEqual([1]);
  expect(await values(quern.sql`SELECT times(n) OVER (ORDER BY n) FROM numbers ORDER BY n`)).toEqual([1, 1, 2, 6, 24]);
});

test('a table function stands in FROM and in a lateral view', async () => {
  const below = quern.udf.table('below', { args: ['int'], returns: 'k INT' }, function* (n) {
    for (let k = 1; k < n; k++) yield { k };
  });
  expect(await values(quern.sql`SELECT k FROM below(3)`)).toEqual([1, 2]);
  expect(await values(quern.sql`SELECT k FROM numbers LATERAL VIEW below(n) b`)).toEqual([1, 1, 2, 1, 2, 3]);
  expect(await values(numbers.filter('n = 3').select('n', below('n')))).toEqual([3, 1, 3, 2]);
});

test('map, flatMap and mapPartitions', async () => {
  const schema = z.object({ m: z.int32() });
  const present = numbers.filter('n < 4').orderBy(col('n').desc());
  const times = (factor) => present.map(schema, ({ n }) => ({ m: factor * n }));
  expect(await values(times(2))).toEqual([6, 4, 2]);
  const total = (factor) => times(factor).selectExpr('sum(m)');
  expect(await values(total(2).union(total(3)))).toEqual([12, 18]);
  expect(await values(present.flatMap(schema, ({ n }) => Array(n - 1).fill({ m: n })))).toEqual([3, 3, 2]);
  const running = present.mapPartitions(schema, async function* (rows) {
    let m = 0;
    for await (const { n } of rows) {
      m += n;
      yield { m };
    }
  });
  expect(await values(running)).toEqual([3, 5, 6]);
});

test('functions of BIGINT are exact on both sides of 2^53', async () => {
  const values = [
    0,
    -1,
    2 ** 31,
    -(2 ** 32) - 1,
    2 ** 53 - 1,
    1 - 2 ** 53,
    2n ** 53n + 1n,
    -(2n ** 53n),
    -(2n ** 63n),
    null,
  ];
  const same = quern.udf.scalar('same_long', { args: ['bigint'], returns: 'bigint' }, (n) => n);
  const half = quern.udf.scalar('half_long', { args: ['bigint'], returns: 'bigint' }, (n) => Number(n) / 2);
  const frame = quern.createDataFrame(
    values.map((n) => ({ n })),
    'n BIGINT',
  );
  expect(await frame.select((c) => ({ n: same(c.n) })).toColumns()).toEqual({ n: values });
  await expect(frame.select(half('n')).collect()).rejects.toMatchObject({ code: 'FAILED_EXECUTE_UDF' });
});
