import { existsSync } from 'node:fs';
import { Option, program } from 'commander';
import { JOIN_METHODS, type JoinMethod } from '../../catalyst/plans/hints.ts';
import { positiveInteger } from '../../cli/arguments.ts';
import { uniqueBy } from '../../core/collections.ts';
import { messageOf } from '../../core/errors.ts';
import { findTables } from '../support/parquet-tables.ts';
import { withCluster } from '../support/servers/pool.ts';
import { type Baseline, readBaseline, writeBaseline } from './baseline.ts';
import { findRecordFiles, type RecordFile, readRecords } from './records.ts';
import { type Outcome, Runner } from './runner.ts';

interface Options {
  readonly tables?: string;
  readonly cached?: boolean;
  readonly threads?: number;
  readonly cluster?: string | true;
  readonly joinMethod?: JoinMethod;
  readonly costBased: boolean;
  readonly timeZone?: string;
  readonly timeout: number;
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
  readonly quiet?: boolean;
  readonly verbose?: boolean;
}

const SUMMARY_WIDTH = 240;
const WORKERS = 2;

/** Few, so that even small tables are shared out between the workers. */
const TASK_ROWS = 100;

function counts(outcomes: readonly Outcome[]): string {
  const share = (some: Outcome[]): string => `${some.filter(({ failure }) => !failure).length}/${some.length}`;
  const results = outcomes.filter(({ record }) => !('setup' in record || 'error' in record));
  return `results ${share(results)}, errors ${share(outcomes.filter(({ record }) => 'error' in record))}`;
}

function errorCounts(outcomes: readonly Outcome[]): string {
  const errors = outcomes.filter(({ record }) => 'error' in record);
  const right = errors.filter(({ failure }) => !failure).length;
  const failed = right + errors.filter(({ failure }) => failure?.wrongClass).length;
  return `of ${errors.length} error statements, ${failed} fail at all and ${right} with Spark's class`;
}

function printFailure(label: string, file: RecordFile, { record, number, failure }: Outcome, verbose = false): void {
  const note = 'setup' in record ? ' (setup)' : 'name' in record ? ` (${record.name})` : '';
  const heading = `${label} ${file.name}:${number}${note}`;
  const brief = (text = ''): string => text.replace(/\s+/g, ' ').slice(0, SUMMARY_WIDTH);
  const lines = verbose
    ? [failure?.reason, record.sql, failure?.detail].flatMap((text) => (text ? text.split('\n') : []))
    : [brief(failure?.reason), brief(record.sql)];
  console.log(`${heading} ${lines.join('\n    ')}`);
}

function loadBaseline({ baseline, updateBaseline }: Options, files: readonly RecordFile[]): Baseline {
  if (!baseline && updateBaseline) throw new Error('--update-baseline needs --baseline FILE.');
  if (!baseline) return new Map();
  if (uniqueBy(files, ({ name }) => name).length < files.length) {
    throw new Error('Two files have one name, so a baseline cannot tell them apart.');
  }
  return updateBaseline && !existsSync(baseline) ? new Map() : readBaseline(baseline);
}

async function run(paths: string[], options: Options, cluster: string | undefined): Promise<void> {
  const { threads, joinMethod, costBased, cached = false, quiet } = options;
  const files = paths.flatMap(findRecordFiles);
  const tables = options.tables ? findTables(options.tables) : [];
  const baseline = loadBaseline(options, files);
  const runner = new Runner(options.timeout);
  const all: Outcome[][] = [];
  try {
    for (const file of files) {
      const timeZone = options.timeZone ?? file.timeZone;
      const outcomes = await runner.runFile(readRecords(file), {
        timeZone,
        threads,
        cluster,
        sharedPaths: options.tables ? [options.tables] : [],
        pool: { taskRows: TASK_ROWS },
        joinMethod,
        costBased,
        tables,
        cached,
      });
      const passedBefore = baseline.get(file.name);
      for (const outcome of outcomes.filter(({ failure }) => failure)) {
        const regressed = passedBefore?.has(outcome.number);
        // A file that the baseline does not know has no excused failures.
        if ((regressed ?? true) && !options.updateBaseline) process.exitCode = 1;
        if (regressed || !quiet) printFailure(regressed ? 'REGRESSED' : 'FAIL', file, outcome, options.verbose);
      }
      console.log(`${file.name}: ${counts(outcomes)}`);
      baseline.set(file.name, new Set(outcomes.filter(({ failure }) => !failure).map(({ number }) => number)));
      all.push(outcomes);
    }
  } finally {
    await runner.stop();
  }
  if (options.baseline && options.updateBaseline) writeBaseline(options.baseline, baseline);
  if (all.flat().some(({ record }) => 'error' in record)) console.log(errorCounts(all.flat()));
  console.log(counts(all.flat()));
}

await program
  .name('npm run conformance --')
  .description('Runs files of statements, and compares their results and errors with the recorded ones.')
  .argument('<paths...>', '.jsonl records, gzipped sqllogictest scripts, or folders of them')
  .option('--tables <folder>', 'make a view of each Parquet file in this folder')
  .option('--cached', 'cache those views first')
  .option('--threads <count>', 'threads for each query (default: one a core)', positiveInteger)
  .option('--cluster [url]', 'run on this pool (default: start Redis and two workers)')
  .addOption(new Option('--join-method <method>', 'force it on every equi-join').choices(JOIN_METHODS))
  .option('--no-cost-based', 'join in the written order, with no rewrites by cost')
  .option('--time-zone <zone>', 'default: America/Los_Angeles under a spark-sql folder, else UTC')
  .option('--timeout <seconds>', 'the time that one statement may take', positiveInteger, 20)
  .option('--baseline <file>', 'fail only on the records that this file lists as passing')
  .option('--update-baseline', 'write the records that pass to the baseline')
  .option('--quiet', 'list only regressions and counts')
  .option('--verbose', 'show the whole statement and the rows of each failure')
  .action((paths: string[], options: Options) =>
    withCluster(options.cluster, WORKERS, (url) => run(paths, options, url)),
  )
  .parseAsync()
  .catch((error) => program.error(messageOf(error), { exitCode: 2 }));
