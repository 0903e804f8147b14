/** Work that grew with the square of these row counts would outlast the tests' time limit. */
import { Quern } from 'quern';
import { GOLDEN_RATIO } from '../../catalyst/codegen/compare.ts';

const ROWS = 200_000;
const quern = new Quern({ threads: 1, batchSize: 2048 });
afterAll(() => quern.close());

const mix = (word: bigint): bigint => BigInt.asIntN(64, (word ^ (word >> 32n)) * GOLDEN_RATIO);

// Two keys are hashed as `mix(a) ^ b`, which is 0 for all of these.
beforeAll(async () => {
  const rows = Array.from({ length: ROWS }, (_, i) => ({ a: BigInt(i), b: mix(BigInt(i)) }));
  quern.createDataFrame(rows).createOrReplaceTempView('t');
  await quern.execute('CACHE TABLE t');
});

test.each([
  ['DISTINCT', 'SELECT count(*) FROM (TABLE t UNION TABLE t)'],
  ['a join', 'SELECT count(*) FROM t JOIN t u USING (a, b)'],
  ['a semi join', 'SELECT count(*) FROM t SEMI JOIN t u USING (a, b)'],
  ['a window', 'SELECT sum(n) FROM (SELECT count(*) OVER (PARTITION BY a, b) AS n FROM t)'],
])('%s', async (_, sql) => expect(await quern.sql(sql).collect({ rowMode: 'array' })).toEqual([[ROWS]]));

test('a join whose probe keys all collide with one frequent key', async () => {
  const frequent = `SELECT id % 2 AS a, 0L * id AS b FROM range(${2 * ROWS})`;
  const sql = `SELECT /*+ BROADCAST(u) */ count(u.a) FROM t LEFT JOIN (${frequent}) u USING (a, b)`;
  expect(await quern.sql(sql).collect({ rowMode: 'array' })).toEqual([[ROWS]]);
});
