import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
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
