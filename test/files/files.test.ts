import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Quern } from 'quern';

const root = mkdtempSync(join(tmpdir(), 'quern-files-'));
const quern = new Quern({ threads: 2, files: [root] });

function folderOf(files) {
  const folder = mkdtempSync(join(root, 'table-'));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

afterAll(async () => {
  await quern.close();
  rmSync(root, { recursive: true });
});

test.each([
  ['*.csv', [1, 2]],
  ['{a,c}.csv', [1]],
  ['**/*.csv', [1, 2, 3]],
  ['**', [1, 2, 3]],
  ['s?b', [3]],
])('the glob %s', async (glob, expected) => {
  const folder = folderOf({ 'a.csv': 'n\n1', 'b.csv': 'n\n2', 'sub/c.csv': 'n\n3', '_d.csv': 'n\n4' });
  const rows = await quern.sql(`SELECT n FROM csv.\`${folder}/${glob}\``).collect();
  expect(rows.map(({ n }) => n)).toEqual(expected);
});

test('partition folders become columns without loss', async () => {
  const folder = folderOf({
    'code=007/year=2024/a.csv': 'n\n1',
    'code=7/year=__HIVE_DEFAULT_PARTITION__/a.csv': 'n\n2',
  });
  expect(await quern.read.csv(folder).collect()).toEqual([
    { n: 1, code: '007', year: 2024 },
    { n: 2, code: '7', year: null },
  ]);
  expect(await quern.read.schema('code INT, n INT').csv(folder).collect()).toEqual([
    { code: 7, n: 1 },
    { code: 7, n: 2 },
  ]);
});

test('a filter keeps the scan out of other folders', async () => {
  const folder = folderOf({ 'k=a%2Fb/a.csv': 'n\n1', 'k=c/a.csv': 'n\nnot a number' });
  const table = quern.read.schema('n INT, k STRING').option('header', true).csv(folder);
  expect(await table.where("k = 'a/b' AND n > 0").collect()).toEqual([{ n: 1, k: 'a/b' }]);
  await expect(table.collect()).rejects.toThrow('not a number');
});

test('folders that name different columns are refused', async () => {
  const table = quern.read.csv(folderOf({ 'a=1/x.csv': 'n\n1', 'b=1/x.csv': 'n\n2' }));
  await expect(table.collect()).rejects.toMatchObject({ code: 'CONFLICTING_PARTITION_COLUMN_NAMES' });
});

test('gzip is read to its end, or refused if cut short', async () => {
  const packed = gzipSync(`n,text\n${'1,"two\nlines"\n'.repeat(150_000)}`);
  const folder = folderOf({ 'whole.csv.gz': packed, 'cut.csv.gz': packed.subarray(0, -20) });
  expect(Number(await quern.read.load(join(folder, 'whole.csv.gz')).count())).toBe(150_000);
  await expect(quern.read.load(join(folder, 'cut.csv.gz')).count()).rejects.toThrow('as gzip');
});

test('what is remembered of a CSV file goes when it changes', async () => {
  const path = join(folderOf({ 'a.csv': 'a,b\n1,2' }), 'a.csv');
  expect(await quern.read.csv(path).collect()).toEqual([{ a: 1, b: 2 }]);
  writeFileSync(path, 'c;d\nx1;3\n');
  expect(await quern.read.csv(path).collect()).toEqual([{ c: 'x1', d: 3 }]);
});

test('fault 22: partition values that differ only as text stay distinct', async () => {
  const folder = join(folderOf({}), 'out');
  await quern.sql("SELECT * FROM VALUES (1, '007'), (2, '7') v(n, code)").write.partitionBy('code').parquet(folder);
  expect(await quern.read.parquet(folder).collect()).toEqual([
    { n: 1, code: '007' },
    { n: 2, code: '7' },
  ]);
});

test("a join's keys keep the scan out of other folders", async () => {
  const rows = `m,n\n${'1,2\n'.repeat(20_000)}`;
  const folder = folderOf({ 'k=1/a.csv': rows, 'k=2/a.csv': rows, 'k=3/a.csv': `${rows}1,2,too many` });
  const table = quern.read.csv(folder);
  const keys = quern.createDataFrame([{ k: 2 }]).selectExpr('CAST(k AS INT) AS k');
  expect(await table.join(keys, 'k').count()).toBe(20_000);
  await expect(table.count()).rejects.toMatchObject({ code: 'MALFORMED_CSV_RECORD' });
});

test('so do keys of text', async () => {
  const rows = `m,n\n${'1,2\n'.repeat(20_000)}`;
  const table = quern.read.csv(folderOf({ 'k=a/a.csv': rows, 'k=b/a.csv': `${rows}1,2,too many`, 'k=c/a.csv': rows }));
  const keys = quern.createDataFrame([{ k: 'a' }, { k: 'c' }, { k: null }, { k: 'z' }]).filter("k <> 'z'");
  expect(await table.join(keys, 'k').count()).toBe(40_000);
});

test('a declared schema gives no name the values of another', async () => {
  const read = (text) =>
    quern.read
      .schema('id INT, age INT, total INT')
      .csv(folderOf({ 'a.csv': text }))
      .collect();
  expect(await read('id,years,sum\n1,2,3')).toEqual([{ id: 1, age: 2, total: 3 }]);
  await expect(read('age,id,sum\n2,1,3')).rejects.toMatchObject({ code: 'CSV_COLUMNS_MISMATCH' });
});

test('CSV files are merged by column name, unless they share none', async () => {
  const folder = folderOf({ 'a.csv': `id,city\n${'1,Oslo\n'.repeat(2000)}`, 'b.csv': 'age;ID\n30;2' });
  expect(await quern.read.csv(folder).distinct().orderBy('id').collect()).toEqual([
    { id: 1, city: 'Oslo', age: null },
    { id: 2, city: null, age: 30 },
  ]);
  const unrelated = quern.read.csv(folderOf({ 'a.csv': 'a\n1', 'b.csv': 'b\n1' }));
  await expect(unrelated.collect()).rejects.toMatchObject({ code: 'CSV_COLUMNS_MISMATCH' });
});

test('a local file that changes during the scan is named', async () => {
  const path = join(folderOf({ 'a.csv': `n\n${'12345678\n'.repeat(300_000)}` }), 'a.csv');
  async function read() {
    for await (const _ of quern.read.csv(path).limit(299_999)) if (statSync(path).size > 9) writeFileSync(path, 'n\n1');
  }
  await expect(read()).rejects.toMatchObject({ code: 'FAILED_READ_FILE.FILE_CHANGED', params: { path } });
});
