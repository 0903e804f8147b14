import { Quern } from 'quern';

const SIZE = 200_000;
const quern = new Quern({ threads: 2 });
afterAll(() => quern.close());

beforeAll(async () => {
  // Nine rows in ten have the key 0.
  const rows = Array.from({ length: SIZE }, (_, id) => ({ id, key: id % 10 === 0 ? id : 0 }));
  quern.createDataFrame(rows).createOrReplaceTempView('t');
  await quern.execute('CACHE TABLE t');
});

/** True for every row, and estimated to pass few. */
const ALWAYS = 'id % 1 = 0 AND key % 1 = 0';

test.each([
  ['JOIN', SIZE],
  ['LEFT JOIN', SIZE],
  ['FULL JOIN', SIZE + 0.9 * SIZE],
  ['SEMI JOIN', SIZE],
  ['ANTI JOIN', 0],
])('a %s is right when its build side is far larger than estimated, and when it is skewed', async (join, count) => {
  for (const hint of ['', '/*+ SHUFFLE_HASH(b) */']) {
    const sql = `SELECT ${hint} count(*) n FROM t a ${join} (SELECT id FROM t WHERE ${ALWAYS}) b ON a.key = b.id`;
    expect(await quern.sql(sql).collect()).toEqual([{ n: count }]);
  }
});

test('an aggregate that is half done when the plan changes ends as it began', async () => {
  const grouped = `SELECT id, sum(key) s FROM t WHERE ${ALWAYS} GROUP BY id`;
  const sql = `SELECT count(*) n, sum(s) s FROM t JOIN (${grouped}) g USING (id)`;
  expect(await quern.sql(sql).collect()).toEqual([{ n: SIZE, s: ((SIZE - 10) * SIZE) / 20 }]);
});

test('finished stages under a ROLLUP are not run again', async () => {
  const sql = `SELECT a.key % 2, count(*) n FROM t a JOIN (SELECT id FROM t WHERE ${ALWAYS}) b USING (id) GROUP BY ROLLUP(a.key % 2)`;
  expect((await quern.sql(sql).collect()).map(({ n }) => n)).toEqual([SIZE, SIZE]);
});
