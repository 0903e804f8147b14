import { Quern, type QuernOptions } from 'quern';

const left = Array.from({ length: 300 }, (_, i) => ({
  k: i % 11 === 0 ? null : (i * 7) % 40,
  s: i % 13 === 0 ? null : 'ab'.repeat(i % 5),
  f: [Number.NaN, -0, 0, 1.5, -2.5][i % 5],
  x: i,
}));
const right = left.slice(100, 190).map(({ k, s, f, x }) => ({ j: k && k + 5, t: s, g: f, y: x }));

function open(options: QuernOptions = {}) {
  const quern = new Quern({ threads: 1, ...options });
  quern.createDataFrame(left).createOrReplaceTempView('a');
  quern.createDataFrame(right).createOrReplaceTempView('b');
  return quern;
}

const sortedRows = async (quern: Quern, sql: string) =>
  (await quern.sql(sql).collect({ rowMode: 'array' })).map(String).sort();

describe.each(['INNER', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI'])('a %s join', (type) => {
  test.each(['k = j', 's = t AND k <=> j', 'f = g AND x < y'])('on %s agrees by every method', async (condition) => {
    const sql = `SELECT * FROM a ${type} JOIN b ON ${condition}`;
    const expected = await sortedRows(open({ joinMethod: 'broadcast' }), sql);
    expect(expected.length).toBeGreaterThan(0);
    const merging = open({ joinMethod: 'merge', batchSize: 16 });
    expect(await merging.sql(sql).explain()).toContain('SortMergeJoin');
    expect(await sortedRows(merging, sql)).toEqual(expected);
    expect(await sortedRows(open({ joinMethod: 'shuffle_hash' }), sql)).toEqual(expected);
  });

  test.each([
    'k BETWEEN j - 2 AND j + 1',
    'j >= k AND j < k + 3',
    's > t',
    'f <= g AND x >= y',
    'x * 1E30BD < y * 1E30BD',
  ])('on the range %s agrees with a nested loop', async (condition) => {
    const quern = open({ batchSize: 64 });
    const [byRange, byLoop] = [condition, `if(${condition}, x + y, -1) >= 0`].map(
      (on) => `SELECT * FROM a ${type} JOIN b ON ${on}`,
    );
    expect(await quern.sql(byRange).explain()).toContain('RangeJoin');
    expect(await quern.sql(byLoop).explain()).toContain('NestedLoopJoin');
    expect(await sortedRows(quern, byRange)).toEqual(await sortedRows(quern, byLoop));
  });
});

describe('hints', () => {
  const planOf = (sql: string) => open().sql(sql).explain();

  test.each([
    ['BROADCAST(a)', /BroadcastHashJoin.*Exchange broadcast[^\n]*\n[^\n]*\[k\]/s],
    ['shuffle_hash(other)', /ShuffleHashJoin/],
    ['REPARTITION(3, k), MERGE(a)', /SortMergeJoin/],
    ['SHUFFLE_HASH(a) */ /*+ MERGE(other)', /SortMergeJoin/],
    ['MERGE(b)', /BroadcastHashJoin/],
  ])('%s', async (hint, plan) => {
    expect(await planOf(`SELECT /*+ ${hint} */ k FROM a, b other WHERE k = j`)).toMatch(plan);
  });

  test('do not force a cross product', async () => {
    const plan = await planOf('SELECT /*+ MERGE(a) */ a.k FROM a, a c, b WHERE a.k = j AND c.x = y');
    expect(plan).toContain('SortMergeJoin');
    expect(plan).not.toContain('NestedLoopJoin');
  });

  test('work on a DataFrame', async () => {
    const rows = new Quern().createDataFrame(left);
    expect(await rows.join(rows.hint('merge').filter('x > 5'), 'k').explain()).toContain('SortMergeJoin');
  });
});

test('the order of a merge join serves the next one and ORDER BY', async () => {
  const query = open({ joinMethod: 'merge' }).sql(
    'SELECT a.k FROM a JOIN b ON a.k = j JOIN a c ON c.k = j ORDER BY a.k',
  );
  expect((await query.explain()).match(/Sort \[/g)).toHaveLength(3);
  const keys = (await query.collect()).map(({ k }) => Number(k));
  expect(keys).toEqual(keys.toSorted((a, b) => a - b));
});
