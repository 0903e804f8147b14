import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { program } from 'commander';
import { positiveInteger } from '../../cli/arguments.ts';
import { messageOf } from '../../core/errors.ts';
import { findTables } from '../../test/support/parquet-tables.ts';
import { Subprocess } from '../../test/support/subprocess.ts';
import { findDifference } from '../answers.ts';
import type { Methods } from './child.ts';

interface Options {
  readonly tables?: string;
  readonly queries?: string;
  readonly filter: string;
  readonly limit: number;
}

const TIMEOUT_SECONDS = 3600;
const IDLE_SECONDS = 25;
const ROW_SIZE = 100;

/** Queries over rows that take ten times the limit. */
function oversizedQueries(limit: number): [name: string, sql: string][] {
  const count = Math.ceil((10 * limit * 2 ** 20) / ROW_SIZE);
  const rows = `(SELECT id, id * 7919 % ${count} AS other, lpad(id, ${ROW_SIZE - 16}, 'x') AS text FROM range(${count}))`;
  const digest = (sql: string): string => `SELECT count(*), bit_xor(xxhash64(*)) FROM (${sql})`;
  return [
    ['sort', `SELECT * FROM ${rows} ORDER BY other OFFSET ${count - 3}`],
    ['sort, one key', digest(`SELECT * FROM ${rows} ORDER BY id < 0 OFFSET 3`)],
    ['window', digest(`SELECT *, rank() OVER (PARTITION BY id % 1000 ORDER BY other) FROM ${rows}`)],
    ['window, one partition', digest(`SELECT *, sum(id) OVER (ORDER BY other) FROM ${rows}`)],
    ['group-by', digest(`SELECT text, sum(id), max(other) FROM ${rows} GROUP BY text`)],
    ['join, one key', digest(`SELECT /*+ SHUFFLE_HASH(b) */ b.* FROM range(3) a JOIN ${rows} b ON a.id = sign(b.id)`)],
  ];
}

const queriesIn = (folder: string): [name: string, sql: string][] =>
  readdirSync(folder)
    .filter((file) => file.endsWith('.sql'))
    .map((file) => [basename(file, '.sql'), readFileSync(join(folder, file), 'utf8')]);

const mebibytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MiB`;

async function compare({ tables: folder, queries, filter, limit }: Options): Promise<void> {
  const tables = folder ? findTables(folder) : [];
  const sides = [undefined, `${limit}MB`].map((memoryLimit) => ({
    memoryLimit,
    child: new Subprocess<Methods>(new URL('child.js', import.meta.url)),
    seconds: 0,
    cpuSeconds: 0,
  }));
  try {
    for (const { child, memoryLimit } of sides) await child.call('open', { tables, memoryLimit }, TIMEOUT_SECONDS);
    for (const [name, sql] of queries ? queriesIn(queries) : oversizedQueries(limit)) {
      if (!new RegExp(filter).test(name)) continue;
      const results = [];
      for (const side of sides) {
        const result = await side.child.call('run', sql, TIMEOUT_SECONDS);
        side.seconds += result.seconds;
        side.cpuSeconds += result.cpuSeconds;
        results.push(result);
      }
      const difference = findDifference(results[0].answer, results[1].answer);
      if (difference) process.exitCode = 1;
      const figures = results.map(
        ({ seconds, cpuSeconds, peakBytes }) =>
          `${seconds.toFixed(1)} s (CPU ${cpuSeconds.toFixed(1)} s), peak so far ${mebibytes(peakBytes)}`,
      );
      console.log(`${name}: free ${figures[0]}; limited ${figures[1]}; ${difference ?? 'same answer'}`);
    }
    const [free, limited] = sides;
    const ratio = (key: 'seconds' | 'cpuSeconds'): string => (limited[key] / free[key]).toFixed(2);
    console.log(`The limit takes ${ratio('seconds')} times the time, and ${ratio('cpuSeconds')} times the CPU time.`);
    const idle = await Promise.all(
      sides.map(({ child }) => child.call('bytesAfterIdling', IDLE_SECONDS, TIMEOUT_SECONDS)),
    );
    console.log(`After ${IDLE_SECONDS} idle seconds: free ${mebibytes(idle[0])}; limited ${mebibytes(idle[1])}.`);
  } finally {
    await Promise.all(sides.map(({ child }) => child.stop()));
  }
}

await program
  .name('npm run bench:memory --')
  .description('Runs queries with and without a memory limit, and compares their answers, times and memory.')
  .option('--tables <folder>', 'a Parquet file, or a folder of them, for each table')
  .option('--queries <folder>', 'a .sql file for each query (default: queries over ten times the limit)')
  .option('--filter <pattern>', 'run only the queries whose names match this regular expression', '')
  .option('--limit <mebibytes>', 'the memory limit', positiveInteger, 1024)
  .action(compare)
  .parseAsync()
  .catch((error) => program.error(messageOf(error), { exitCode: 2 }));
