import { Quern } from 'quern';

const SIZE = 50_000;
const rows = Array.from({ length: SIZE }, (_, id) => ({
  id,
  sparse: (id % 500) * 1000,
  square: id * id,
  city: id % 10 < 9 ? 'Oslo' : `town ${id % 1000}`,
}));

async function prepared(statement: string) {
  const quern = new Quern({ threads: 1 });
  quern.createDataFrame(rows).createOrReplaceTempView('t');
  await quern.execute(statement);
  return quern;
}

async function expectEstimate(quern: Quern, sql: string) {
  const estimate = Number(/rows≈([\d,]+)/.exec(await quern.sql(sql).explain('cost'))?.[1].replaceAll(',', ''));
  expect(estimate / Number(await quern.sql(sql).count())).toBeCloseTo(1, 0.6);
}

test('caching counts distinct values', async () => {
  const quern = await prepared('CACHE TABLE t');
  await expectEstimate(quern, 'SELECT * FROM t WHERE sparse = 3000');
  await expectEstimate(quern, 'SELECT * FROM t WHERE square = 49');
});

test('ANALYZE TABLE finds frequent values and uneven ranges', async () => {
  const quern = await prepared('ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS');
  await expectEstimate(quern, "SELECT * FROM t WHERE city = 'Oslo'");
  await expectEstimate(quern, 'SELECT * FROM t WHERE square < 100000000');
  await expect(quern.execute('ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS nope')).rejects.toThrow('nope');
});

describe('rewrites by cost keep the answer', () => {
  const totals = 'WITH totals AS (SELECT sparse, sum(id) s FROM t GROUP BY sparse)';
  const few = '(SELECT id * 700 AS k, id % 3 AS g FROM t WHERE id < 900) few';
  test.each([
    [`SELECT g, count(*), max(square) FROM t JOIN ${few} ON sparse = k GROUP BY g`, /Join/],
    [
      'SELECT u.city, count(t.id), min(t.city) FROM t u LEFT JOIN t ON t.sparse = u.id GROUP BY u.city',
      /Join.*HashAggregate/s,
    ],
    ['SELECT count(*) FROM t a JOIN t b ON a.sparse = b.sparse', /Join.*HashAggregate/s],
    [`${totals} SELECT * FROM totals WHERE s = (SELECT max(s) FROM totals a WHERE a.s > a.sparse)`, /Exchange spread/],
  ])('%s', async (sql, plan) => {
    const quern = await prepared('CACHE TABLE t');
    const plain = new Quern({ threads: 1, costBased: false });
    plain.createDataFrame(rows).createOrReplaceTempView('t');
    const answerOf = async (each: Quern) => (await each.sql(sql).collect({ rowMode: 'array' })).map(String).sort();
    expect(await quern.sql(sql).explain()).toMatch(plan);
    expect(await answerOf(quern)).toEqual(await answerOf(plain));
  });
});
