import { Option, program } from 'commander';
import { positiveInteger } from '../../cli/arguments.ts';
import { messageOf } from '../../core/errors.ts';
import { withCluster } from '../support/servers/pool.ts';
import { SIZES } from './modes.ts';
import { Round } from './round.ts';
import type { Verdict } from './trial.ts';

interface Options {
  readonly seed: number;
  readonly size?: keyof typeof SIZES;
  readonly count?: number;
  readonly minutes?: number;
  readonly perSeed?: number;
  readonly shrink?: string;
  readonly cluster?: string | true;
}

const WORKERS = 2;

/** One seed in ten has large tables, and half have medium ones. */
const sizeOf = (seed: number): keyof typeof SIZES => (seed % 10 === 0 ? 'large' : seed % 2 === 1 ? 'medium' : 'small');

async function search(options: Options, cluster: string | undefined): Promise<void> {
  const { minutes = Number.POSITIVE_INFINITY, count = options.minutes ? Number.POSITIVE_INFINITY : 1000 } = options;
  const deadline = Date.now() + minutes * 60_000;
  const judged: Record<Verdict['judge'], number> = { DuckDB: 0, 'the whole': 0, 'the plain mode': 0 };
  let [queries, failures] = [0, 0];
  const isOver = (): boolean => queries >= count || Date.now() > deadline;
  const fail = (...lines: string[]): void => {
    failures++;
    process.exitCode = 1;
    console.log(lines.join('\n  '));
  };
  for (let seed = options.seed; !isOver(); seed++) {
    const size = options.size ?? sizeOf(seed);
    const round = new Round(seed, size, cluster);
    const queryCount = Math.min(options.perSeed ?? Number.POSITIVE_INFINITY, round.size.queryCount);
    await round
      .open(async (trial) => {
        for (let index = 0; index < queryCount && !isOver(); index++, queries++) {
          const query = round.query(index);
          const { judge, problem } = await trial(query);
          judged[judge]++;
          if (problem === undefined) continue;
          fail(
            `FAILED --seed ${seed} --size ${size} --shrink ${index}`,
            query.sql,
            `Judged by ${judge}: ${problem}`,
            JSON.stringify(round.mode),
          );
        }
      })
      .catch((error) => {
        queries++;
        fail(`FAILED to load --seed ${seed} --size ${size}`, messageOf(error), JSON.stringify(round.mode));
      });
    const judges = Object.entries(judged).map(([judge, times]) => `${times} by ${judge}`);
    console.log(
      `After seed ${seed} (${size}): ${failures} failures in ${queries} queries, judged ${judges.join(', ')}`,
    );
  }
}

async function shrink({ seed, size = sizeOf(seed), shrink }: Options, cluster: string | undefined): Promise<void> {
  console.log((await new Round(seed, size, cluster).shrunk(Number(shrink))).join('\n'));
}

await program
  .name('npm run test:generated --')
  .description("Compares random queries over random tables with DuckDB, in random mixes of Quern's modes.")
  .option('--seed <number>', 'the first seed', positiveInteger, 1)
  .option('--count <queries>', 'stop after this many (default: 1000, unless --minutes is given)', positiveInteger)
  .option('--minutes <number>', 'stop after this long', positiveInteger)
  .addOption(new Option('--size <size>', 'of the tables (default: a mix)').choices(Object.keys(SIZES)))
  .option('--per-seed <queries>', 'go on to other tables and modes after this many', positiveInteger)
  .option('--shrink <index>', "make that query of the seed's, and its tables, as small as still fails")
  .option('--cluster [url]', `run on that pool, or on one of ${WORKERS} workers that is started for the run`)
  .action((options: Options) =>
    withCluster(options.cluster, WORKERS, (url) => (options.shrink ? shrink : search)(options, url)),
  )
  .parseAsync();
