import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { internalError, QuernError } from '../../core/errors.ts';
import { arrayOf, Double, dayTime, Int, mapOf, schemaOf, structOf, Text, yearMonth } from '../../core/types.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import { programIn } from '../support/run-program.ts';
import { columnTypes, judgeError, judgeResult } from './compare.ts';
import { findRecordFiles } from './records.ts';
import { render } from './render.ts';

const { cwd, write, run } = programIn('test/conformance');
const UTC = TimeZone.of('UTC');
const writeRecords = (name, records) => write(name, records.map((record) => JSON.stringify(record)).join('\n'));
const gives = (sql, type, ...rows) => ({ sql, schema: `struct<x:${type}>`, rows, ordered: false });
const lastLine = ({ stdout }) => stdout.trimEnd().split('\n').at(-1);

test.each([
  [-10, yearMonth(), '-0-10'],
  [-93_784_000_005n, dayTime(), '-1 02:03:04.000005000'],
  [['a', null], arrayOf(Text), '["a",null]'],
  [[1, 'x'], structOf(schemaOf({ a: Int, b: Text })), '{"a":1,"b":"x"}'],
  [[2, 10].map((key) => [key, 'v']), mapOf(Int, Text), '{10:"v",2:"v"}'],
])('renders case %#', (value, type, text) => expect(render(value, type, UTC)).toBe(text));

test('finds the types among generated names', () => {
  const schema = 'struct<(a > f(1, 12:30)):boolean,s:struct<a:int,b:array<int>>,c:decimal(3,1),i:interval day>';
  expect(columnTypes(schema)).toEqual(['boolean', 'struct<a:int,b:array<int>>', 'decimal(3,1)', 'interval day']);
});

test('judges types, order and doubles', () => {
  const passes = (record, ...values) =>
    !judgeResult(
      record,
      schemaOf({ y: Double }),
      values.map((value) => [value]),
      UTC,
    );
  expect(passes(gives('', 'double', '1.0', '2.0'), 2, 1)).toBe(true);
  expect(passes({ ...gives('', 'double', '1.0', '2.0'), ordered: true }, 2, 1)).toBe(false);
  expect(passes(gives('', 'double', '1.0'), 1, 1)).toBe(false);
  expect(passes(gives('', 'float', '1.0'), 1)).toBe(false);
  expect(passes(gives('sqrt(x)', 'double', '1.0'), 1 + 1e-12)).toBe(false);
  expect(passes(gives('stddev(x)', 'double', '1.0'), 1 + 1e-12)).toBe(true);
  expect(passes(gives('stddev(x)', 'double', '1.0'), 1 + 1e-7)).toBe(false);
  expect(passes(gives('stddev(x)', 'double', 'Infinity'), 1)).toBe(false);
});

test('matches an error by its main class, and never a fault in the engine', () => {
  const passes = (expected, error) => !judgeError({ sql: '', error: expected }, error);
  const error = new QuernError('A.ONE', '', {});
  expect(['A.TWO', 'UNCLASSIFIED', 'AB'].map((expected) => passes(expected, error))).toEqual([true, true, false]);
  expect(passes('UNCLASSIFIED', internalError({ detail: 'A trap' }))).toBe(false);
  expect(passes('UNCLASSIFIED', new TypeError('x'))).toBe(false);
});

test("takes the time zone from the suite's folder", () => {
  write('zones/spark-sql/a/b.jsonl', '');
  write('zones/c.jsonl', '');
  expect(findRecordFiles(join(cwd, 'zones'))).toMatchObject([
    { name: 'c.jsonl', timeZone: 'UTC' },
    { name: 'spark-sql/a/b.jsonl', timeZone: 'America/Los_Angeles' },
  ]);
});

test('goes on after a statement that hangs, with the setup restored', () => {
  const tables = [...'abcdefghijklmn'];
  const endless = `SELECT max(${tables.map((t) => `${t}.x`).join(' + ')}) FROM ${tables.map((t) => `t ${t}`)}`;
  writeRecords('hang.jsonl', [
    { sql: 'CREATE TEMP VIEW t AS SELECT * FROM VALUES (1), (2), (3), (4), (5), (6), (7), (8) v(x)', setup: true },
    gives(endless, 'int', '112'),
    gives('SELECT max(x) FROM t', 'int', '8'),
    { sql: 'SELECT y FROM t', error: 'UNRESOLVED_COLUMN.WITH_SUGGESTION' },
  ]);
  const result = run(['hang.jsonl', '--timeout', '3', '--threads', '1']);
  expect(result.stdout).toContain('FAIL hang.jsonl:2 timed out');
  expect([lastLine(result), result.status]).toEqual(['results 1/2, errors 1/1', 1]);
});

test('a baseline excuses known failures only', () => {
  const [right, wrong] = [gives('SELECT 1', 'int', '1'), gives('SELECT 1', 'int', '2')];
  const args = ['b.jsonl', '--quiet', '--baseline', 'passing.txt'];
  writeRecords('b.jsonl', [right, right, wrong, right]);
  run([...args, '--update-baseline']);
  expect(readFileSync(join(cwd, 'passing.txt'), 'utf8')).toBe('b.jsonl: 1-2,4\n');
  expect(run(args).status).toBe(0);
  writeRecords('b.jsonl', [right, wrong, right, right]);
  expect(run(args)).toMatchObject({ status: 1, stdout: expect.stringContaining('REGRESSED b.jsonl:2') });
});

test('runs sqllogictest scripts', () => {
  const hash = createHash('md5').update('10\n9\n').digest('hex');
  const script = [
    'hash-threshold 8',
    'onlyif mysql\nquery I nosort\nnot SQL\n----\n1',
    "skipif mysql\nquery IRTI nosort\nSELECT -0.7, 2, '', NULL\n----\n0\n2.000\n(empty)\nNULL",
    `query I rowsort\nSELECT * FROM VALUES (9), (10)\n----\n2 values hashing to ${hash}`,
    'query I nosort\nSELECT 1\n----\n2',
    'statement error\nSELECT nothing',
  ];
  write('s.test.gz', gzipSync(script.join('\n\n').replaceAll('\n', '\r\n')));
  expect(lastLine(run(['s.test.gz']))).toBe('results 2/3, errors 1/1');
});
