/** The built-in sources pass the kit. Those that need a server do so in their own tests. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Quern } from 'quern';
import { checkConnector } from 'quern/testing';
import { KIT_OPTIONS, NESTED_SAMPLE, SAMPLE } from './sample.ts';

const folder = mkdtempSync(join(tmpdir(), 'quern-'));
const writer = new Quern({ threads: 1 });
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ['parquet', NESTED_SAMPLE],
  ['json', NESTED_SAMPLE],
  ['csv', SAMPLE],
])('%s', async (format, sample) => {
  const path = join(folder, format);
  // Several files, so that their bounds can rule some out.
  for (const part of [0, 1, 2])
    await writer.sql(sample).filter(`id DIV 20 = ${part}`).write.mode('append').format(format).save(path);
  await checkConnector((quern) => quern.read.format(format).load(path), KIT_OPTIONS);
});

test('objects', async () => {
  const rows = await writer.sql(NESTED_SAMPLE).collect();
  await checkConnector((quern) => quern.createDataFrame(rows), KIT_OPTIONS);
});

test('tables in memory', () =>
  checkConnector(async (quern) => {
    await quern.execute(`CREATE TABLE IF NOT EXISTS kept AS ${NESTED_SAMPLE}`);
    return quern.table('kept');
  }, KIT_OPTIONS));

test('range', () => checkConnector((quern) => quern.sql('SELECT * FROM range(50, -20, -3)'), KIT_OPTIONS));
