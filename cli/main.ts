#!/usr/bin/env node
import { createRequire } from 'node:module';
import { type Command, Option, program } from 'commander';
import { positiveInteger } from './arguments.ts';
import { type CommandOptions, FORMAT_NAMES, type SqlOptions } from './options.ts';

const { version, description } = createRequire(import.meta.url)('quern/package.json');

program.name('quern').description(description).version(version);

const queryCommand = (name: string): Command =>
  program
    .command(name)
    .addOption(new Option('--format <format>', 'how to print results').choices(FORMAT_NAMES).default('table'))
    .option('--allow-formulas', 'in CSV, leave text that a spreadsheet would run as it is')
    .option('--threads <count>', 'threads for each query (default: one a core)', positiveInteger)
    .option('--time-zone <zone>', 'a region or an offset (default: UTC)')
    .option('--memory-limit <size>', "what queries may use, as in 2GB (default: 70% of the machine's memory)");

// The engine is loaded by the actions, so that help and usage errors come at once.
queryCommand('sql')
  .description("run statements, in which a quoted path is a table: SELECT * FROM 'sales.csv'")
  .argument('[text]', 'statements with semicolons between them (default: standard input)')
  .option('-f, --file <file>', 'read the statements from a file')
  .option('--explain', "print each query's plan in place of its result")
  .action(async (text: string | undefined, options: SqlOptions) => (await import('./sql.ts')).runSql(text, options));

queryCommand('shell')
  .description('type statements and see their results')
  .action(async (options: CommandOptions) => (await import('./shell.ts')).runShell(options));

// A failed write is also reported to its writer, which is where it is handled.
process.stdout.on('error', () => {});

await program.parseAsync().catch(async (error) => {
  const { describeError, isBrokenPipe } = await import('./errors.ts');
  if (isBrokenPipe(error)) return;
  console.error(describeError(error));
  process.exitCode = 1;
});
