import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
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

test('fault 21: no cut falls inside quotes, wherever the records lie', async () => {
  const note = `"${'7,plain\n'.repeat(20)}"`;
  for (const shift of [0, 1, 2, 3, 90]) {
    const table = read(`n,note\n1,${'x'.repeat(shift)}\n${`1,${note}\n`.repeat(40_000)}`);
    expect(await table.selectExpr('count(*) AS c', 'sum(n) AS n').collect()).toEqual([{ c: 40_001, n: 40_001 }]);
  }
});

test('fault 21: a quoted text of megabytes that looks like rows is one value', async () => {
  const table = read(`n,note\n${'1,a\n'.repeat(2000)}1,"${'0.5,plain\n'.repeat(700_000)}"\n1,b\n`);
  expect(await table.selectExpr('count(*) AS c', 'typeof(sum(n)) AS type').collect()).toEqual([
    { c: 2002, type: 'bigint' },
  ]);
});

test('names the line of a fault in a later part of a file', async () => {
  await expect(read(`a,b\n${'1234,5678\n'.repeat(700_000)}1,2,3\n`).count()).rejects.toThrow(/line 700002,/);
});

test('a stream that has delivered nothing starts again after a late value', async () => {
  const rows = [];
  for await (const row of read(`n\n${'1\n'.repeat(5000)}0.5\n`).selectExpr('sum(n) AS n')) rows.push(row);
  expect(rows).toEqual([{ n: 5000.5 }]);
});

test('reads numbers as JavaScript does, however many digits they have', async () => {
  const digits = fc.stringMatching(/^-?(0|[1-9]\d{0,14})(\.\d{1,20})?$/);
  const texts = fc.sample(fc.oneof(digits, fc.double({ min: 0.001, max: 1e6, noNaN: true }).map(String)), {
    numRuns: 5000,
    seed: 1,
  });
  const rows = await read(`x\n0.5\n${texts.join('\n')}`, { decimalSeparator: '.' }).collect({ rowMode: 'array' });
  expect(rows.flat()).toEqual([0.5, ...texts.map(Number)]);
});

describe('rows and fields around the data', () => {
  const ROWS = [
    { id: 1, cost: 2.5 },
    { id: 2, cost: 4 },
  ];

  test.each([
    ['id,cost,\n1,2.5,\n2,4,\n', {}],
    ['id;cost\n1;2,5;\n2;4;\n', {}],
    ['id,cost\n,EUR\n1,2.5\n2,4\n', { headerRows: 2 }],
    ['id,cost\n1,2.5\n2,4\nTotal,6.5\n\n', { footer: true }],
  ])('%j with %j is the clean table', async (text, options) => {
    expect(await read(text, options).collect()).toEqual(ROWS);
  });

  test.each([
    ['id,cost\n,EUR\n1,2.5\n2,4\n', /line 2.*headerRows/],
    ['id,cost\n1,2.5\n2,4\nTotal,6.5\n', /line 4.*footer/],
    [`id,cost,\n${'1,2,\n'.repeat(50)}1,2,3\n`, /line 52, column 3.*no name/],
  ])('asks about %j', async (text, message) => {
    await expect(read(text).count()).rejects.toThrow(message);
  });

  test('what we write is all data', async () => {
    const rows = [
      { name: null, n: null },
      { name: 'Total', n: 1 },
    ];
    const path = join(folder, 'written.csv');
    await quern.createDataFrame(rows).write.csv(path);
    expect(await quern.read.csv(path).collect()).toEqual(rows);
  });
});

test('each row is either read or rejected, whichever columns are used', async () => {
  const path = join(folder, 'dirty.csv');
  writeFileSync(path, 'id,n\n1,10\n2,"x\ny",3\n3,ten\n4,"a"b\n5,50\n6,"open\n7,70\n');
  const reader = quern.read.schema('id INT, n INT');
  expect(await reader.csv(path, { mode: 'DROPMALFORMED' }).select('id').collect({ rowMode: 'array' })).toEqual([
    [1],
    [5],
    [7],
  ]);
  const rejects = reader.rejects(path).select('line', 'text').orderBy('line');
  expect(await rejects.collect({ rowMode: 'array' })).toEqual([
    [3, '2,"x\ny",3'],
    [5, '3,ten'],
    [6, '4,"a"b'],
    [8, '6,"open'],
  ]);
});

test('a long quoted text that lies across a cut can be streamed', async () => {
  const rows = `1,${'x'.repeat(997)}\n`.repeat(4100);
  const essay = 'A line, with a comma\nand one without\n'.repeat(10_000);
  let count = 0;
  for await (const batch of read(`n,text\n${rows}2,"${essay}"\n${rows}`).toBatches()) count += batch.length;
  expect(count).toBe(8201);
});
