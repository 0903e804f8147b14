import { Quern, type QuernOptions } from 'quern';
import { BUCKET_HASH, columnOf, Int, Long, range, type Table, type Value } from 'quern/connector';

type Row = [key: number | null, value: number];

const ROWS = range(3000).map((i): Row => [i % 97 === 0 ? null : (i * 7) % 500, i]);
const PIECE_ROWS = 170;

interface Layout {
  readonly buckets?: number;
  readonly hash?: string;
  readonly type?: typeof Int | typeof Long;
  readonly isSorted?: boolean;
  readonly rows?: readonly Row[];
}

/** A table of `k` and `v` that notes the buckets which are read. It claims to be large, so that layout matters. */
async function tableOf({ buckets, hash = BUCKET_HASH, type = Int, isSorted, rows = ROWS }: Layout, read?: Set<number>) {
  const function_ = hash === BUCKET_HASH ? 'hash' : 'xxhash64';
  const quern = new Quern({ threads: 1 });
  const source = quern.createDataFrame(
    rows.map(([k, v]) => ({ k, v })),
    `k ${type === Int ? 'INT' : 'BIGINT'}, v INT`,
  );
  source.createOrReplaceTempView('source');
  const { rows: placed } = await quern
    .sql(`SELECT k, v, int(pmod(${function_}(k), ${buckets ?? 1})) FROM source ORDER BY ${isSorted ? 'k' : 'v'}`)
    .collectValues();
  const pieces = range(buckets ?? 1).flatMap((bucket) => {
    const own = placed.filter((row) => row[2] === bucket);
    return range(Math.ceil(own.length / PIECE_ROWS)).map((i) => ({
      bucket,
      rows: own.slice(i * PIECE_ROWS, (i + 1) * PIECE_ROWS),
    }));
  });
  const schema = [
    { name: 'k', type, nullable: true },
    { name: 'v', type: Int, nullable: false },
  ];
  const table: Table<{ bucket: number; rows: Value[][] }> = {
    schema,
    statistics: { rowCount: 5e6 },
    partitioning: buckets ? { columns: [0], count: buckets, hash, bucketOf: ({ bucket }) => bucket } : undefined,
    ordering: isSorted ? [{ column: 0, descending: false, nullsFirst: true }] : undefined,
    pushdown: () => 'inexact',
    partitions: () => pieces,
    *scan({ partition, columns }) {
      read?.add(partition.bucket);
      const column = (i: number) =>
        columnOf(
          schema[columns[i]].type,
          partition.rows.map((row) => row[columns[i]]),
        );
      yield { rowCount: partition.rows.length, column };
    },
  };
  return table as Table;
}

const OTHER_ROWS = ROWS.slice(0, 400).map(([k, v]): Row => [k && k + 100, v]);

async function open(a: Layout, b: Layout = {}, options: QuernOptions = {}) {
  const quern = new Quern({ threads: 2, batchSize: 64, ...options });
  quern.from(await tableOf(a)).createOrReplaceTempView('a');
  quern.from(await tableOf({ rows: OTHER_ROWS, ...b })).createOrReplaceTempView('b');
  return quern;
}

const answer = async (quern: Quern, sql: string) => (await quern.sql(sql).collect({ rowMode: 'array' })).map(String);

let plain: Quern;
beforeAll(async () => {
  plain = await open({});
});

/** Checks the answer against that of tables with no layout, and gives the plan. */
async function planOf(quern: Quern, sql: string): Promise<string> {
  const expected = await answer(plain, sql);
  expect(expected.length).toBeGreaterThan(0);
  expect((await answer(quern, sql)).sort()).toEqual(expected.sort());
  return quern.sql(sql).explain();
}

const exchangesIn = (plan: string): string[] => plan.match(/Exchange.*/g) ?? [];
const JOIN = 'SELECT * FROM a JOIN b ON a.k = b.k';

test.each([
  'SELECT k, count(*), sum(v) FROM a GROUP BY k',
  'SELECT k, v % 2, count(*) FROM a GROUP BY 1, 2',
  'SELECT k, rank() OVER (PARTITION BY k ORDER BY v) FROM a',
  'SELECT b.k, count(*) FROM a JOIN b ON a.k = b.k GROUP BY b.k',
  'SELECT * FROM a JOIN b ON a.v % 3 = b.v % 3 AND a.k <=> b.k',
  ...['LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI'].map((type) => `SELECT * FROM a ${type} JOIN b ON a.k = b.k`),
])('%s moves no rows between buckets', async (sql) => {
  for (const isSorted of [false, true]) {
    const plan = await planOf(await open({ buckets: 6, isSorted }, { buckets: 6, isSorted }), sql);
    expect(plan).not.toMatch(/Exchange|partial/);
  }
});

test('the rows that a full join pads are grouped across buckets', async () => {
  const quern = await open({ buckets: 6 }, { buckets: 6 });
  expect(await planOf(quern, 'SELECT b.k, count(*) FROM a FULL JOIN b ON a.k = b.k GROUP BY b.k')).toContain(
    'Exchange',
  );
});

test.each([
  [12, 4],
  [600, 600],
])('%i buckets pair with %i', async (ours, theirs) => {
  const plan = await planOf(await open({ buckets: ours }, { buckets: theirs }), JOIN);
  expect(plan).toContain('Coalesce buckets=');
  expect(exchangesIn(plan)).toEqual([]);
});

test.each([undefined, 7])('of tables with 6 and %s buckets, only one moves', async (buckets) => {
  const quern = await open({ buckets: 6 }, { buckets }, { joinMethod: 'shuffle_hash' });
  expect(exchangesIn(await planOf(quern, JOIN))).toEqual([expect.stringMatching(/hash\(k.*\) buckets=[67]/)]);
  await planOf(quern, `${JOIN} UNION ALL SELECT v, max(k), v, v FROM b GROUP BY v`);
});

test.each([{ hash: 'xxhash64' }, { type: Long }])('a bucket hash mismatch is shuffled: %j', async (other) => {
  const rows = range(20).map((i): Row => [i + 1, i]);
  const quern = await open({ buckets: 4, rows }, { buckets: 4, rows, ...other }, { joinMethod: 'shuffle_hash' });
  expect(await quern.sql(JOIN).count()).toBe(20);
  expect(await quern.sql(JOIN).explain()).toContain('Exchange hash');
});

test.each([
  ['k = 14', 1],
  ['k IS NULL', 1],
  ['k IN (14, 15) AND v > 3', 2],
  ['k = 14 OR v = 3', 16],
])('%s reads %i of 16 buckets', async (condition, count) => {
  const read = new Set<number>();
  const quern = new Quern({ threads: 1 });
  quern.from(await tableOf({ buckets: 16 }, read)).createOrReplaceTempView('a');
  await planOf(quern, `SELECT * FROM a WHERE ${condition}`);
  expect(read.size).toBe(count);
});

test('sorted buckets are merged and aggregated as they stream', async () => {
  const quern = await open({ buckets: 4, isSorted: true }, { buckets: 4, isSorted: true });
  const plan = await planOf(quern, 'SELECT a.k, max(string(b.v)), avg(a.v) FROM a JOIN b ON a.k = b.k GROUP BY a.k');
  expect(plan).toMatch(/StreamingAggregate[\s\S]*SortMergeJoin/);
  expect(plan).not.toMatch(/Sort \[|Exchange/);
});

test.each(['', 'LIMIT 400', 'LIMIT 5 OFFSET 300'])(
  'ORDER BY %s sorts only a table that is out of order',
  async (limit) => {
    for (const [layout, order, sorts] of [
      [{}, 'k', false],
      [{}, 'k NULLS LAST', true],
      [{ buckets: 4 }, 'k', true],
    ] as const) {
      const quern = await open({ ...layout, isSorted: true });
      const sql = `SELECT k FROM a ORDER BY ${order} ${limit}`;
      expect(await answer(quern, sql)).toEqual(await answer(plain, sql));
      expect(/Sort|TopN/.test(await quern.sql(sql).explain())).toBe(sorts);
    }
  },
);
