import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename, join } from 'node:path';
import { Option, program } from 'commander';
import { positiveInteger } from '../cli/arguments.ts';
import { messageOf } from '../core/errors.ts';
import { findTables } from '../test/support/parquet-tables.ts';
import { withCluster } from '../test/support/servers/pool.ts';
import { type Limits, type ModeResult, measure, type Query } from './measure.ts';
import { MODES, type Mode, PEER_NAMES, type PeerName, WAY_NAMES, type Way } from './peer.ts';
import { formatResult } from './report.ts';

interface Options extends Limits {
  readonly tables: string;
  readonly queries: string;
  readonly rival: PeerName;
  readonly through: Way;
  readonly filter?: string;
  readonly mode?: Mode;
  readonly threads: number;
  readonly cluster?: string | true;
  readonly json?: boolean;
}

function findQueries({ queries: folder, filter = '' }: Options): Query[] {
  const pattern = new RegExp(filter);
  const queries = readdirSync(folder)
    .filter((file) => file.endsWith('.sql') && pattern.test(basename(file, '.sql')))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .map((file) => ({ name: basename(file, '.sql'), sql: readFileSync(join(folder, file), 'utf8') }));
  if (queries.length === 0) throw new Error(`${folder} holds no .sql files${filter && ` that match ${filter}`}.`);
  return queries;
}

async function run(options: Options, cluster: string | undefined): Promise<void> {
  const { threads, runs, through, json } = options;
  if (cluster && through === 'command') throw new Error('The command cannot run its queries on a pool.');
  const [tables, queries] = [findTables(options.tables), findQueries(options)];
  const setting = { cpu: cpus()[0]?.model, node: process.version, threads, runs, through };
  if (!json)
    console.log(`${setting.cpu}, Node ${setting.node}, threads: ${threads}, warm runs: ${runs}, through: ${through}`);
  const modes: ModeResult[] = [];
  for (const mode of options.mode ? [options.mode] : MODES) {
    const result = await measure(options.rival, { tables, mode, threads, through, cluster }, queries, options);
    if (result.queries.some((query) => 'problem' in query)) process.exitCode = 1;
    if (!json) console.log(`\n${formatResult(result)}`);
    modes.push(result);
  }
  if (json) console.log(JSON.stringify({ ...setting, modes }, null, 2));
}

await program
  .name('npm run bench --')
  .description('Times Quern beside another engine, compares their answers, and prints Markdown.')
  .requiredOption('--tables <folder>', 'a Parquet file, or a folder of them, for each table')
  .requiredOption('--queries <folder>', 'a .sql file for each query')
  .option('--filter <pattern>', 'run only the queries whose names match this regular expression')
  .addOption(new Option('--mode <mode>', 'where the tables are (default: each in turn)').choices(MODES))
  .addOption(new Option('--rival <name>', 'the engine to compare with').choices(PEER_NAMES).default('DuckDB'))
  .addOption(new Option('--through <way>', 'how Quern is given the queries').choices(WAY_NAMES).default('sql'))
  .option('--runs <count>', 'warm runs of each query', positiveInteger, 3)
  .option('--threads <count>', 'threads for each engine', positiveInteger, availableParallelism())
  .option('--cluster [url]', 'run Quern on this pool (default: start Redis, and a worker for each thread)')
  .option('--timeout <seconds>', 'the time that one run may take', positiveInteger, 120)
  .option('--json', 'print JSON')
  .action((options: Options) => withCluster(options.cluster, options.threads, (url) => run(options, url)))
  .parseAsync()
  .catch((error) => program.error(messageOf(error), { exitCode: 2 }));
