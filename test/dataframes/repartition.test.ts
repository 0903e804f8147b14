import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Quern } from 'quern';

const quern = new Quern({ threads: 2, optionalRules: 'checked' });
const root = mkdtempSync(join(tmpdir(), 'quern-repartition-'));
const parts = [0, 1, 2, 3, 4, 5].map((i) => `SELECT ${i} * 10000 + id AS id FROM range(10000)`);
const numbers = quern.sql(`SELECT id, id % 3 AS k FROM (${parts.join(' UNION ALL ')})`);

afterAll(async () => {
  await quern.close();
  rmSync(root, { recursive: true });
});

test.each([
  [5, numbers.repartition(5).write],
  [1, numbers.repartition(1, 'k').write],
  [7, numbers.repartition(7, (c) => c.id.plus(1)).filter('k >= 0').write],
  [4, numbers.coalesce(4).write],
  [6, numbers.coalesce(50).write],
  [3, numbers.repartition('k').write.partitionBy('k')],
])('a write makes %i files', async (count, writer) => {
  const folder = mkdtempSync(join(root, 'out-'));
  await writer.parquet(folder);
  expect(readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.parquet'))).toHaveLength(count);
  expect([await quern.read.parquet(folder).count(), await quern.read.parquet(folder).distinct().count()]).toEqual([
    60_000, 60_000,
  ]);
});

test("keys go where Spark's hash sends them", async () => {
  const placed = numbers.repartition(5, 'id').selectExpr('spark_partition_id() = pmod(hash(id), 5) AS isPlaced');
  expect(await placed.distinct().collect()).toEqual([{ isPlaced: true }]);
});

test('coalesce keeps the order', async () => {
  const { id } = await numbers.coalesce(4).toColumns();
  expect(id.findIndex((value, row) => value !== row)).toBe(-1);
});

test('joins and aggregates see all the rows of a key', async () => {
  const joined = numbers.repartition(5).join(numbers.repartition('k').coalesce(2), ['id', 'k']);
  expect(await joined.groupBy('k').count().select('count').toColumns()).toEqual({ count: [20_000, 20_000, 20_000] });
});
