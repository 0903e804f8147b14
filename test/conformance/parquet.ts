/** Reads each Parquet file in a folder, and compares it with the `.expected.json` beside it, which pyarrow made. */
import { deepStrictEqual, ok } from 'node:assert';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import { isNested, sqlTypeName } from '../../core/types.ts';
import { Quern } from '../../dataframe/index.ts';

interface Expected {
  readonly schema: readonly { readonly name: string; readonly type: string }[];
  readonly rowCount: number;
  readonly rows: readonly unknown[][];
}

const TIMESTAMP = /^([+-]?\d{4,})(-\d\d-\d\d)T(\d\d:\d\d:\d\d)(?:\.(\d{1,6})\d*)?Z?$/;

/** One spelling for both sides. A timestamp has six digits, since Quern drops nanoseconds, and no zone, which pyarrow omits for INT96. */
function comparable(value: unknown): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('hex');
  if (value instanceof Map || Array.isArray(value)) return [...value].map(comparable);
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  if (typeof value === 'string') {
    return value.replace(TIMESTAMP, (_, year, day, time, digits = '') =>
      [Number(year), day, time, digits.padEnd(6, '0')].join(' '),
    );
  }
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, comparable(field)]));
}

const quern = new Quern({ threads: 1, bigints: 'always', timestamps: 'string' });

/** Whatever a filter skips by the file's statistics, indexes and dictionaries, it must find what an aggregate counts. */
async function checkSkipping(path: string): Promise<void> {
  const table = quern.read.parquet(path);
  table.createOrReplaceTempView('t');
  for (const { name, type } of await table.schema()) {
    if (isNested(type)) continue;
    const column = `\`${name}\``;
    const counts = `SELECT ${column}, count(*) FROM t GROUP BY 1 ORDER BY hash(${column}) LIMIT 4`;
    for (const [value, count] of await quern.sql(counts).collect({ rowMode: 'array' })) {
      const condition: string =
        value === null ? `${column} IS NULL` : `${column} = CAST(:value AS ${sqlTypeName(type)})`;
      const found: number | bigint = await quern.sql(`SELECT * FROM t WHERE ${condition}`, { value }).count();
      deepStrictEqual(Number(found), Number(count), `${name} = ${value} finds ${found} of ${count} rows`);
    }
  }
}

async function checkFile(path: string): Promise<void> {
  const expected: Expected = JSON.parse(readFileSync(`${path}.expected.json`, 'utf8'));
  const table = quern.read.parquet(path);
  const names = (fields: readonly { name: string }[]): string[] => fields.map(({ name }) => name);
  deepStrictEqual(names(await table.schema()), names(expected.schema));
  const rows = await table.collect({ rowMode: 'array' });
  deepStrictEqual(rows.length, expected.rowCount);
  for (const [i, row] of expected.rows.entries()) deepStrictEqual(comparable(rows[i]), comparable(row));
  await checkSkipping(path);
}

const folder = process.argv[2];
const files = readdirSync(folder).filter((name) => name.endsWith('.parquet'));
ok(files.length > 0, `${folder} holds no Parquet files`);
let passed = 0;
for (const name of files) {
  await checkFile(join(folder, name)).then(
    () => passed++,
    (error) => console.log(`FAIL ${name}: ${messageOf(error)}`),
  );
}
console.log(`parquet: ${passed}/${files.length} files`);
process.exitCode = Number(passed < files.length);
