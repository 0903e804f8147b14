import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Quern } from 'quern';

const folder = mkdtempSync(join(tmpdir(), 'quern-csv-'));
const quern = new Quern({ threads: 2 });
let files = 0;

function read(contents, options = {}) {
  const path = join(folder, `${++files}.csv`);
  writeFileSync(path, contents);
  return quern.read.csv(path, options);
}

afterAll(async () => {
  await quern.close();
  rmSync(folder, { recursive: true });
});

test.each([
  ['clean', 'zip,price,day\n01067,1.5,2025-04-13\n20095,,2025-04-03\n'],
  ['typed', 'zip, price, day\n 01067, 1.5, 2025-04-13\n20095,, 2025-04-03\n'],
  ['German', '\ufeffzip;price;day\r\n01067;1,5;13.04.2025\r\n;;\r\n20095;;03.04.2025'],
  ['titled', 'Sales\n\nzip\tprice\tday\n01067\t1.5\t04/13/2025\n20095\t\t04/03/2025\n'],
  ['quoted', '"zip"|"price"|"day"\n"01067"|"1.5"|"13 Apr 2025"\n"20095"|""|"3 Apr 2025"\n'],
])('reads a %s file', async (_, text) => {
  expect(await read(text).collect()).toEqual([
    { zip: '01067', price: 1.5, day: '2025-04-13' },
    { zip: '20095', price: null, day: '2025-04-03' },
  ]);
});

test.each([
  ['a,b\n1,03/04/2025\n', /line 2, column `b`.*dateFormat/],
  ['a,b\n1,"1,234"\n', /line 2, column `b`.*decimalSeparator/],
  ['a,b\n1,2\n3\n4,5\n', /line 3, column 2/],
  ['a,b\n1,2\n3,"x\n', /line 3.*never closed/],
  [Buffer.from('a,b\n1,é\n', 'latin1'), /line 2, column 3.*encoding/],
])('names the place and the remedy for %j', async (text, message) => {
  await expect(read(text).collect()).rejects.toThrow(message);
});

test('takes options, and keeps long ids exact', async () => {
  const text = Buffer.from('a,b,c\n1234567890123456789,é,03/04/2025\n', 'latin1');
  expect(await read(text, { encoding: 'latin1', dateFormat: 'dd/MM/yyyy' }).collect()).toEqual([
    { a: 1234567890123456789n, b: 'é', c: '2025-04-03' },
  ]);
});

test('splits a large file outside quotes, and widens a type for a late value', async () => {
  const table = read(`n,note\n${'1,"a\n2,""b""\n3,c"\n'.repeat(600_000)}0.5,z\n`);
  expect(await table.selectExpr('count(*) AS c', 'sum(n) AS n', 'min(note) AS note').collect()).toEqual([
    { c: 600_001, n: 600_000.5, note: 'a\n2,"b"\n3,c' },
  ]);
});
