import { fileURLToPath } from 'node:url';
import { Quern } from 'quern';

/** Written by openpyxl. */
const path = fileURLToPath(new URL('../fixtures/xlsx/sales.xlsx', import.meta.url));
const quern = new Quern({ threads: 1, files: [path] });

afterAll(() => quern.close());

const ROWS = [
  { zip: '01067', units: 3, price: 1.1, paid: true, day: '2025-04-03', at: new Date('2025-04-03T12:30:15Z') },
  { zip: '10115', units: null, price: 1.234, paid: false, day: '2025-12-31', at: new Date('2025-01-01T00:00:00Z') },
];

test('a quoted path is the first sheet', async () => {
  expect(await quern.sql(`SELECT * FROM '${path}'`).collect()).toEqual(ROWS);
});

test.each([
  ['a title, a margin and empty rows', 'Report'],
  ['numbers and dates typed as text', 3],
])('a sheet with %s gives the same table', async (_, sheet) => {
  expect(await quern.read.xlsx(path, { sheet }).collect()).toEqual(ROWS);
});

test('errors name the cause', async () => {
  await expect(quern.read.xlsx(path, { sheet: 'Unclear' }).collect()).rejects.toThrow(/line 2.*dateFormat/);
  await expect(quern.read.xlsx(path, { sheet: 'Other' }).collect()).rejects.toThrow(/sales\.xlsx.*Other/);
  await expect(quern.read.xlsx(fileURLToPath(import.meta.url)).collect()).rejects.toThrow(/xlsx\.test\.ts/);
});
