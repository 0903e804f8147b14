import Sqlite from 'better-sqlite3';
import { Quern } from 'quern';
import { z } from 'zod';
import { programIn } from '../support/run-program.ts';
import { scratchFiles } from '../support/scratch-files.ts';

const { write, run } = programIn('cli');

test('writes the schema of a file, narrowed to what its rows have', () => {
  write('order-lines.csv', 'id,big id,note\n3000000000,1234567890123456789,\n2,3,late\n');
  expect(run(['types', 'order-lines.csv', '--narrow']).stdout).toBe(`import { z } from 'zod';

export const OrderLines = z.object({
  id: z.int(),
  "big id": z.bigint(),
  note: z.string().nullable(),
});
`);
});

test('writes the schema of a table', () => {
  const files = scratchFiles('db');
  const path = files.save('');
  new Sqlite(path).exec('CREATE TABLE people (name TEXT)').close();
  const { stdout } = run(['types', 'people', '--database', path]);
  files.remove();
  expect(stdout).toContain('export const People = z.object({\n  name: z.string().nullable(),\n});');
});

test('every type comes back as it was, and zod accepts the rows', async () => {
  const text = `SELECT null a, true b, 1y c, 1 d, 1f e, 1d f, -1.50 g, 'x' h, x'00' i, date'2024-01-01' j,
    timestamp'2024-01-01' k, timestamp_ntz'2024-01-01' l, -interval 1 year m, interval 90 minutes n, make_interval(1) o,
    array(named_struct('p', map('q', 1))) __proto__, 9007199254740993 \`"}); throw 1; //\``;
  const source = run(['types', '--sql', text]).stdout;
  const Row = new Function('z', `return ${source.slice(source.indexOf('z.object'))}`)(z);
  const query = new Quern({ threads: 1 }).sql(text);
  const rows = await query.as(Row).collect();
  expect(rows).toEqual(await query.collect());
  expect(Row.safeParse(rows[0]).error).toBeUndefined();
});
