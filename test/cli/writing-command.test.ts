import { programIn } from '../support/run-program.ts';

const { run } = programIn('cli');

test('-o writes the last query, and replaces a file only on request', () => {
  const read = () => run(['sql', "SELECT * FROM 'out.parquet'", '--format', 'csv']).stdout;
  expect(run(['sql', 'CREATE TEMP VIEW v AS SELECT 1 AS n; SELECT * FROM v', '-o', 'out.parquet'])).toMatchObject({
    status: 0,
    stdout: '',
  });
  const next = ['sql', "SELECT n + 1 AS n FROM 'out.parquet'", '-o', 'out.parquet'];
  expect(run(next).stderr).toMatch(/PATH_ALREADY_EXISTS/);
  expect(run([...next, '--mode', 'overwrite']).status).toBe(0);
  expect(read()).toBe('n\n2\n');
});
