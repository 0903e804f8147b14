import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { builtProgram, programIn } from '../support/run-program.ts';

const { cwd, write, run } = programIn('cli');
const sql = (text, ...options) => run(['sql', text, ...options]);
const start = (...args) => spawn(process.execPath, [builtProgram('cli'), ...args], { timeout: 25_000 });

const DIGITS = 'CREATE TEMP VIEW d AS SELECT * FROM VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9) v(x);';
const ALIASES = [...'abcdefghijkl'];
const trillionRows = (select) =>
  `SELECT ${select(ALIASES.map((t) => `${t}.x`).join(' + '))} FROM ${ALIASES.map((t) => `d ${t}`)};`;

beforeAll(() => {
  const parquet = new Uint8Array(parquetWriteBuffer({ columnData: [{ name: 'id', data: [1, 2], type: 'INT32' }] }));
  write('ids.parquet', parquet);
  write('cut.parquet', parquet.subarray(0, -20));
  write('sales.csv', 'id,city\n1,Oslo\n2,Bergen\n');
});

test('joins files named by their paths', () => {
  expect(sql("SELECT id, city FROM 'sales.csv' JOIN 'ids.parquet' USING (id) ORDER BY id")).toMatchObject({
    status: 0,
    stdout: '+----+--------+\n| id | city   |\n+----+--------+\n|  1 | Oslo   |\n|  2 | Bergen |\n+----+--------+\n',
  });
});

test('takes several statements from a file or standard input', () => {
  const script = `${DIGITS}\nSELECT max(x) AS m FROM d; SELECT ';' AS s;`;
  write('script.sql', script);
  expect(run(['sql', '-f', 'script.sql', '--format', 'jsonl']).stdout).toBe('{"m":9}\n{"s":";"}\n');
  expect(run(['sql', '--format', 'jsonl'], script).stdout).toBe('{"m":9}\n{"s":";"}\n');
});

test('keeps values exact', () => {
  const query = `SELECT 9007199254740993 a, 1.10 b, CAST(0.1 AS FLOAT) c, CAST('NaN' AS DOUBLE) d, NULL e, '' f,
    TIMESTAMP '2020-01-01 01:00:00.000001' g, X'FF00' h, 7 h`;
  const time = '2020-01-01T00:00:00.000001Z';
  expect(JSON.parse(sql(query, '--format', 'json', '--time-zone', 'Europe/Oslo').stdout)).toEqual([
    { a: '9007199254740993', b: '1.10', c: 0.1, d: 'NaN', e: null, f: '', g: time, h: '/wA=', h_1: 7 },
  ]);
  expect(sql(query, '--format', 'csv', '--time-zone', '+01:00').stdout).toBe(
    `a,b,c,d,e,f,g,h,h\n9007199254740993,1.10,0.1,NaN,,"",${time},/wA=,7\n`,
  );
});

test.each([
  ['csv', 'a\n'],
  ['json', '[]\n'],
])('prints an empty result as %s', (format, text) => {
  expect(sql('SELECT 1 AS a WHERE false', '--format', format).stdout).toBe(text);
});

test('keeps formulas as text in CSV unless told otherwise', () => {
  const query = `SELECT '=1+1' AS \`@a\`, '-5' b, -5 c, 'x,"y"' d`;
  expect(sql(query, '--format', 'csv').stdout).toBe(`'@a,b,c,d\n'=1+1,-5,-5,"x,""y"""\n`);
  expect(sql(query, '--format', 'csv', '--allow-formulas').stdout).toContain('\n=1+1,');
});

test('lets no control character of the data reach the terminal', () => {
  const text = "'\\u001b[2J\\u009b'";
  const shown = '\\u001b[2J\\u009b';
  expect(sql(`SELECT ${text} AS a`).stdout).toContain(shown);
  expect(sql(`SELECT ${text} AS a`, '--format', 'jsonl').stdout).toContain(shown);
  expect(sql(`SELECT CAST(${text} AS INT)`).stderr).not.toMatch(/[^\n\P{Cc}]/u);
});

test('explains a query without running it', () => {
  const { stdout } = sql(DIGITS + trillionRows((sum) => `max(${sum})`), '--explain');
  expect(stdout).toContain('HashAggregate');
});

test.each([
  ['SELECT 1\nFROM t WHERE )', 'PARSE_SYNTAX_ERROR', '  FROM t WHERE )\n               ^\n'],
  ["SELECT cty FROM 'sales.csv'", 'UNRESOLVED_COLUMN', /`city`.*\n.*\n {9}\^\^\^\n$/],
  ["SELECT true + DATE '2020-01-01'", 'DATATYPE_MISMATCH', /\n +\^+\n$/],
  ["SELECT * FROM 'sale.csv'", 'PATH_NOT_FOUND', /sale\.csv.*\n.*\n {16}\^+\n$/],
  ["SELECT * FROM 'cut.parquet'", '', /^\[(?!INTERNAL).*cut\.parquet.*\n.*\n {16}\^+\n$/],
])('reports the fault in %j', (text, code, place) => {
  const { status, stdout, stderr } = sql(text);
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toContain(`[${code}`);
  expect(stderr).toMatch(place);
  expect(stderr.trimEnd().split('\n')).toHaveLength(3);
});

test.each([
  [['SELECT 1', '--memory-limit', 'lots'], 'lots'],
  [['SELECT 1', '--threads', '0'], 'above 0'],
  [['-f', 'absent.sql'], 'absent.sql'],
  [['SELECT 1', '-o', 'report.xlsx'], '.xlsx files cannot be written'],
])('refuses %j', (args, cause) => {
  expect(run(['sql', ...args])).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
});

test('streams, and stops quietly when its reader leaves', async () => {
  const child = start('sql', DIGITS + trillionRows((sum) => `${sum} AS n`), '--format', 'csv');
  const errors = child.stderr.toArray();
  expect(String(await once(child.stdout, 'data'))).toMatch(/^n\n\d+\n/);
  child.stdout.destroy();
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(await errors).toEqual([]);
});

test('reads a table from a pipe', () => {
  const { stdout } = run(['sql', 'SELECT sum(n) AS n FROM stdin', '--stdin', 'csv', '--format', 'csv'], 'n\n1\n2\n');
  expect(stdout).toBe('n\n3\n');
});

test('an interrupted write leaves nothing behind', async () => {
  write('out/kept', '');
  const child = start('sql', 'SELECT max(hash(id)) FROM range(1000000000000)', '-o', join(cwd, 'out/n.csv'));
  while (child.exitCode === null && readdirSync(join(cwd, 'out')).length === 1) await setTimeout(20);
  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([130, null]);
  expect(readdirSync(join(cwd, 'out'))).toEqual(['kept']);
});

test('the shell gathers lines up to a semicolon, and goes on after an error', () => {
  const { stdout, stderr, status } = run(
    ['shell', '--format', 'jsonl'],
    "-- hello;\nSELECT 'a;\nb' -- ;\nAS s;\nSELECT nope;\nSELECT 2 AS n",
  );
  expect([stdout, status]).toEqual(['{"s":"a;\\nb"}\n{"n":2}\n', 1]);
  expect(stderr).toMatch(/Time: \d+ ms\n\[UNRESOLVED_COLUMN/);
});

test('an interrupt cancels the query and keeps the session', async () => {
  const child = start('shell', '--format', 'jsonl');
  const errors = child.stderr.toArray();
  child.stdin.write(`${DIGITS} SELECT 1 AS started; ${trillionRows((sum) => `max(${sum})`)}\n`);
  await once(child.stdout, 'data');
  const rest = child.stdout.toArray();
  child.kill('SIGINT');
  child.stdin.end('SELECT max(x) AS m FROM d;\n');
  expect((await rest).join('')).toBe('{"m":9}\n');
  expect((await errors).join('')).toContain('Cancelled.');
});
