import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parquetWriteFile } from 'hyparquet-writer';
import { Quern } from 'quern';

const base = mkdtempSync(join(tmpdir(), 'quern-access-'));
const quern = new Quern({ threads: 1, files: [join(base, 'open')] });
const read = (path) => quern.sql(`SELECT * FROM '${base}/${path}'`).collect();

beforeAll(() => {
  for (const folder of ['open/sales', 'open/linked', 'open-not']) {
    mkdirSync(join(base, folder), { recursive: true });
    parquetWriteFile({
      filename: join(base, folder, 'a.parquet'),
      columnData: [{ name: 'n', data: [1], type: 'INT32' }],
    });
  }
  symlinkSync(join(base, 'open-not'), join(base, 'open/linked/out'));
  symlinkSync(join(base, 'open-not/absent'), join(base, 'open/dangling'));
  symlinkSync(join(base, 'open/sales'), join(base, 'open/inner'));
});

afterAll(() => rmSync(base, { recursive: true }));

test('SQL reads files, folders and links that stay within the roots', async () => {
  for (const path of ['open/sales/a.parquet', 'open/sales', 'open/inner']) expect(await read(path)).toEqual([{ n: 1 }]);
  expect(await quern.sql(`SELECT * FROM parquet.\`${base}/open/sales\``).count()).toBe(1);
  await expect(read('open/sales/b.parquet')).rejects.toMatchObject({ code: 'PATH_NOT_FOUND' });
});

test.each([
  'open-not/a.parquet',
  'open-not/b.parquet',
  'open/../open-not',
  'open/linked',
  'open/linked/out/b.parquet',
  'open/dangling',
])('SQL is refused %s, and learns nothing of it', async (path) => {
  const error = await read(path).catch((thrown) => thrown);
  expect([error.code, error.params]).toEqual(['FILE_ACCESS_DENIED', { path: join(base, path) }]);
});

test('by default SQL reads no file, and `read` reads any', async () => {
  const closed = new Quern({ threads: 1 });
  await expect(closed.sql(`SELECT * FROM '${base}/open/sales'`).collect()).rejects.toMatchObject({
    code: 'FILE_ACCESS_DENIED',
  });
  expect(await closed.read.parquet(join(base, 'open-not')).collect()).toEqual([{ n: 1 }]);
});
