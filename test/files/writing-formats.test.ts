import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { tableFromIPC } from 'apache-arrow';
import avro from 'avsc';
import { Quern } from 'quern';

const folder = mkdtempSync(join(tmpdir(), 'quern-writing-'));
const at = (name: string) => join(folder, name);
const quern = new Quern({ threads: 2 });
const instance = await DuckDBInstance.create();
const connection = await instance.connect();
const duck = async (sql: string) => (await connection.runAndReadAll(sql)).getRowsJson();

afterAll(async () => {
  connection.closeSync();
  instance.closeSync();
  await quern.close();
  rmSync(folder, { recursive: true });
});

const flat = quern.sql(`SELECT * FROM VALUES
  (true, -5Y, 300S, 7, 9223372036854775807L, 1.5F, 0.1D, 5.25, -123456789012.345, -12345678901234567890.12, 'ü"\\n,\\\\',
   X'00FF', DATE'1969-12-31', TIMESTAMP'2022-06-01 01:02:03.00045', TIMESTAMP_NTZ'1960-02-29 23:59:59.5'),
  (false, 5Y, -300S, -7, -1L, -2F, 3D, -0.05, 0.001, 1.00, 'm', X'41', DATE'2024-02-29', TIMESTAMP'2001-01-01', TIMESTAMP_NTZ'2001-01-01'),
  (${Array(15).fill('NULL')})
  t(b, i8, i16, i32, i64, f, d, small, medium, wide, s, bin, day, ts, local)`);
const nested = quern.sql(`SELECT * FROM VALUES
  (array(array(1, NULL), NULL, array()), map('a', named_struct('x', 1.5, 'y', array('p')), 'b', NULL)),
  (array(), map()), (NULL, NULL) t(a, m)`);

const FLAT_AS_TEXT = [
  [
    'true',
    '-5',
    '300',
    '7',
    '9223372036854775807',
    '1.5',
    '0.1',
    '5.25',
    '-123456789012.345',
    '-12345678901234567890.12',
    'ü"\n,\\',
    '\\x00\\xFF',
    '1969-12-31',
    '2022-06-01 01:02:03.00045',
    '1960-02-29 23:59:59.5',
  ],
  [
    'false',
    '5',
    '-300',
    '-7',
    '-1',
    '-2.0',
    '3.0',
    '-0.05',
    '0.001',
    '1.00',
    'm',
    'A',
    '2024-02-29',
    '2001-01-01 00:00:00',
    '2001-01-01 00:00:00',
  ],
  Array(15).fill(null),
];

describe('Parquet', () => {
  test.each(['snappy', 'gzip', 'zstd', 'none'])('holds every flat type, with %s', async (compression) => {
    const path = at(`${compression}.parquet`);
    await flat.write.parquet(path, { compression });
    expect(await quern.read.parquet(path).collectValues()).toEqual(await flat.collectValues());
    const rows = `SELECT * REPLACE (make_timestamp(epoch_us(ts)) AS ts) FROM '${path}'`;
    expect(await duck(`SELECT columns(*)::VARCHAR FROM (${rows})`)).toEqual(FLAT_AS_TEXT);
  });

  test('holds nested types', async () => {
    await nested.write.parquet(at('nested.parquet'));
    expect(await quern.read.parquet(at('nested.parquet')).collect()).toEqual(await nested.collect());
    expect(await duck(`SELECT columns(*)::VARCHAR FROM '${at('nested.parquet')}'`)).toEqual([
      ['[[1, NULL], NULL, []]', "{a={'x': 1.5, 'y': [p]}, b=NULL}"],
      ['[]', '{}'],
      [null, null],
    ]);
  });

  test('has statistics that other readers can skip by', async () => {
    const path = at('bounds.parquet');
    await flat.selectExpr('small', 'wide', 's', 'local', "if(b, double('NaN'), d) AS nan").write.parquet(path);
    expect(
      await duck(`SELECT stats_min_value, stats_max_value, stats_null_count::INT FROM parquet_metadata('${path}')`),
    ).toEqual([
      ['-0.05', '5.25', 1],
      ['-12345678901234567890.12', '1.00', 1],
      ['m', 'ü"\n,\\', 1],
      ['1960-02-29 23:59:59.5', '2001-01-01 00:00:00', 1],
      [null, null, 1],
    ]);
  });

  test('refuses a type that it cannot hold', () =>
    expect(quern.sql("SELECT INTERVAL '1' DAY AS span").write.parquet(at('span'))).rejects.toMatchObject({
      code: 'UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE',
    }));
});

describe('many row groups, on two threads', () => {
  const source = at('source.parquet');
  beforeAll(() =>
    duck(`COPY (SELECT i, nullif(i % 7, 0) AS few, nullif('k' || i % 300, 'k1') AS code, 'text, ' || hash(i) AS long,
      i / 8 AS short, i / 7 AS ratio, DATE '1600-01-01' + i::INT AS day, i % 3 = 0 AS flag FROM range(140000) t(i))
      TO '${source}' (ROW_GROUP_SIZE 30000)`),
  );

  test.each(['many.parquet', 'many.csv', 'many.jsonl'])('%s keeps the rows and their order', async (name) => {
    expect(await quern.read.parquet(source).write.save(at(name))).toEqual({ rowCount: 140_000 });
    const digest = (path: string) =>
      duck(`SELECT sum(hash(t::VARCHAR)) FROM (SELECT *, row_number() OVER () FROM '${path}') t`);
    expect(await digest(at(name))).toEqual(await digest(source));
  });
});

describe('CSV', () => {
  test('reads back the same under its schema', async () => {
    const rows = flat.drop('bin');
    await rows.write.csv(at('flat'));
    expect(
      await quern.read
        .schema(await rows.schema())
        .csv(at('flat'))
        .collect(),
    ).toEqual(await rows.collect());
  });

  test.each([
    "('a', 1), (NULL, NULL), ('', NULL), (' b ', 2), ('x\"y\\\\', 3), (NULL, NULL) t(s, n)",
    "(NULL), ('a'), (''), (' '), (NULL) t(s)",
    '(1.0D, 2), (1e300D, 3) t(`1`, `a,b`)',
  ])('reads back %s with no options', async (values) => {
    const rows = quern.sql(`SELECT * FROM VALUES ${values}`);
    await rows.write.mode('overwrite').csv(at('same.csv'));
    expect(await quern.read.csv(at('same.csv')).collect()).toEqual(await rows.collect());
  });

  test('keeps formulas as text in one file, and every byte in a dataset', async () => {
    const rows = quern.sql("SELECT * FROM VALUES ('=1+1', -1), (' @x', -2), ('-5', -3) t(`=s`, n)");
    await rows.write.csv(at('export.csv'));
    expect(readFileSync(at('export.csv'), 'utf8')).toBe(`"'=s","n"\n"'=1+1",-1\n"' @x",-2\n-5,-3\n`);
    await rows.write.csv(at('raw.csv'), { allowFormulas: true });
    await rows.write.csv(at('dataset'));
    for (const name of ['raw.csv', 'dataset'])
      expect(await quern.read.csv(at(name)).collect()).toEqual(await rows.collect());
  });

  test('takes the separator and compression from the name', async () => {
    await quern.sql("SELECT 1 AS a, 'x' AS b").write.save(at('small.tsv.gz'));
    expect(gunzipSync(readFileSync(at('small.tsv.gz'))).toString()).toBe('"a"\t"b"\n1\tx\n');
  });
});

test('JSON Lines keeps every digit', async () => {
  await flat.select('i64', 'wide', 'd', 's', 'bin', 'ts').limit(1).write.json(at('flat.json'));
  expect(readFileSync(at('flat.json'), 'utf8')).toBe(
    '{"i64":9223372036854775807,"wide":-12345678901234567890.12,"d":0.1,"s":"ü\\"\\u000a,\\\\","bin":"AP8=","ts":"2022-06-01T01:02:03.00045Z"}\n',
  );
  await nested.write.json(at('nested.json'));
  expect(readFileSync(at('nested.json'), 'utf8')).toBe(
    '{"a":[[1,null],null,[]],"m":{"a":{"x":1.5,"y":["p"]},"b":null}}\n{"a":[],"m":{}}\n{"a":null,"m":null}\n',
  );
});

test('apache-arrow reads our Arrow files', async () => {
  await flat.write.save(at('flat.arrow'));
  const table = tableFromIPC(readFileSync(at('flat.arrow')));
  const first = table.get(0).toJSON();
  expect(first).toMatchObject({
    b: true,
    i8: -5,
    i16: 300,
    i32: 7,
    i64: 2n ** 63n - 1n,
    f: 1.5,
    d: 0.1,
    day: -86_400_000,
  });
  expect([first.small, table.get(1).small, first.wide].map(String)).toEqual(['525', '-5', '-1234567890123456789012']);
  expect(table.get(2).toArray()).toEqual(Array(15).fill(null));

  await nested.selectExpr('a', 'transform_values(m, (k, v) -> v.y) AS m').write.save(at('nested.arrow'));
  expect(JSON.stringify(tableFromIPC(readFileSync(at('nested.arrow'))).toArray())).toBe(
    '[{"a":[[1,null],null,[]],"m":{"a":["p"],"b":null}},{"a":[],"m":{}},{"a":null,"m":null}]',
  );
});

test('avsc reads our Avro files', async () => {
  const read = async (path: string) => JSON.parse(JSON.stringify(await avro.createFileDecoder(path).toArray()));
  await flat.select('b', 'i32', 'd', 'small', 's', 'day', 'ts').write.save(at('flat.avro'));
  expect(await read(at('flat.avro'))).toMatchObject([
    { b: true, i32: 7, d: 0.1, small: { data: [2, 13] }, s: 'ü"\n,\\', day: -1, ts: 1_654_045_323_000_450 },
    { b: false, i32: -7, small: { data: [251] } },
    { b: null, small: null },
  ]);
  await nested.write.save(at('nested.avro'));
  expect(await read(at('nested.avro'))).toMatchObject([
    { a: [[1, null], null, []], m: { a: { y: ['p'] }, b: null } },
    { a: [], m: {} },
    { a: null, m: null },
  ]);
});
