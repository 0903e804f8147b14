import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { parquetWriteBuffer } from 'hyparquet-writer';
import parquetjs from 'parquetjs-lite';
import { Quern } from 'quern';
import { listFiles } from '../../sources/files/list-files.ts';
import { footerOf } from '../../sources/parquet/footer.ts';
import { format } from '../../sources/parquet/format.ts';
import { boundsIn } from '../../sources/parquet/statistics.ts';

const folder = mkdtempSync(join(tmpdir(), 'quern-parquet-'));
const quern = new Quern({ threads: 1 });
const duck = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
let fileCount = 0;
const newPath = () => join(folder, `${fileCount++}.parquet`);

afterAll(async () => {
  await quern.close();
  duck.closeSync();
  rmSync(folder, { recursive: true });
});

async function written(select, options = '', path = newPath()) {
  await duck.run(`COPY (${select}) TO '${path}' (FORMAT parquet${options && `, ${options}`})`);
  return path;
}

function saved(bytes) {
  const path = newPath();
  writeFileSync(path, new Uint8Array(bytes));
  return path;
}

function query(path, text = 'SELECT * FROM t') {
  quern.read.parquet(path).createOrReplaceTempView('t');
  return quern.sql(text).collect({ rowMode: 'array' });
}

const MIXED = `SELECT i, (i % 7)::INT small, i * 1000003 * 1000003 wide, nullif(i % 300, 5)::INT holes,
  (i / 8)::DOUBLE ratio, i % 3 = 0 flag, nullif('v' || i % 5, 'v2') tag, CASE WHEN i % 9 > 0 THEN repeat('é', i % 40) || i END note,
  (i * -1.25)::DECIMAL(12,2) price, (i * 100000000000000000.5)::DECIMAL(38,3) huge, DATE '1999-12-01' + (i % 900)::INT AS due`;

test.each([
  'COMPRESSION snappy',
  'COMPRESSION zstd, PARQUET_VERSION V2',
  'COMPRESSION gzip',
  'COMPRESSION brotli',
  'COMPRESSION lz4',
  'COMPRESSION uncompressed',
])('reads what DuckDB writes with %s', async (options) => {
  const path = await written(`${MIXED} FROM range(12000) r(i)`, `${options}, ROW_GROUP_SIZE 10000`);
  const names = 'i small wide holes flag tag note price huge due'.split(' ');
  const texts = `SELECT ratio, ${names.map((name) => `CAST(${name} AS STRING)`)}`;
  const expected = (await duck.runAndReadAll(`${texts} FROM '${path}'`)).getRows();
  expect(JSON.stringify(await query(path, `${texts} FROM t`))).toBe(JSON.stringify(expected));
});

test('joins small pages into batches, and skips those that no row needs', async () => {
  const ids = Array.from({ length: 30_000 }, (_, i) => i);
  const rows = ids.map((i) => [i, i % 11 ? `n${i}` : null, i % 13 ? `t${i % 4}` : null, i % 5 ? i * i : null]);
  const columnData = ['INT32', 'STRING', 'STRING', 'INT32'].map((type, c) => ({
    name: `c${c}`,
    type,
    data: rows.map((row) => row[c]),
  }));
  const path = saved(parquetWriteBuffer({ columnData, pageSize: 700, rowGroupSize: 30_000 }));
  expect(JSON.stringify(await query(path))).toBe(JSON.stringify(rows));
  expect(await query(path, 'SELECT * FROM t WHERE c0 % 20000 = 1')).toEqual([rows[1], rows[20_001]]);
});

test('reads nested values', async () => {
  const path = await written(
    `FROM (VALUES ([[1, NULL], [], NULL], {a: 'x', b: [2]}), (NULL, NULL), ([], {a: NULL, b: []}))`,
  );
  expect(await query(path)).toEqual([
    [[[1, null], [], null], { a: 'x', b: [2] }],
    [null, null],
    [[], { a: null, b: [] }],
  ]);
});

test('refuses an unsupported column only when it is used', async () => {
  const path = await written("SELECT 1 id, TIME '10:00' opens");
  expect(await query(path, 'SELECT id FROM t')).toEqual([[1]]);
  await expect(query(path)).rejects.toMatchObject({ code: 'PARQUET_TYPE_NOT_SUPPORTED', params: { column: 'opens' } });
});

test('merges files by column name', async () => {
  const parts = join(folder, 'parts');
  mkdirSync(parts);
  await written("SELECT 1 id, 'a' tag, 0.5::FLOAT x", '', join(parts, 'a.parquet'));
  await written('SELECT 0.1::DOUBLE x, 5000000000 ID', '', join(parts, 'b.parquet'));
  expect(await query(parts, 'SELECT * FROM t WHERE id >= 1')).toEqual([
    [1, 'a', 0.5],
    [5_000_000_000, null, 0.1],
  ]);
  await written("SELECT 'one' id", '', join(parts, 'c.parquet'));
  await expect(query(parts)).rejects.toMatchObject({ code: 'CANNOT_MERGE_SCHEMAS', params: { column: 'id' } });
});

test('merges nested fields by name', async () => {
  const parts = mkdtempSync(join(folder, 'nested-'));
  await written("SELECT {a: 1, b: 'x'} s, [{a: 1}] l, MAP {1: 1} m", '', join(parts, '1.parquet'));
  await written(
    'SELECT {c: [1], A: 2::BIGINT} s, [{z: true}, NULL] l, MAP {2: 2::BIGINT} m',
    '',
    join(parts, '2.parquet'),
  );
  await written('SELECT NULL::STRUCT(c INT[]) s', '', join(parts, '3.parquet'));
  expect(await query(parts, 'SELECT s, l, map_values(m) FROM t')).toEqual([
    [{ a: 1, b: 'x', c: null }, [{ a: 1, z: null }], [1]],
    [{ a: 2, b: null, c: [1] }, [{ a: null, z: true }, null], [2]],
    [null, null, null],
  ]);
  expect(await query(parts, 'SELECT s.b FROM t')).toEqual([['x'], [null], [null]]);
  await written("SELECT {a: 'text'} s", '', join(parts, '4.parquet'));
  await expect(query(parts)).rejects.toMatchObject({ code: 'CANNOT_MERGE_SCHEMAS' });
});

test.each([
  ['UNCOMPRESSED', false],
  ['SNAPPY', true],
  ['GZIP', true],
])('reads and filters what parquetjs-lite writes with %s', async (compression, useDataPageV2) => {
  const path = newPath();
  const schema = new parquetjs.ParquetSchema({
    id: { type: 'INT64', compression },
    name: { type: 'UTF8', optional: true, compression },
    at: { type: 'TIMESTAMP_MILLIS', compression },
    stock: { repeated: true, fields: { price: { type: 'DOUBLE', compression } } },
  });
  const rows = Array.from({ length: 300 }, (_, id) => ({
    id,
    name: id % 7 === 0 ? null : `${['a', 'é', '～', '😀'][id % 4]}${id}`,
    at: new Date(id * 1e9),
    stock: [{ price: id / 4 }, { price: -1 }].slice(0, id % 3),
  }));
  const writer = await parquetjs.ParquetWriter.openFile(schema, path, { useDataPageV2, pageSize: 40 });
  writer.setRowGroupSize(130);
  for (const row of rows) await writer.appendRow(row);
  await writer.close();
  const table = quern.read.parquet(path);
  expect(await table.collect()).toEqual(rows);
  for (const row of rows.filter(({ id }) => id % 29 === 0)) {
    const byName = row.name ? `name = '${row.name}'` : 'name IS NULL';
    const condition = `id = ${row.id} AND ${byName} AND at = timestamp_millis(${row.at.getTime()})`;
    expect(await table.where(condition).collect()).toEqual([row]);
  }
});

describe('statistics', () => {
  test('describe the table and rule out row groups', async () => {
    const path = await written('SELECT i, nullif(i % 4, 0) k FROM range(8192) r(i)', 'ROW_GROUP_SIZE 2048');
    const table = await format.read({ paths: [path], options: {} })({ signal: new AbortController().signal });
    expect(table.schema.map(({ nullable }) => nullable)).toEqual([false, true]);
    expect(table.statistics.columns[1]).toEqual({ min: 1n, max: 3n, nullCount: 2048, distinctCount: 3 });
    const kept = table.partitions({ columns: [0], filters: [{ kind: 'compare', column: 0, op: '>', value: 5000n }] });
    expect(kept.map(({ rowGroup }) => rowGroup)).toEqual([2, 3]);
  });

  test('fault 1: do not hide NaN, which lies outside the bounds', async () => {
    const path = saved(parquetWriteBuffer({ columnData: [{ name: 'x', type: 'DOUBLE', data: [4, Number.NaN] }] }));
    expect(await query(path, 'SELECT x FROM t WHERE x > 9')).toEqual([[Number.NaN]]);
  });

  test.each([
    ['fault 2: unsigned bounds', '(2::UINTEGER), (3000000000)', 'x FROM t WHERE x = 3000000000', 3_000_000_000],
    ['fault 3: shortened bounds', "(repeat('é', 301))", `length(max(x)) FROM t WHERE x >= '${'é'.repeat(301)}'`, 301],
    ['fault 4: code points', "('～'), ('😀')", "max(x) FROM t WHERE x > '～'", '😀'],
    [
      'fault 5: milliseconds',
      "('2022-06-01'::TIMESTAMP_MS)",
      "count(*) FROM t WHERE x > TIMESTAMP_NTZ '2001-01-01'",
      1,
    ],
    ['fault 5: decimals', '(5.25::DECIMAL(5,2))', 'x FROM t WHERE x < 6', '5.25'],
    ['fault 5: wide decimals', '(-5.25::DECIMAL(30,2)), (7)', 'x FROM t WHERE x < 0', '-5.25'],
  ])('%s are respected', async (_, values, select, expected) => {
    expect(await query(await written(`FROM (VALUES ${values}) v(x)`), `SELECT ${select}`)).toEqual([[expected]]);
  });

  test("fault 4: hyparquet's text bounds are in the order of code points", async () => {
    const path = saved(parquetWriteBuffer({ columnData: [{ name: 'x', type: 'STRING', data: ['a', '～', '😀'] }] }));
    expect(await query(path, "SELECT x FROM t WHERE x > '～'")).toEqual([['😀']]);
  });

  test('fault 4: ignore old text bounds, which compare bytes as signed', async () => {
    const path = await written("FROM (VALUES ('m'), ('ü')) v(x)");
    const footer = await footerOf((await listFiles([path]))[0]);
    const boundsWith = (statistics) =>
      boundsIn({ ...footer, rowGroups: [{ rowCount: 2, chunks: [{ statistics }] }] }, 0, footer.columns.get('x'));
    // Among {'a', 'aü', 'am'}, signed bytes make 'am' the greatest.
    const bounds = { min: Buffer.from('a'), max: Buffer.from('am') };
    expect(boundsWith({ ...bounds, signedOrder: true }).max).toBeUndefined();
    expect(boundsWith(bounds).max).toBe('am');
    expect(await query(path, "SELECT x FROM t WHERE x = 'm'")).toEqual([['m']]);
  });
});

describe('a damaged file', () => {
  test('of our own fails its checksum', async () => {
    const path = newPath();
    await quern.sql('SELECT id FROM range(1000)').write.option('compression', 'none').parquet(path);
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.with(4000, bytes[4000] ^ 1));
    await expect(query(path)).rejects.toThrow(`'${path}' cannot be read: in column 'id', a page fails its checksum`);
  });

  test('is named when it is truncated', async () => {
    const path = saved(readFileSync(await written('SELECT 1 id')).subarray(0, -9));
    await expect(query(path)).rejects.toMatchObject({
      code: 'FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER',
      params: { path },
    });
  });

  test.each(['COMPRESSION snappy', 'COMPRESSION uncompressed, PARQUET_VERSION V2'])(
    'never traps with %s',
    async (options) => {
      const bytes = readFileSync(
        await written(`SELECT small, holes, tag, note, huge FROM (${MIXED} FROM range(60) r(i))`, options),
      );
      const dataEnd = bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8);
      const failures = [];
      for (let at = 4; at < dataEnd; at += Math.ceil(dataEnd / 150)) {
        const path = saved(bytes.with(at, bytes[at] ^ 0xff));
        await query(path).catch((error) => failures.push({ path, error }));
      }
      expect(failures.length).toBeGreaterThan(5);
      for (const { path, error } of failures) {
        expect(error).toMatchObject({ code: 'FAILED_READ_FILE.NO_HINT', params: { path } });
        expect(error.cause?.name).toBe('Error');
      }
    },
  );
});
