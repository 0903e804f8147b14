import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { inspect } from 'node:util';
import { Quern, spark } from 'quern';
import { onSpark, operatorsIn, SPARK_URL } from './support.ts';

const folder = mkdtempSync(join(tmpdir(), 'quern-spark-'));
const shared = join(folder, 'sh[a]red %20');
const [local, remote] = [new Quern(), new Quern({ cluster: SPARK_URL, sharedPaths: [shared] })];

beforeAll(async () => {
  await onSpark(
    'DROP DATABASE IF EXISTS shop CASCADE',
    'CREATE DATABASE shop',
    "CREATE TABLE shop.orders USING parquet AS SELECT id, id % 10 AS customer, 'n' || id AS `a note` FROM range(50000)",
    'CREATE TABLE shop.odd (code CHAR(3), word STRING COLLATE UTF8_LCASE, doc VARIANT, span INTERVAL DAY) USING parquet',
    `INSERT INTO shop.odd VALUES ('a', 'Tea', parse_json('{"n": 1}'), INTERVAL 2 DAY), ('abc', 'tea', NULL, NULL)`,
    'CREATE VIEW shop.endless AS SELECT sum(id % 7) AS n FROM range(0, 9000000000000000, 1, 2)',
  );
  for (const quern of [local, remote]) await quern.attach('shop', spark(SPARK_URL), { schema: 'shop' });
});

afterAll(async () => {
  await Promise.all([local.close(), remote.close()]);
  rmSync(folder, { recursive: true });
});

describe('the catalog', () => {
  test('a local query joins a table, and pushes its filter down', async () => {
    const tiers = local.createDataFrame([{ customer: 7, tier: 'gold' }]);
    const query = local.sql`SELECT id, tier FROM shop.orders JOIN ${tiers} USING (customer)
      WHERE \`a note\` LIKE 'n4999%' ORDER BY id`;
    expect(await query.explain()).toMatch(/runs: SELECT .* FROM `shop`.`orders` .*startswith\(.*'n4999'\)/);
    expect(await query.collect()).toEqual([{ id: 49_997, tier: 'gold' }]);
  });

  test('Spark aggregates its own table, with or without the cluster', async () => {
    for (const quern of [local, remote]) {
      const query = quern.sql('SELECT sum(id) AS total FROM shop.orders WHERE customer = 3');
      expect(operatorsIn(await query.explain())).toEqual(['spark']);
      expect(await query.collect()).toEqual([{ total: 124_990_000 }]);
    }
  });

  test('a result of many batches arrives whole and in order', async () => {
    const rows = await remote.sql('SELECT id FROM shop.orders ORDER BY -id').collect();
    expect(rows.map(({ id }) => id)).toEqual(Array.from({ length: 50_000 }, (_, i) => 49_999 - i));
  });

  test('text compares by its bytes, and types that Quern lacks are text', async () => {
    const query = remote.sql("SELECT *, code = 'a' AS padless FROM shop.odd WHERE word = 'Tea'");
    expect(await query.collect()).toEqual([{ code: 'a  ', word: 'Tea', doc: '{"n":1}', span: 'P2D', padless: false }]);
  });

  test('a missing table is named', async () => {
    await expect(local.from(spark(SPARK_URL).table('shop.no`ne')).collect()).rejects.toMatchObject({
      code: 'TABLE_OR_VIEW_NOT_FOUND',
      message: expect.stringContaining('`no``ne`'),
    });
  });
});

describe('files', () => {
  const rows = "SELECT id, if(id = 0, NULL, 'a/b ' || id % 2) AS part FROM range(5)";

  test.each([
    ['parquet', join(shared, 'folders'), 'spark'],
    ['parquet', join(folder, 'private'), 'Scan'],
    ['json', join(shared, 'text'), 'Scan'],
  ])('%s in %s is read by %s', async (format, path, reader) => {
    await local.sql(rows).write.format(format).partitionBy('part').save(path);
    const query = remote.read.format(format).load(path).orderBy('id');
    expect(operatorsIn(await query.explain()).at(-1)).toBe(reader);
    expect(await query.collect()).toEqual(await local.sql(rows).collect());
  });

  test('a file that Spark would take for hidden is read here', async () => {
    const path = join(shared, '_rows.parquet');
    await local.sql(rows).write.parquet(path);
    expect(await remote.read.parquet(path).count()).toBe(5);
  });
});

test('aborting frees the cores of Spark', async () => {
  const controller = new AbortController();
  const endless = remote.table('shop.endless').collect({ signal: controller.signal });
  // Once the endless tasks hold both cores, no other query gets one.
  let waiting: Promise<unknown>;
  do waiting = onSpark('SELECT count(*) FROM range(3)');
  while (await Promise.race([waiting, setTimeout(3000)]));
  controller.abort();
  await expect(endless).rejects.toMatchObject({ name: 'AbortError' });
  expect(await waiting).toHaveLength(1);
});

test('a wrong token is refused, and no token is shown', async () => {
  const [address, token] = SPARK_URL.split('/;token=');
  const failure = await spark(`${address}/;token=wrong-secret`)
    .tableNames()
    .catch((error) => error);
  expect(failure).toMatchObject({ code: 'SPARK_FAILED', message: expect.stringMatching(/token/) });
  expect(inspect(failure, { depth: 9 })).not.toContain('wrong-secret');
  expect(await remote.table('shop.orders').explain('extended')).not.toContain(token);
  expect(inspect(spark(SPARK_URL), { depth: 9 })).not.toContain(token);
});
