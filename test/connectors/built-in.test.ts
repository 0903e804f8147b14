/** The built-in sources pass the kit. Those that need a server do so in their own tests. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Quern } from 'quern';
import { checkConnector } from 'quern/testing';
import { KIT_OPTIONS, NESTED_SAMPLE, SAMPLE } from './sample.ts';

const folder = mkdtempSync(join(tmpdir(), 'quern-'));
const writer = new Quern({ threads: 1 });
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ['parquet', NESTED_SAMPLE],
  ['json', NESTED_SAMPLE],
  ['avro', NESTED_SAMPLE],
  ['arrow', NESTED_SAMPLE],
  ['csv', SAMPLE],
])('%s', async (format, sample) => {
  const path = join(folder, format);
  // Several files, so that their bounds can rule some out.
  for (const part of [0, 1, 2])
    await writer.sql(sample).filter(`id DIV 20 = ${part}`).write.mode('append').format(format).save(path);
  await checkConnector((quern) => quern.read.format(format).load(path), KIT_OPTIONS);
});

test('parquet in partition folders', async () => {
  const path = join(folder, 'partitioned');
  await writer.sql(NESTED_SAMPLE).write.partitionBy('flag', 'k').parquet(path);
  await checkConnector((quern) => quern.read.parquet(path), KIT_OPTIONS);
});

test("fields are pruned in the right struct when a folder hides a file's column", async () => {
  const row = writer.sql('SELECT 0 AS k, struct(1 AS a, 2 AS b) AS p, struct(3 AS a, 4 AS b) AS q');
  await row.write.parquet(join(folder, 'hiding', 'k=1', 'part.parquet'));
  const frame = writer.read.parquet(join(folder, 'hiding'));
  expect(await frame.selectExpr('p.a', 'q.b').collect()).toEqual([{ a: 1, b: 4 }]);
});

test('parquet reads only the fields of a struct that are used', async () => {
  const path = join(folder, 'wide.parquet');
  await writer.sql("SELECT struct(id, repeat('x', 1000) AS pad) AS p FROM range(100)").write.parquet(path);
  const bytesRead = async (item: string) => {
    const plan = await writer.read.parquet(path).selectExpr(item).explain('analyze');
    return Number(/bytes=([\d,]+) B/.exec(plan)[1].replace(',', ''));
  };
  expect(await bytesRead('p.pad')).toBeGreaterThan(100_000);
  expect(await bytesRead('p.id')).toBeLessThan(5000);
});

test.each(['orc/types.orc', 'orc/stripes.orc', 'xlsx/sales.xlsx'])('%s', (name) => {
  const path = fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
  return checkConnector((quern) => quern.read.load(path), KIT_OPTIONS);
});

test('objects', async () => {
  const rows = await writer.sql(NESTED_SAMPLE).collect();
  await checkConnector((quern) => quern.createDataFrame(rows), KIT_OPTIONS);
});

test('tables in memory', () =>
  checkConnector(async (quern) => {
    await quern.execute(`CREATE TABLE IF NOT EXISTS kept AS ${NESTED_SAMPLE}`);
    return quern.table('kept');
  }, KIT_OPTIONS));

test('warehouse tables, with buckets, an order and a projection', async () => {
  const settings = { warehouse: join(folder, 'warehouse') };
  const owner = new Quern(settings);
  await owner.execute(`CREATE TABLE stored CLUSTERED BY (k) SORTED BY (s) INTO 3 BUCKETS AS ${NESTED_SAMPLE}`);
  await owner.execute('CREATE PROJECTION by_day ON stored (`outer`, day, id) ORDER BY day');
  await owner.close();
  await checkConnector((quern) => quern.table('stored'), { ...KIT_OPTIONS, settings });
});

test('range', () => checkConnector((quern) => quern.sql('SELECT * FROM range(50, -20, -3)'), KIT_OPTIONS));
