import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { Quern } from 'quern';
import { Arena, range } from '../../core/connector/index.ts';
import { format } from '../../sources/parquet/format.ts';
import { startHttp } from '../support/servers/http.ts';

const folder = mkdtempSync(join(tmpdir(), 'quern-skipping-'));
const quern = new Quern({ threads: 1 });
const duck = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
afterAll(async () => {
  await quern.close();
  duck.closeSync();
  rmSync(folder, { recursive: true });
});

function saved(name, options) {
  writeFileSync(join(folder, name), new Uint8Array(parquetWriteBuffer(options)));
  return join(folder, name);
}

/** How many rows the scan hands on, before the engine filters them. */
async function rowsScanned(path, filters, hints = []) {
  const [{ signal }, arena] = [new AbortController(), new Arena()];
  const table = await format.read({ paths: [path], options: {} })({ signal });
  let rows = 0;
  for (const partition of table.partitions({ columns: [], filters })) {
    const context = { partition, columns: [], filters, hints, batchSize: 1000, signal, arena };
    for await (const { rowCount } of table.scan(context)) rows += rowCount;
  }
  arena.dispose();
  return rows;
}

const equals = (column, value) => ({ kind: 'compare', column, op: '=', value });

describe('the page index', () => {
  const ids = range(5000);
  const columns = {
    id: ['INT32', ids],
    tag: ['STRING', ids.map((id) => (id > 900 && id < 3000 ? null : `tag ${id >> 7}`))],
    ratio: ['DOUBLE', ids.map((id) => (id === 77 ? Number.NaN : id / 2))],
  };
  const columnData = Object.entries(columns).map(([name, [type, data]]) => ({ name, type, data, columnIndex: true }));
  const path = saved('pages.parquet', { columnData, rowGroupSize: 3000, pageSize: 400 });

  test("leaves only the pages that a filter or a join's keys may match", async () => {
    expect(await rowsScanned(path, [equals(0, 1234)])).toBeLessThanOrEqual(100);
    expect(await rowsScanned(path, [], [equals(0, 1234)])).toBeLessThanOrEqual(100);
    expect(await rowsScanned(path, [{ kind: 'or', filters: [equals(0, 5), equals(0, 2900)] }])).toBeLessThanOrEqual(
      200,
    );
  });

  test('never changes an answer, on disk or over HTTP', async () => {
    const bytes = readFileSync(path);
    const server = await startHttp(({ headers }, response) => {
      const [first, last] = headers.range.match(/\d+/g).map(Number);
      response.writeHead(206, { etag: 'a', 'content-range': `bytes ${first}-${last}/${bytes.length}` });
      response.end(bytes.subarray(first, last + 1));
    });
    const number = fc.nat(5100);
    const simple = fc.oneof(
      fc.tuple(fc.constantFrom('id', 'ratio'), fc.constantFrom('=', '<', '>='), number).map((parts) => parts.join(' ')),
      number.map((n) => `tag = 'tag ${n >> 7}'`),
      fc.constantFrom('tag IS NULL', 'tag IS NOT NULL', "tag LIKE 'tag 3%'", 'ratio > 9999'),
    );
    const conditions = fc.tuple(simple, fc.constantFrom('AND', 'OR'), simple).map((parts) => parts.join(' '));
    const summary = (source, condition) =>
      quern.read.parquet(source).where(condition).selectExpr('count(*)', 'sum(hash(id, tag, ratio))').collect();
    try {
      for (const [i, condition] of fc.sample(conditions, { seed: 5, numRuns: 40 }).entries()) {
        const unskipped = await summary(path, `CAST((${condition}) AS INT) + 1 = 2`);
        expect([condition, await summary(i % 2 ? path : server.url, condition)]).toEqual([condition, unskipped]);
      }
    } finally {
      await server.stop();
    }
  });
});

test('a dictionary rules out values that lie within the bounds', async () => {
  const path = join(folder, 'dictionary.parquet');
  await quern.sql("SELECT elt(CAST(id % 3 AS INT) + 1, 'ash', 'oak', NULL) AS s FROM range(900)").write.parquet(path);
  const counts = [equals(0, 'elm'), { kind: 'startsWith', column: 0, prefix: 'b' }, equals(0, 'oak')];
  expect(await Promise.all(counts.map((filter) => rowsScanned(path, [filter])))).toEqual([0, 0, 900]);
});

test('a dictionary that the column outgrew rules out nothing', async () => {
  const path = join(folder, 'outgrown.parquet');
  await duck.run(`COPY (SELECT 'v' || i s FROM range(900) r(i)) TO '${path}' (DICTIONARY_SIZE_LIMIT 10)`);
  expect(await rowsScanned(path, [equals(0, 'v555')])).toBe(900);
});

test.each([
  ['INT', (n) => n],
  ['BIGINT', BigInt],
  ['UINTEGER', BigInt],
  ['DECIMAL(12,0)', BigInt],
  ['VARCHAR', String],
])("DuckDB's Bloom filter of %s keeps what is there and rules out most else", async (type, toValue) => {
  const path = join(folder, `bloom-${type.slice(0, 4)}.parquet`);
  const select = `SELECT (i % 9000 * 2)::${type} x FROM range(18000) r(i)`;
  await duck.run(`COPY (${select}) TO '${path}' (DICTIONARY_SIZE_LIMIT 10000, COMPRESSION uncompressed)`);
  const scanned = (offset) =>
    Promise.all(range(20).map((i) => rowsScanned(path, [equals(0, toValue(802 * i + offset))])));
  expect(await scanned(0)).toEqual(new Array(20).fill(18_000));
  expect((await scanned(1)).filter((rows) => rows > 0).length).toBeLessThan(3);
});
