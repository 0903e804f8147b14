import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { DuckDBInstance } from '@duckdb/node-api';
import { Quern } from 'quern';

const ROWS = 1_000_000;
const root = mkdtempSync(join(tmpdir(), 'quern-test-'));
const file = join(root, 'wide.parquet');
const querns: Quern[] = [];

function open(options = {}) {
  const tempFolder = mkdtempSync(join(root, 'temp-'));
  const quern = new Quern({ threads: 2, memoryLimit: '48MB', batchSize: 4096, tempFolder, ...options });
  querns.push(quern);
  quern.read.parquet(file).createOrReplaceTempView('t');
  return { quern, tempFolder };
}

beforeAll(async () => {
  const duck = await (await DuckDBInstance.create()).connect();
  const rows = `SELECT range AS id, range * 7919 % ${ROWS} AS other, repeat('x', 60) || range AS text FROM range(${ROWS})`;
  await duck.run(`COPY (${rows}) TO '${file}' (ROW_GROUP_SIZE 20000)`);
});

afterAll(async () => {
  await Promise.all(querns.map((quern) => quern.close()));
  rmSync(root, { recursive: true });
});

test.each([
  ['an aggregate', 'SELECT count(*) FROM (SELECT text FROM t GROUP BY text)', ROWS],
  ['a join', 'SELECT count(*) FROM t a JOIN t b ON a.text = b.text AND a.id = b.id', ROWS],
  ['a sort', `SELECT other FROM t ORDER BY other, text OFFSET ${ROWS - 1}`, ROWS - 1],
])('%s larger than the limit finishes, and leaves nothing on disk', async (_, sql, answer) => {
  const { quern, tempFolder } = open();
  expect(await quern.sql(sql).collect({ rowMode: 'array' })).toEqual([[answer]]);
  expect(readdirSync(tempFolder)).toEqual([]);
});

test.each([
  ['fails', `SELECT 1 / (other - ${ROWS / 2}) FROM (SELECT other, text FROM t ORDER BY text OFFSET 1)`],
  ['is aborted', 'SELECT other FROM t ORDER BY text'],
])('a query that %s after spilling leaves nothing on disk', async (how, sql) => {
  const { quern, tempFolder } = open();
  const aborter = new AbortController();
  let hasSpilled = false;
  const watch = setInterval(() => {
    hasSpilled ||= readdirSync(tempFolder).length > 0;
    if (hasSpilled && how === 'is aborted') aborter.abort();
  }, 1);
  await expect(quern.sql(sql).collect({ signal: aborter.signal })).rejects.toThrow(/DIVIDE_BY_ZERO|abort/);
  clearInterval(watch);
  expect(hasSpilled).toBe(true);
  // An aborted query answers at once, and cleans up when its tasks have stopped.
  for (let tries = 0; tries < 500 && readdirSync(tempFolder).length > 0; tries++) await setTimeout(10);
  expect(readdirSync(tempFolder)).toEqual([]);
});

test('a cache larger than the limit keeps its rest on disk', async () => {
  const { quern, tempFolder } = open();
  await quern.execute('CACHE TABLE t');
  expect(readdirSync(tempFolder)).toHaveLength(1);
  const rows = await quern.sql('SELECT count(*), max(length(text)) FROM t').collect({ rowMode: 'array' });
  expect(rows).toEqual([[ROWS, 66]]);
});

test('a folder that cannot be written is named, and the next query runs', async () => {
  const blocked = join(root, 'not-a-folder');
  writeFileSync(blocked, '');
  const { quern } = open({ tempFolder: blocked });
  await expect(quern.sql('SELECT DISTINCT text FROM t').count()).rejects.toMatchObject({
    code: 'SPILL_FAILED',
    params: { folder: blocked },
  });
  expect(await quern.sql('FROM t').count()).toBe(ROWS);
});

test('what a dead process left is swept, and what a living one holds is not', async () => {
  const { quern, tempFolder } = open();
  const [dead, living] = [2 ** 22 + 1, process.pid].map(
    (pid) => `quern-spill-${hostname()}-${pid}-${crypto.randomUUID()}`,
  );
  for (const name of [dead, living]) mkdirSync(join(tempFolder, name));
  await quern.sql('SELECT DISTINCT text FROM t').count();
  expect(readdirSync(tempFolder)).toEqual([living]);
});
