/** Times a numeric JavaScript function over a table in memory: `node dist/bench/functions.js`. */
import { availableParallelism } from 'node:os';
import { DOUBLE, DuckDBInstance, DuckDBScalarFunction } from '@duckdb/node-api';
import { program } from 'commander';
import { Quern } from 'quern';
import { positiveInteger } from '../cli/arguments.ts';

const withTax = (price: number): number => price * 1.25 + 1;

const QUERY = 'SELECT sum(with_tax(price)) FROM prices';

async function best(runs: number, query: () => Promise<unknown>): Promise<{ time: number; answer: unknown }> {
  const answer = await query();
  let time = Number.POSITIVE_INFINITY;
  for (let i = 0; i < runs; i++) {
    const start = performance.now();
    await query();
    time = Math.min(time, performance.now() - start);
  }
  return { time, answer };
}

async function run({ rows, runs, threads }: { rows: number; runs: number; threads: number }): Promise<void> {
  const prices = `SELECT CAST(id AS DOUBLE) AS price FROM range(${rows}) t(id)`;

  const quern = new Quern({ threads });
  await quern.execute(`CACHE TABLE prices AS ${prices}`);
  quern.udf.scalar('with_tax', { args: ['double'], returns: 'double' }, withTax);
  const ours = await best(runs, async () => (await quern.sql(QUERY).collect({ rowMode: 'array' }))[0][0]);

  const duckdb = await (await DuckDBInstance.create(':memory:', { threads: String(threads) })).connect();
  await duckdb.run(`CREATE TABLE prices AS ${prices}`);
  duckdb.registerScalarFunction(
    DuckDBScalarFunction.create({
      name: 'with_tax',
      parameterTypes: [DOUBLE],
      returnType: DOUBLE,
      mainFunction(_, input, output) {
        const [column, { rowCount }] = [input.getColumnVector(0), input];
        for (let row = 0; row < rowCount; row++) output.setItem(row, withTax(column.getItem(row) as number));
        output.flush();
      },
    }),
  );
  const theirs = await best(runs, async () => (await duckdb.runAndReadAll(QUERY)).getRows()[0][0]);
  duckdb.closeSync();

  if (ours.answer !== theirs.answer) program.error(`The answers differ: ${ours.answer} and ${theirs.answer}`);
  console.log('| Quern | DuckDB | Speed |\n| --- | --- | --- |');
  console.log(
    `| ${ours.time.toFixed(1)} ms | ${theirs.time.toFixed(1)} ms | ${(theirs.time / ours.time).toFixed(2)} |`,
  );
}

await program
  .option('--rows <count>', 'rows of the table', positiveInteger, 1_000_000)
  .option('--runs <count>', 'warm runs of each engine', positiveInteger, 5)
  .option('--threads <count>', 'threads for each engine', positiveInteger, availableParallelism())
  .action(run)
  .parseAsync();
