/** Times a new process, from its start until it has printed a first result over a small file. */
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { program } from 'commander';
import { positiveInteger } from '../cli/arguments.ts';
import { markdownTable } from './report.ts';

const script = (code: string): string[] => ['--input-type=module', '--eval', code];

function contendersFor(path: string): Record<string, string[]> {
  const sql = `SELECT count(*) AS n FROM (SELECT DISTINCT * FROM '${path.replaceAll("'", "''")}') t`;
  const [text, files] = [JSON.stringify(sql), JSON.stringify([path])];
  return {
    DuckDB: script(`import { DuckDBInstance } from '@duckdb/node-api';
      const connection = await (await DuckDBInstance.create()).connect();
      console.log(String((await connection.runAndReadAll(${text})).getRows()[0][0]));`),
    'Quern as a library': script(`import { Quern } from 'quern';
      console.log(String((await new Quern({ files: ${files} }).sql(${text}).collect())[0].n));`),
    'quern sql': [fileURLToPath(new URL('../bundle/cli.js', import.meta.url)), 'sql', sql, '--format', 'csv'],
  };
}

function run(path: string, { runs }: { runs: number }): void {
  const contenders = Object.entries(contendersFor(path)).map(([name, args]) => ({ name, args, best: Infinity }));
  const answers = new Set<string | undefined>();
  for (let round = 0; round < runs; round++) {
    for (const contender of contenders) {
      const start = performance.now();
      const printed = execFileSync(process.execPath, contender.args, { encoding: 'utf8' });
      contender.best = Math.min(contender.best, performance.now() - start);
      answers.add(printed.trim().split('\n').at(-1));
    }
  }
  if (answers.size > 1) throw new Error(`The answers differ: ${[...answers].join(', ')}`);
  const rows = contenders.map(({ name, best }) => [
    name,
    best.toFixed(0),
    `${(contenders[0].best / best).toFixed(2)}x`,
  ]);
  console.log(markdownTable([['process', 'ms', 'vs DuckDB'], ...rows]));
}

program
  .name('npm run bench:start-up --')
  .argument('<file>', 'a small Parquet or CSV file')
  .option('--runs <count>', 'runs of each process', positiveInteger, 10)
  .action(run)
  .parse();
