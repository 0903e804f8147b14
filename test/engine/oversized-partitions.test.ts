/** Each query has a partition that cannot fit in its memory limit, and must give the rows that it gives without one. */
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Quern } from 'quern';

const tempFolder = mkdtempSync(join(tmpdir(), 'quern-test-'));
const options = { threads: 1, batchSize: 512, tempFolder };
const [tight, roomy] = [new Quern({ ...options, memoryLimit: '6MB' }), new Quern(options)];

// Most rows have the key 0. Their text is far longer than the planner assumes.
const TABLES = [
  `CREATE TEMP VIEW t AS SELECT id, id * 7919 % 30011 AS other, id % 3 AS flag,
     CASE WHEN id % 10 = 1 THEN id WHEN id % 100 <> 2 THEN 0 END AS k,
     nullif(id % 13, 0) AS v, repeat('x', 200 + id % 50) || id AS text FROM range(30000)`,
  `CREATE TEMP VIEW few AS SELECT id AS n, CAST(CASE WHEN id % 3 = 1 THEN 700 * id + 1 WHEN id % 30 = 0 THEN 0 WHEN id > 2 THEN id END AS INT) AS k,
     repeat('x', 200 + id % 70) || id AS word FROM range(60)`,
];

beforeAll(async () => {
  for (const quern of [tight, roomy]) for (const table of TABLES) await quern.execute(table);
});

afterAll(async () => {
  await Promise.all([tight.close(), roomy.close()]);
  rmSync(tempFolder, { recursive: true });
});

async function expectSameRows(sql: string): Promise<void> {
  const [actual, expected] = [await tight.sql(sql).collect(), await roomy.sql(sql).collect()];
  expect(actual).toEqual(expected);
  expect(readdirSync(tempFolder)).toEqual([]);
}

const digestOf = (sql: string): string => `SELECT count(*), bit_xor(xxhash64(*)), sum(hash(*)) FROM (${sql})`;

test.each([
  ['one repeated key', 'SELECT id, text FROM t ORDER BY k'],
  ['distinct keys', 'SELECT id FROM t ORDER BY text DESC'],
  ['a large limit', 'SELECT id, text FROM t ORDER BY flag, v LIMIT 25000'],
])('a sort with %s', (_, sql) => expectSameRows(sql));

test.each([
  'SELECT text, count(*), sum(v), avg(v) FROM t GROUP BY text',
  'SELECT other % 14000, max(text), min(text), first(id), last(v), collect_list(id) FROM t GROUP BY 1',
  'SELECT DISTINCT array(text), v FROM t',
  'SELECT last(text), max_by(text, id) FROM t',
  'SELECT max(repeat(text, 2)) OVER (ORDER BY id), last(text) OVER (ORDER BY id) FROM t',
])('%s', (sql) => expectSameRows(digestOf(sql)));

// The inequality keeps the text out of the keys, so that one key has most of the rows.
const NEAR = 'word >= text AND id BETWEEN 700 * n AND 700 * n + 50';

test.each([
  ['BROADCAST', 'few JOIN t USING (k)'],
  ['BROADCAST', 'few LEFT JOIN t ON word = text'],
  ['BROADCAST', `few ANTI JOIN t ON few.k = t.k AND ${NEAR}`],
  ['SHUFFLE_HASH', `few FULL JOIN t ON few.k <=> t.k AND ${NEAR}`],
  ['SHUFFLE_HASH', `few SEMI JOIN t ON few.k <=> t.k AND ${NEAR}`],
  ['MERGE', `few LEFT JOIN t ON few.k <=> t.k AND ${NEAR}`],
])('a %s join of %s', (method, from) => expectSameRows(digestOf(`SELECT /*+ ${method}(t) */ * FROM ${from}`)));

test.each([
  'SELECT /*+ BROADCAST(t) */ * FROM few LEFT JOIN t ON id BETWEEN 600 * n AND 600 * n + 2',
  'SELECT * FROM few WHERE word NOT IN (SELECT text FROM t)',
  'SELECT * FROM few WHERE word NOT IN (SELECT if(id = 20000, NULL, text) FROM t)',
  'SELECT *, word IN (SELECT text FROM t) FROM few',
])('%s', (sql) => expectSameRows(digestOf(sql)));

const RANKS = ['row_number()', 'rank()', 'dense_rank()', 'percent_rank()', 'cume_dist()', 'ntile(7)'];
const FRAMES = [
  'RANGE UNBOUNDED PRECEDING',
  'RANGE CURRENT ROW',
  'RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING',
  'ROWS BETWEEN UNBOUNDED PRECEDING AND 3 PRECEDING',
  'ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING',
  'ROWS BETWEEN 100 PRECEDING AND 5 FOLLOWING',
];

describe.each(['ORDER BY other', 'ORDER BY k', 'PARTITION BY k ORDER BY flag DESC'])('a window with %s', (keys) => {
  const windowed = (calls: readonly string[]): string => digestOf(`SELECT id, text, ${calls} FROM t`);
  test('ranks', () => expectSameRows(windowed(RANKS.map((call) => `${call} OVER (${keys})`))));
  test('shifts', () => expectSameRows(windowed(['lag(text)', 'lead(v, 300)'].map((call) => `${call} OVER (${keys})`))));
  test('aggregates', () =>
    expectSameRows(
      windowed(FRAMES.flatMap((frame) => ['sum(v)', 'last(id)'].map((call) => `${call} OVER (${keys} ${frame})`))),
    ));
});

test('a window without keys', () =>
  expectSameRows(digestOf('SELECT id, text, max(text) OVER (), count(v) OVER () FROM t')));
