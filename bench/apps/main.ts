/** Times what an app asks of Quern, beside the peers, and prints Markdown. */
import { availableParallelism } from 'node:os';
import { DuckDBInstance } from '@duckdb/node-api';
import { program } from 'commander';
import { Quern } from 'quern';
import { positiveInteger } from '../../cli/arguments.ts';
import { comparisons } from './comparisons.ts';
import { compare } from './figures.ts';
import { duringJoin, memoryOverQueries } from './manners.ts';

interface Options {
  readonly rows: number;
  readonly runs: number;
  readonly threads: number;
  readonly filter: string;
}

async function run({ rows, runs, threads, filter }: Options): Promise<void> {
  const quern = new Quern({ threads });
  const duckdb = await (await DuckDBInstance.create(':memory:', { threads: String(threads) })).connect();
  const measures: Record<string, () => Promise<string[]>> = { memory: () => memoryOverQueries(quern, 10_000) };
  for (const [name, make] of Object.entries(comparisons({ quern, duckdb }, rows)))
    measures[name] = async () => compare(await make(), runs);
  measures.join = () => duringJoin(quern, 6 * rows);

  console.log("| Work | Quern | Peers (their time over Quern's) |\n| --- | --- | --- |");
  for (const [name, measure] of Object.entries(measures))
    if (new RegExp(filter).test(name)) console.log((await measure()).join('\n'));
  duckdb.closeSync();
}

await program
  .option('--rows <count>', 'rows of the large tables; the join has six times as many', positiveInteger, 1_000_000)
  .option('--runs <count>', 'runs of each contender', positiveInteger, 5)
  .option('--threads <count>', 'threads for each engine', positiveInteger, availableParallelism())
  .option('--filter <pattern>', 'which of memory, objects, collect, function, small and join to run', '')
  .action(run)
  .parseAsync();
