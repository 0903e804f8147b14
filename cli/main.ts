#!/usr/bin/env node
import { createRequire } from 'node:module';
import { type Command, Option, program } from 'commander';
import { positiveInteger } from './arguments.ts';
import {
  type AdviseOptions,
  type CommandOptions,
  FORMAT_NAMES,
  type PlanDiagramOptions,
  SAVE_MODES,
  type SqlOptions,
  type StatusOptions,
  type TypesOptions,
  type UiOptions,
  type WorkerOptions,
} from './options.ts';

const { version, description } = createRequire(import.meta.url)('quern/package.json');

program.name('quern').description(description).version(version);

const engineCommand = (name: string): Command =>
  program
    .command(name)
    .option('--threads <count>', 'threads for each query (default: one a core)', positiveInteger)
    .option('--warehouse <folder>', 'keep tables and views in this folder or at this S3 URL')
    .option('--time-zone <zone>', 'a region or an offset (default: UTC)')
    .option('--memory-limit <size>', "what queries may use, as in 2GB (default: 70% of the machine's memory)");

const queryCommand = (name: string): Command =>
  engineCommand(name)
    .addOption(new Option('--format <format>', 'how to print results').choices(FORMAT_NAMES).default('table'))
    .option('--allow-formulas', 'in CSV, leave text that a spreadsheet would run as it is');

// The engine is loaded by the actions, so that help and usage errors come at once.
queryCommand('sql')
  .description("run statements, in which a quoted path is a table: SELECT * FROM 'sales.csv'")
  .argument('[text]', 'statements with semicolons between them (default: standard input)')
  .option('-f, --file <file>', 'read the statements from a file')
  .option('--stdin <format>', 'read standard input, as csv, json, parquet or the like, into the table stdin')
  .option('--explain', "print each query's plan in place of its result")
  .addOption(new Option('--profile <page.html>', 'write a profile of the last query').conflicts('explain'))
  .addOption(
    new Option('-o, --output <file>', "write the last query's rows in the format of the extension").conflicts([
      'explain',
      'format',
    ]),
  )
  .addOption(new Option('--mode <mode>', 'what -o does if the file exists (default: error)').choices(SAVE_MODES))
  .action(async (text: string | undefined, options: SqlOptions) => (await import('./sql.ts')).runSql(text, options));

queryCommand('shell')
  .description('type statements and see their results')
  .action(async (options: CommandOptions) => (await import('./shell.ts')).runShell(options));

engineCommand('types')
  .description('write the zod schema of a file, a table or a query, as TypeScript')
  .argument('<source>', 'a file or a folder; or a table with --database; or statements with --sql')
  .option('--database <url>', 'postgres://…, mysql://… or the path of a SQLite file')
  .addOption(new Option('--sql', 'the source is statements, of which the last is the query').conflicts('database'))
  .option('--name <name>', "the schema's name (default: from that of the source)")
  .option('--narrow', 'read all the rows, and leave out the NULLs and the bigints that they do not have')
  .option('-o, --output <file>', 'where to write it (default: standard output)')
  .action(async (source: string, options: TypesOptions) => (await import('./types.ts')).runTypes(source, options));

engineCommand('advise')
  .description("propose buckets and projections of a warehouse's tables that would make some queries faster")
  .argument('[text]', 'queries with semicolons between them (default: standard input)')
  .option('-f, --file <file>', 'read the queries from a file')
  .option('--limit <count>', 'the most projections to propose (default: 12)', positiveInteger)
  .action(async (text: string | undefined, options: AdviseOptions) =>
    (await import('./advise.ts')).runAdvise(text, options),
  );

engineCommand('plan-diagram')
  .description('map which plan a query gets as two selectivities or table sizes vary')
  .argument('[text]', 'statements, of which the last is the query (default: standard input)')
  .option('-f, --file <file>', 'read the statements from a file')
  .requiredOption('-x <axis>', 'COLUMN for the selectivity of a condition on it, or rows:TABLE for its size')
  .requiredOption('-y <axis>', 'the other axis')
  .requiredOption('-o, --output <map.svg>', 'where to write the diagram')
  .option('--steps <count>', 'points along each axis (default: 30)', positiveInteger)
  .option('--measure', 'run every plan at 25 points, and compare the chosen one with the fastest')
  .action(async (text: string | undefined, options: PlanDiagramOptions) =>
    (await import('./plan-diagram.ts')).runPlanDiagram(text, options),
  );

const poolCommand = (command: Command): Command =>
  command
    .addOption(new Option('--redis <url>', "the pool's Redis").env('QUERN_REDIS').makeOptionMandatory())
    .option('--tls-ca <file>', "the authority that signed the certificates of Redis and of the pool's processes")
    .option('--tls-cert <file>', "this process's certificate, with which all its connections use TLS")
    .option('--tls-key <file>', "the certificate's private key");

poolCommand(program.command('worker'))
  .description('run the tasks of a pool, until SIGTERM drains the worker')
  .option('--threads <count>', 'tasks at a time (default: one a core)', positiveInteger)
  .option('--memory-limit <size>', "what tasks and blocks may use, as in 2GB (default: 70% of the machine's memory)")
  .option('--temp-folder <folder>', "where blocks go when memory is short (default: the system's)")
  .option('--load <module...>', 'the files of connectors that tasks may use, beside the built-in ones')
  .option('--host <address>', 'the address to serve blocks on (default: 127.0.0.1)')
  .option('--port <port>', 'the port to serve blocks on (default: a free one)', positiveInteger)
  .option('--advertise <host>', 'the host, or host:port, that others connect to (default: that of --host)')
  .option('--name <name>', 'what sources call this machine (default: its host name)')
  .option('--rack <name>', 'the rack or zone that it is in')
  .option('--grace <seconds>', 'how long a draining worker serves running queries', positiveInteger, 25)
  .action(async (options: WorkerOptions) => (await import('./worker.ts')).runWorker(options));

const cluster = program.command('cluster').description('look at a pool of workers');

poolCommand(cluster.command('status'))
  .description('list the workers, the running queries and their tasks')
  .option('--json', 'print JSON')
  .action(async (options: StatusOptions) => (await import('./cluster-status.ts')).printStatus(options));

poolCommand(cluster.command('ui'))
  .description('serve a live page of the workers, queries and tasks')
  .option('--host <address>', 'the address to serve it on; the page asks for no password', '127.0.0.1')
  .option('--port <port>', 'the port to serve it on (default: a free one)', positiveInteger)
  .action(async (options: UiOptions) => (await import('./cluster-ui.ts')).serveUi(options));

// A failed write is also reported to its writer, which is where it is handled.
process.stdout.on('error', () => {});

await program.parseAsync().catch(async (error) => {
  const { describeError, isBrokenPipe } = await import('./errors.ts');
  if (isBrokenPipe(error)) return;
  console.error(describeError(error));
  process.exitCode = 1;
});
