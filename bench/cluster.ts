/** What a pool costs beside threads, how fast it gets over failures, and how many tasks one Redis carries. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { program } from 'commander';
import { Redis } from 'ioredis';
import { Quern, type QuernOptions } from 'quern';
import { filter, firstValueFrom } from 'rxjs';
import { positiveInteger } from '../cli/arguments.ts';
import { range, sumOf } from '../core/collections.ts';
import { SCRIPTED_MODULE, scriptedTable } from '../test/cluster/scripted.ts';
import { defineTables, findTables } from '../test/support/parquet-tables.ts';
import { LocalPool, type WorkerProcess } from '../test/support/servers/pool.ts';

interface Options {
  readonly tables: string;
  readonly queries: string;
  readonly runs: number;
  readonly only?: string;
}

interface Bench {
  readonly pool: LocalPool;
  readonly queries: readonly string[];
  readonly runs: number;
  open(options: QuernOptions): Promise<Quern>;
}

const LOAD = ['--load', SCRIPTED_MODULE];
const EMPTY_TASKS = 1000;

/** A table is cut into a task for each partition if each claims this many rows. */
const ROWS_OF_A_TASK = 8_000_000;

async function timed(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

const median = (times: readonly number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1];

/** For each Quern, the sum over the queries of its median time. They take turns, after one run that does not count. */
async function totalTimes({ queries, runs }: Bench, querns: readonly Quern[]): Promise<number[]> {
  const totals = querns.map(() => 0);
  for (const sql of queries) {
    const times = querns.map((): number[] => []);
    for (let run = 0; run <= runs; run++) {
      for (const [i, quern] of querns.entries()) times[i].push(await timed(() => quern.sql(sql).collect()));
    }
    for (const i of querns.keys()) totals[i] += median(times[i].slice(1));
  }
  return totals;
}

const ratioOf = (time: number, base: number): string =>
  `${Math.round(time)} ms against ${Math.round(base)} ms, or ${(time / base).toFixed(2)} times`;

/** Lets a process run for 10 ms in every 100. */
async function throttle(worker: WorkerProcess, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    worker.signal('SIGSTOP');
    await setTimeout(90);
    worker.signal('SIGCONT');
    await setTimeout(10);
  }
}

async function redisSeconds(redis: Redis): Promise<number> {
  return sumOf([...(await redis.info('cpu')).matchAll(/^used_cpu_(?:sys|user):(\S+)/gm)], ([, seconds]) =>
    Number(seconds),
  );
}

const MEASURES: Readonly<Record<string, (bench: Bench) => Promise<string>>> = {
  async threads(bench) {
    const [pool, threads] = await totalTimes(bench, [
      await bench.open({ cluster: bench.pool.url }),
      await bench.open({ threads: 2 }),
    ]);
    return `Two one-thread workers beside two threads: ${ratioOf(pool, threads)}`;
  },

  async stage({ pool, open }) {
    const [remote, local] = [await open({ cluster: pool.url }), await open({})];
    const extra: number[] = [];
    const time = (quern: Quern): Promise<number> => timed(() => quern.sql('FROM range(10)').collect());
    while (extra.length < 200) extra.push((await time(remote)) - (await time(local)));
    return `A stage on a worker, with its rows fetched, adds ${median(extra).toFixed(1)} ms`;
  },

  async concurrency({ pool, open, queries }) {
    const quern = await open({ cluster: pool.url });
    const time = await timed(() => Promise.all(range(40).map((i) => quern.sql(queries[i % queries.length]).collect())));
    return `Forty queries at once all finish in ${Math.round(time)} ms`;
  },

  async rate({ pool, open }) {
    const [quern, redis] = [await open({ cluster: pool.url }), new Redis(pool.url)];
    const table = { ...scriptedTable(EMPTY_TASKS, 0), statistics: { rowCount: EMPTY_TASKS * ROWS_OF_A_TASK } };
    const [redisBefore, driverBefore] = [await redisSeconds(redis), process.cpuUsage()];
    const time = await timed(() => quern.from(table).collect());
    const { user, system } = process.cpuUsage(driverBefore);
    const rateFor = (seconds: number): number => Math.round(EMPTY_TASKS / seconds);
    const redisRate = rateFor((await redisSeconds(redis)) - redisBefore);
    redis.disconnect();
    return `Empty tasks: ${rateFor(time / 1000)} a second on two workers; ${redisRate} for each second of Redis's CPU time, and ${rateFor((user + system) / 1e6)} of the driver's`;
  },

  async straggler(bench) {
    const alone = await LocalPool.start(1, LOAD);
    const aborter = new AbortController();
    const throttling = throttle(bench.pool.workers[0], aborter.signal);
    try {
      const querns = [await bench.open({ cluster: bench.pool.url }), await bench.open({ cluster: alone.url })];
      const [withSlow, without] = await totalTimes(bench, querns);
      return `A worker and one ten times as slow, beside that worker alone: ${ratioOf(withSlow, without)}`;
    } finally {
      aborter.abort();
      await Promise.all([throttling, alone.stop()]);
    }
  },

  /** The stage has one task and no reader, so only the heartbeats can tell. */
  async kill({ pool, open }) {
    const quern = await open({ cluster: pool.url });
    const starts = quern.poolEvents.pipe(filter((event) => event.kind === 'taskStarted'));
    const failures = quern.poolEvents.pipe(filter((event) => event.kind === 'taskFailed'));
    const aborter = new AbortController();
    const rows = quern.from(scriptedTable(1, 1, { delay: 60_000 })).collect(aborter);
    const { worker } = await firstValueFrom(starts);
    await setTimeout(100);
    const start = Date.now();
    const moments = [firstValueFrom(starts), firstValueFrom(failures)];
    await pool.worker(worker).kill();
    const [again, noticed] = (await Promise.all(moments)).map(({ time }) => time - start);
    aborter.abort();
    await rows.catch(() => {});
    return `A killed worker's task starts again after ${again} ms, and the worker is known to be dead after ${noticed} ms`;
  },
};

async function run({ tables, queries: folder, runs, only = '' }: Options): Promise<void> {
  const names = readdirSync(folder).filter((name) => name.endsWith('.sql'));
  const queries = names.sort().map((name) => readFileSync(join(folder, name), 'utf8'));
  const pool = await LocalPool.start(2, LOAD);
  const opened: Quern[] = [];
  async function open(options: QuernOptions): Promise<Quern> {
    const quern = new Quern({ threads: 1, sharedPaths: [tables], ...options });
    opened.push(quern);
    await defineTables(quern, findTables(tables), false);
    return quern;
  }
  try {
    for (const [name, measure] of Object.entries(MEASURES)) {
      if (new RegExp(only).test(name)) console.log(await measure({ pool, queries, runs, open }));
      await Promise.all(opened.splice(0).map((quern) => quern.close()));
    }
  } finally {
    await pool.stop();
  }
}

await program
  .name('npm run bench:cluster --')
  .description('Starts Redis and two one-thread workers, and times queries, stages and failures on them.')
  .requiredOption('--tables <folder>', 'a Parquet file, or a folder of them, for each table')
  .requiredOption('--queries <folder>', 'a .sql file for each query')
  .option('--runs <count>', 'warm runs of each query', positiveInteger, 3)
  .option('--only <pattern>', `the measures to take, of ${Object.keys(MEASURES).join(', ')}`)
  .action(run)
  .parseAsync();
