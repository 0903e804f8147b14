/** Faults that other engines have shipped, and that need files, threads or a choice of join method to show. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Quern } from 'quern';

const folder = mkdtempSync(join(tmpdir(), 'quern-faults-'));
afterAll(() => rmSync(folder, { recursive: true }));

const answerOf = (quern: Quern, sql: string) => quern.sql(sql).collect({ rowMode: 'array' });

test.each(['parquet', 'csv', 'json', 'avro', 'arrow'])('a random value over %s is computed once', async (format) => {
  const [quern, path] = [new Quern({ threads: 1 }), join(folder, `ids.${format}`)];
  await quern.sql('SELECT id FROM range(2000)').write.save(path);
  quern.read.format(format).load(path).createOrReplaceTempView('t');
  const drawn = 'SELECT count(*) FROM (SELECT id, rand() AS r FROM t)';
  for (const sql of [
    `${drawn} WHERE r <> r`,
    `${drawn} WHERE id >= 0 AND r > 0.5 AND r < 0.5`,
    'SELECT count(*) FROM t WHERE id + rand() BETWEEN id + 0.5 AND id + 0.4999',
    'SELECT count(*) FROM (SELECT rand() AS r FROM t WHERE id > 5 ORDER BY r LIMIT 100) WHERE r > 0.2',
  ]) {
    expect([sql, await answerOf(quern, sql)]).toEqual([sql, [[0]]]);
  }
  // A condition that both the scan and a filter applied would keep a quarter.
  const [[half]] = await answerOf(quern, 'SELECT count(*) FROM t WHERE rand(7) < 0.5');
  expect(Math.abs(Number(half) - 1000)).toBeLessThan(150);
});

describe.each(['broadcast', 'shuffle_hash', 'merge'] as const)('on two threads with %s joins', (joinMethod) => {
  const quern = new Quern({ threads: 2, joinMethod });
  beforeAll(() =>
    quern.execute(`CACHE TABLE t AS SELECT id, nullif(id, 77777) AS holed, if(id % 100 = 1, 'oak', string(id)) AS text,
      element_at(array(0D, -0D, double('NaN'), -double('NaN')), int(id % 4) + 1) AS x FROM range(100000)`),
  );
  afterAll(() => quern.close());

  test.each([
    ['one NULL in any partition empties NOT IN', 'SELECT count(*) FROM t WHERE -id NOT IN (SELECT holed FROM t)', 0],
    ['a NULL is not NOT IN anything', 'SELECT count(*) FROM t WHERE -holed NOT IN (SELECT id FROM t)', 99_998],
    [
      'a join guards a cast',
      'SELECT count(*) FROM t JOIN (SELECT id * 2 AS id FROM t) USING (id) WHERE CAST(text AS INT) >= 10',
      49_995,
    ],
    ['zeros and NaNs join their like', 'SELECT count(*) FROM t JOIN (SELECT x FROM t WHERE id < 4) USING (x)', 200_000],
    [
      'zeros and NaNs make two windows',
      'SELECT min(n) FROM (SELECT count(*) OVER (PARTITION BY x) AS n FROM t)',
      50_000,
    ],
    ['zeros and NaNs are shuffled alike', 'SELECT count(*) FROM (SELECT DISTINCT x, id div 4 FROM t)', 50_000],
  ])('%s', async (_, sql, expected) => expect(await answerOf(quern, sql)).toEqual([[expected]]));
});
