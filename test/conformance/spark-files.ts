/** Quern and a real Spark each write the same rows as Parquet, and read the other's files. It needs `spark-submit`. */
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Quern } from '../../dataframe/index.ts';

const COLUMNS = {
  id: 'id',
  flag: 'nullif(id % 3, 2) = 0',
  tiny: 'CAST(id % 200 - 100 AS TINYINT)',
  ratio: "if(id = 7, CAST('NaN' AS DOUBLE), id / 8)",
  price: 'CAST(id * -1.25 AS DECIMAL(9,2))',
  huge: 'CAST(id * 100000000000000000.5 AS DECIMAL(38,3))',
  note: "if(id % 9 = 0, NULL, concat('é😀', id * 2))",
  bytes: "CAST(concat('b', id % 5) AS BINARY)",
  day: "date_add(DATE'1000-01-01', CAST(id * 401 AS INT))",
  // None falls on the ten days that the legacy calendar lacks.
  moment: 'timestamp_micros(id * 20000000000001 - 29998000000000000)',
  wall: "TIMESTAMP_NTZ'1960-02-29 23:59:59.5'",
  list: 'if(id % 4 = 0, NULL, array(array(id, NULL), array()))',
  pairs: "map('a', named_struct('x', id, 'y', array('p')), 'b', NULL)",
  code: "elt(CAST(id % 4 AS INT) + 1, '007', '7', 'a/b=c %', NULL)",
  year: 'CAST(2024 + id % 2 AS INT)',
};
const NAMES = Object.keys(COLUMNS).join(', ');
const ROWS = `SELECT ${Object.entries(COLUMNS).map(([name, value]) => `${value} AS ${name}`)} FROM range(3000)`;
const FILTERS = ['true', 'id = 1234', "note = 'é😀2468'", "note = 'é😀3'", 'ratio > 9999', "day < DATE'1100-01-01'"];

const SMALL_PAGES = "'parquet.page.row.count.limit' '200', 'parquet.bloom.filter.enabled' 'true'";
const SPARK_OPTIONS = {
  indexed: `OPTIONS (${SMALL_PAGES})`,
  v2: `OPTIONS (${SMALL_PAGES}, 'parquet.writer.version' 'v2', compression 'zstd')`,
  partitioned: 'PARTITIONED BY (code, year)',
};
const LEGACY = [
  'SET spark.sql.parquet.writeLegacyFormat = true',
  'SET spark.sql.parquet.datetimeRebaseModeInWrite = LEGACY',
  'SET spark.sql.parquet.int96RebaseModeInWrite = LEGACY',
];
const CODECS = ['snappy', 'zstd', 'gzip'];

const folder = mkdtempSync(join(tmpdir(), 'quern-spark-'));
const quern = new Quern({ files: [folder], timestamps: 'string' });
const fileTable = (name: string): string => `parquet.\`${join(folder, name)}\``;

const sparkWrite = (name: string, options = ''): string =>
  `CREATE TABLE ${name} USING parquet ${options} LOCATION '${join(folder, name)}' AS ${ROWS}`;

function sparkCheck(name: string, filter: string): string {
  const rowsOf = (table: string): string =>
    `(SELECT sort_array(collect_list(to_json(struct(${NAMES})))) FROM ${table} WHERE ${filter})`;
  return `SELECT assert_true(${rowsOf(fileTable(name))} = ${rowsOf(`(${ROWS})`)}, 'Spark misreads ${name}')`;
}

function runOnSpark(statements: readonly string[]): void {
  const script = fileURLToPath(new URL('../../../test/conformance/run-spark.py', import.meta.url));
  writeFileSync(join(folder, 'statements.json'), JSON.stringify(statements));
  const env = {
    ...process.env,
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_LOCAL_HOSTNAME: 'localhost',
    TZ: 'UTC',
    LC_ALL: 'C.UTF-8',
  };
  const args = ['--master', 'local[1]', '--conf', 'spark.sql.shuffle.partitions=1', script, 'statements.json'];
  execFileSync('spark-submit', args, { cwd: folder, env, stdio: 'pipe', encoding: 'utf8' });
}

try {
  const { write } = quern.sql(ROWS);
  for (const codec of CODECS) await write.option('compression', codec).parquet(join(folder, codec));
  await write.partitionBy('code', 'year').parquet(join(folder, 'folders'));
  runOnSpark([
    ...[...CODECS, 'folders'].map((name) => sparkCheck(name, 'true')),
    sparkCheck('snappy', "price < -100 AND note > 'é' AND code = '007' AND day > DATE'1200-01-01'"),
    ...Object.entries(SPARK_OPTIONS).map(([name, options]) => sparkWrite(name, options)),
    ...LEGACY,
    sparkWrite('legacy', SPARK_OPTIONS.indexed),
  ]);
  console.log('Spark reads what Quern writes');
  for (const name of [...Object.keys(SPARK_OPTIONS), 'legacy']) {
    for (const filter of FILTERS) {
      const rowsOf = (table: string): Promise<unknown[]> =>
        quern.sql(`SELECT ${NAMES} FROM ${table} WHERE ${filter} ORDER BY id`).collect();
      const [found, expected] = [await rowsOf(fileTable(name)), await rowsOf(`(${ROWS})`)];
      deepStrictEqual(found.length, expected.length, `${name} has ${found.length} rows where ${filter}`);
      for (const [i, row] of expected.entries()) deepStrictEqual({ name, row: found[i] }, { name, row });
    }
  }
  console.log('Quern reads what Spark writes');
} finally {
  await quern.close();
  rmSync(folder, { recursive: true });
}
