import { writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { identifier, Quern } from 'quern';

const ARRAYS = { rowMode: 'array' } as const;

/** A Quern with the view `t`, which counts the plans that it makes. */
function setUp(options = {}) {
  const counts = { plans: 0 };
  const costModel = (base) => {
    counts.plans++;
    return base;
  };
  const quern = new Quern({ threads: 1, extensions: [{ costModel }], ...options });
  const rows = Array.from({ length: 40 }, (_, i) => ({
    id: i,
    city: ['Oslo', 'Bergen', "O'Hare", null][i % 4],
    price: i * 1.5,
    at: new Date(Date.UTC(2024, 0, 1 + i)),
  }));
  quern.createDataFrame(rows).createOrReplaceTempView('t');
  return { quern, rows, counts };
}

describe('a prepared query gives what a fresh one gives', () => {
  const day = (n: number) => new Date(Date.UTC(2024, 0, n));
  test.each([
    ['SELECT city, sum(price) FROM t WHERE id > ? GROUP BY city ORDER BY city', [[3], [30], [-1], [99]], true],
    [
      'SELECT id FROM t WHERE city = ? AND id < ?',
      [
        ['Oslo', 9],
        ["O'Hare", 20],
        ["' OR 1=1 --", 5],
      ],
      true,
    ],
    [
      'SELECT id FROM t WHERE at BETWEEN ? AND ?',
      [
        [day(2), day(4)],
        [day(9), day(11)],
      ],
      true,
    ],
    ['SELECT id FROM t WHERE id IN ?', [[[1, 2]], [[7, 5]]], true],
    [
      'SELECT id * ? AS n FROM t WHERE id = ?',
      [
        [2, 3],
        [5, 7],
      ],
      true,
    ],
    ['SELECT id FROM t WHERE id = ?', [[3n], [2n ** 60n], [5n]], true],
    [
      'SELECT a.id FROM t a JOIN t b ON a.id = b.id + ? WHERE b.id < ?',
      [
        [1, 3],
        [4, 2],
      ],
      true,
    ],
    ['SELECT id FROM t WHERE price > (SELECT max(price) FROM t WHERE id < ?) AND id < 9', [[3], [6]], true],
    [
      'SELECT id FROM t WHERE ? IS NULL OR id = ?',
      [
        [1, 2],
        [null, 2],
        [3, 3],
      ],
      false,
    ],
    ['SELECT id FROM t WHERE id IN ?', [[[]], [[1]], [[1, 1]], [[1, null]], [[2.5, 3]]], false],
    [
      'SELECT id > ? FROM t WHERE id < ?',
      [
        [1, 3],
        [2, 4],
        [3, 3],
      ],
      false,
    ],
    [
      'SELECT id FROM t WHERE city LIKE ? ORDER BY id LIMIT ?',
      [
        ['O%', 2],
        ['B%', 3],
      ],
      false,
    ],
    ['SELECT id > :n AS big, count(*) FROM t GROUP BY id > :n ORDER BY 1', [{ n: 5 }, { n: 9 }], false],
    ['SELECT id FROM t WHERE CAST(id AS DECIMAL(38,30)) + 1e-30BD IN ?', [[[1]], [[2]]], false],
    ['SELECT col1 FROM VALUES (1), (2) WHERE col1 = ?', [[1], [2]], false],
  ])('%s', async (text, runs, isPlannedOnce) => {
    const { quern, counts } = setUp();
    const query = quern.prepare(text);
    const results = [];
    for (const parameters of runs) results.push(await query(parameters).collect());
    if (isPlannedOnce) expect(counts.plans).toBe(1);
    for (const [i, parameters] of runs.entries())
      expect(results[i]).toEqual(await quern.sql(text, parameters).collect());
  });
});

test('a prepared query follows its array, view, table, function and time zone', async () => {
  const { quern, rows } = setUp();
  const count = quern.prepare('SELECT count(*), max(id) FROM t WHERE id >= ?');
  expect(await count([38]).collect(ARRAYS)).toEqual([[2, 39]]);
  rows.push({ ...rows[0], id: 40.5 });
  expect(await count([38]).collect(ARRAYS)).toEqual([[3, 40.5]]);
  await quern.execute('CREATE TABLE stored (id INT)');
  await quern.execute('CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM stored WHERE id < 7');
  expect(await count([0]).collect(ARRAYS)).toEqual([[0, null]]);
  await quern.execute('INSERT INTO stored VALUES (5), (6), (8)');
  expect(await count([0]).collect(ARRAYS)).toEqual([[2, 6]]);
  await quern.execute('CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM stored WHERE id < 6');
  expect(await count([0]).collect(ARRAYS)).toEqual([[1, 5]]);

  const call = quern.prepare('SELECT f(id), hour(timestamp_seconds(id)) FROM t');
  quern.udf.scalar('f', { args: ['int'], returns: 'int' }, (n) => n + 1);
  expect(await call().collect(ARRAYS)).toEqual([[6, 0]]);
  quern.udf.scalar('f', { args: ['int'], returns: 'int' }, (n) => n + 2);
  expect(await call().collect(ARRAYS)).toEqual([[7, 0]]);
  await quern.execute("SET TIME ZONE '+02:00'");
  expect(await call().collect(ARRAYS)).toEqual([[7, 2]]);
});

test('a prepared query follows its file', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'quern-'));
  try {
    const path = join(folder, 'sales.csv');
    const query = new Quern({ files: [folder] }).prepare(`SELECT * FROM '${path}' WHERE a > ?`);
    writeFileSync(path, 'a,b\n1,2\n3,4\n');
    expect(await query([1]).collect()).toEqual([{ a: 3, b: 4 }]);
    writeFileSync(path, 'a,b\n7,8\n1,9\n5,0\n');
    expect(await query([5]).collect()).toEqual([{ a: 7, b: 8 }]);
    writeFileSync(path, 'b,a\nx,6\n');
    expect(await query([5]).collect()).toEqual([{ b: 'x', a: 6 }]);
  } finally {
    await rm(folder, { recursive: true });
  }
});

test.each(['current_timestamp()', "CAST('now' AS TIMESTAMP)", 'rand()', 'uuid()'])(
  '%s is new for each run',
  async (call) => {
    const query = setUp().quern.prepare(`SELECT ${call} FROM t WHERE id = ?`);
    const first = await query([1]).collect(ARRAYS);
    await setTimeout(3);
    expect(await query([1]).collect(ARRAYS)).not.toEqual(first);
  },
);

test('each run offers its own values to the source', async () => {
  const offered = [];
  const { quern, counts } = setUp();
  const source = quern.from({
    schema: [{ name: 'n', type: { kind: 'bigint' }, nullable: false }],
    statistics: { rowCount: 0 },
    pushdown: () => 'inexact',
    scan({ filters }) {
      offered.push(filters);
      return [];
    },
  });
  const query = quern.prepare('SELECT * FROM ? WHERE ? < n');
  for (const least of [4, 9]) await query([source, least]).collect();
  expect(offered).toEqual([4n, 9n].map((value) => [{ kind: 'compare', column: 0, op: '>', value }]));
  expect(counts.plans).toBe(1);
});

test('errors are those of a fresh query', async () => {
  const { quern } = setUp();
  const query = quern.prepare('SELECT 1 / (id - ?) AS n FROM t');
  await expect(query([3]).collect()).rejects.toMatchObject({ code: 'DIVIDE_BY_ZERO' });
  expect(await query([-1]).first()).toEqual({ n: 1 });
  await expect(quern.prepare('SELECT 1 FROM t WHERE at > ?')([true]).collect()).rejects.toThrow('(at > true)');
  expect(() => query([])).toThrow('UNBOUND_SQL_PARAMETER');
});

test('an identifier is a name, whatever it holds', async () => {
  const quern = new Quern();
  const odd = 'a.b`, 1 --';
  quern.createDataFrame([{ [odd]: 2 }, { [odd]: 1 }]).createOrReplaceTempView('my table');
  const [column, table] = [identifier(odd), identifier('my table')];
  expect(await quern.sql`SELECT ${column} FROM ${table} ORDER BY ${column}`.collect()).toEqual([
    { [odd]: 1 },
    { [odd]: 2 },
  ]);
  await expect(quern.sql`SELECT ${identifier('*')} FROM ${table}`.collect()).rejects.toThrow('UNRESOLVED_COLUMN');
  expect(() => identifier(undefined)).toThrow('INVALID_ARGUMENT');
});

test('queries that recur with other literals keep their own answers and names', async () => {
  const quern = new Quern({ threads: 1 });
  quern.createDataFrame([{ n: 1 }, { n: 4 }, { n: 7 }]).createOrReplaceTempView('t');
  for (const [least, count] of [
    [0, 3],
    [2, 2],
    [5, 1],
    [9, 0],
  ]) {
    expect(await quern.sql(`SELECT count(*) AS c FROM t WHERE n > ${least}`).first()).toEqual({ c: count });
    expect(await quern.sql(`SELECT n > ${least} FROM t WHERE n <> ${least}`).first()).toEqual({
      [`(n > ${least})`]: least < 1,
    });
  }
});

test("an extension's rules see every run of a prepared query", async () => {
  let isAllowed = true;
  const apply = (plan) => {
    if (!isAllowed) throw new Error('not for you');
    return plan;
  };
  const query = setUp({ extensions: [{ analyzerRules: [{ name: 'Guard', apply }] }] }).quern.prepare(
    'SELECT * FROM t WHERE id = ?',
  );
  expect(await query([1]).count()).toBe(1);
  isAllowed = false;
  await expect(query([2]).count()).rejects.toThrow('not for you');
});
