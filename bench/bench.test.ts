import { parquetWriteBuffer } from 'hyparquet-writer';
import { programIn } from '../test/support/run-program.ts';
import { findDifference } from './answers.ts';

const { write, run } = programIn('bench');
const column = (kind, ...cells) => ({ columns: [kind], rows: cells.map((cell) => [cell]) });

test.each([
  [column('exact', '1', '2', null), column('exact', null, '2', '1'), true],
  [column('exact', '1', '1', '2'), column('exact', '1', '2', '2'), false],
  [column('exact', '9007199254740993'), column('exact', '9007199254740992'), false],
  [column('exact', '0.333333'), column('floating', '0.3333333333333333'), true],
  [column('exact', '0.333335'), column('floating', '0.3333333333333333'), false],
  [column('exact', '0.67'), column('exact', '0.6667'), true],
  [column('exact', '1'), column('exact', '1.4'), false],
  [column('floating', '1.0E7'), column('floating', '10000000.00000001'), true],
  [column('floating', 'Infinity'), column('floating', '-Infinity'), false],
  [column('text', '1.0'), column('text', '1'), false],
  [column('exact', '0'), column('exact', null), false],
])('compares answers, case %#', (a, b, same) => expect(findDifference(a, b) === undefined).toBe(same));

test('times the queries that agree, and reports those that fail or differ', () => {
  const columnData = [{ name: 'x', data: [1, 2, 2], type: 'INT32' }];
  write('tables/t.parquet', new Uint8Array(parquetWriteBuffer({ columnData })));
  write('queries/agrees.sql', 'SELECT x, count(*), avg(x) FROM t GROUP BY x;');
  write('queries/differs.sql', 'SELECT CAST(1.5 AS INT)');
  write('queries/fails.sql', 'SELECT y FROM t');
  const args = ['--tables', 'tables', '--queries', 'queries', '--runs', '1'];

  const all = run([...args, '--mode', 'cached', '--json']);
  const [{ queries, geometricMean }] = JSON.parse(all.stdout).modes;
  expect(queries[1].problem).toBe('Quern differs from DuckDB: ["1"] against ["2"]');
  expect(queries[2].problem).toContain('Quern failed: [UNRESOLVED_COLUMN');
  expect(geometricMean.rival.warmMillis).toBeCloseTo(queries[0].times.rival.warmMillis);
  expect(all.status).toBe(1);

  const one = run([...args, '--mode', 'parquet', '--filter', 'agrees']);
  expect(one).toMatchObject({ status: 0, stdout: expect.stringContaining('geometric mean of 1/1') });
});

test('reads rows and errors back from the command', () => {
  write('one/t.parquet', new Uint8Array(parquetWriteBuffer({ columnData: [{ name: 'x', data: [1], type: 'INT32' }] })));
  write('typed/1-fails.sql', 'SELECT y FROM t');
  write('typed/2-agrees.sql', "SELECT x, x, 2, 9007199254740993, 1.50, NULL, TIMESTAMP '2020-01-02 03:04:05' FROM t;");
  const { stdout } = run('--tables one --queries typed --runs 1 --mode cached --through command --json'.split(' '));
  expect(JSON.parse(stdout).modes[0].queries).toEqual([
    { name: '1-fails', problem: expect.stringContaining('Quern failed: [UNRESOLVED_COLUMN') },
    { name: '2-agrees', times: expect.anything() },
  ]);
});
