/** Times scans of each format beside the peers that read it, and then writing. */
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option, program } from 'commander';
import { Quern } from 'quern';
import { positiveInteger } from '../../cli/arguments.ts';
import { messageOf } from '../../core/errors.ts';
import { Subprocess } from '../../test/support/subprocess.ts';
import { markdownTable } from '../report.ts';
import { timeWriting } from '../writing.ts';
import type { ScanMethods, ScanRun } from './child.ts';
import { READERS, type ReaderName } from './readers.ts';
import { FORMATS, type Format, ordersSql, QUERIES } from './workload.ts';

interface Options {
  readonly rows: number;
  readonly runs: number;
  readonly threads: number;
  readonly formats: readonly Format[];
  readonly cpu: boolean;
  readonly writing: boolean;
}

const TIMEOUT_SECONDS = 600;
const NAMES = Object.keys(READERS) as ReaderName[];

/** The best run of each query, in a new process. */
async function measure(
  name: ReaderName,
  format: Format,
  path: string,
  { runs, threads, cpu }: Options,
): Promise<ScanRun[]> {
  const child = new Subprocess<ScanMethods>(new URL('child.js', import.meta.url));
  try {
    await child.call('open', { name, threads }, TIMEOUT_SECONDS);
    const best: ScanRun[] = [];
    for (const [query, sql] of Object.values(QUERIES).entries()) {
      for (let i = 0; i < runs; i++) {
        const run = await child.call('run', { format, path, sql }, TIMEOUT_SECONDS);
        best[query] = { ...run, millis: Math.min(cpu ? run.cpuMillis : run.millis, best[query]?.millis ?? Infinity) };
      }
    }
    return best;
  } finally {
    await child.stop();
  }
}

const agree = (a: ScanRun, b: ScanRun): boolean =>
  a.row.every((value, i) => Math.abs(value - b.row[i]) <= 1e-8 * Math.abs(value));

const mebibytes = (bytes: number): string => (bytes / 2 ** 20).toFixed(0);
const peakOf = (runs: readonly ScanRun[]): string => mebibytes(Math.max(...runs.map(({ peakBytes }) => peakBytes)));

async function run(options: Options): Promise<void> {
  const { rows, threads, formats } = options;
  const folder = mkdtempSync(join(tmpdir(), 'quern-bench-'));
  const quern = new Quern({ threads });
  async function orders(format: Format, count: number): Promise<string> {
    const path = join(folder, `${count}.${format}`);
    await quern.sql(ordersSql(count)).write.mode('overwrite').save(path);
    return path;
  }

  const times = [['scan (ms)', ...NAMES, 'vs fastest']];
  const memory = [['peak memory (MiB)', 'file', 'Quern on a tenth', ...NAMES]];
  try {
    for (const format of formats) {
      const [small, large] = [await orders(format, Math.ceil(rows / 10)), await orders(format, rows)];
      const ours = await measure('Quern', format, large, options);
      const peers: (ScanRun[] | undefined)[] = [];
      for (const name of NAMES.slice(1)) {
        const reads = (READERS[name].formats as readonly Format[]).includes(format);
        const skip = (error: unknown): undefined =>
          void console.error(`${name} is left out of ${format}: ${messageOf(error).split('\n')[0]}`);
        peers.push(reads ? await measure(name, format, large, options).catch(skip) : undefined);
      }
      for (const [query, label] of Object.keys(QUERIES).entries()) {
        const rivals = peers.flatMap((peer) => peer?.[query] ?? []);
        if (!rivals.every((rival) => agree(ours[query], rival)))
          throw new Error(`The answers differ on ${format}, ${label}.`);
        const speed = Math.min(...rivals.map(({ millis }) => millis)) / ours[query].millis;
        const cells = [ours, ...peers].map((engine) => engine?.[query].millis.toFixed(0) ?? '-');
        times.push([`${format}, ${label}`, ...cells, rivals.length > 0 ? `${speed.toFixed(2)}x` : '-']);
      }
      const peaks = [await measure('Quern', format, small, options), ours, ...peers].map((runs) =>
        runs ? peakOf(runs) : '-',
      );
      memory.push([format, mebibytes(statSync(large).size), ...peaks]);
      rmSync(large);
    }
    console.log(`${markdownTable(times)}\n\n${markdownTable(memory)}\n`);
    if (options.writing) console.log(markdownTable(await timeWriting(await orders('parquet', rows), options)));
  } finally {
    await quern.close();
    rmSync(folder, { recursive: true });
  }
}

await program
  .option('--rows <count>', 'rows in each file', positiveInteger, 5_000_000)
  .option('--runs <count>', 'runs of each query', positiveInteger, 4)
  .option('--threads <count>', 'threads for each engine', positiveInteger, availableParallelism())
  .addOption(new Option('--formats <names...>', 'the formats to scan').choices(FORMATS).default(FORMATS))
  .option('--cpu', 'report the processor time of scans, which a busy machine disturbs less', false)
  .option('--no-writing', 'time only the scans')
  .action(run)
  .parseAsync();
