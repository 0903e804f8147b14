/** Times TPC-H in a warehouse with and without buckets and projections. */
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { program } from 'commander';
import { type OperatorProfile, Quern } from 'quern';
import { positiveInteger } from '../cli/arguments.ts';
import { sumOf } from '../core/collections.ts';
import { defineTables, findTables } from '../test/support/parquet-tables.ts';
import { withCluster } from '../test/support/servers/pool.ts';
import { findDifference } from './answers.ts';
import { answerOf } from './peers/quern.ts';

interface Options {
  readonly tables: string;
  readonly queries?: string;
  readonly runs: number;
  readonly threads: number;
  readonly buckets: number;
  readonly folder: string;
  readonly cache?: true;
  readonly cluster?: string | true;
}

const BUCKETED = {
  'lineitem joined to orders': `SELECT count(*), sum(l_extendedprice), max(o_totalprice), max(o_orderdate)
    FROM lineitem JOIN orders ON l_orderkey = o_orderkey`,
  'group by order key': `SELECT l_orderkey, sum(l_quantity) FROM lineitem GROUP BY l_orderkey HAVING sum(l_quantity) > 300`,
};

const PROJECTED = {
  'one part of lineitem': 'SELECT l_orderkey, l_shipdate, l_extendedprice FROM lineitem WHERE l_partkey = 12345',
};

const rowsShuffled = ({ description, rows, children }: OperatorProfile): number =>
  (/^Exchange (hash|broadcast)/.test(description) ? rows : 0) + sumOf(children, rowsShuffled);

/** Runs each query in two databases by turns, and prints the best times. */
async function compare(
  quern: Quern,
  databases: [string, string],
  queries: Record<string, string>,
  runs: number,
): Promise<void> {
  console.log(
    `\n| Query | ${databases.map((name) => `${name}, ms`).join(' | ')} | Speed | Rows exchanged |\n| --- | --- | --- | --- | --- |`,
  );
  const speeds: number[] = [];
  for (const [name, sql] of Object.entries(queries)) {
    const frames = [];
    for (const each of databases) frames.push(await quern.execute(`USE ${each}`).then(() => quern.sql(sql)));
    const times = frames.map(() => Number.POSITIVE_INFINITY);
    const answers = [];
    for (let run = 0; run <= runs; run++) {
      for (const [i, frame] of frames.entries()) {
        const start = performance.now();
        const rows = (await frame.collect({ rowMode: 'array' })) as unknown[][];
        times[i] = Math.min(times[i], performance.now() - start);
        answers[i] = await answerOf(frame, rows);
      }
      const difference = findDifference(answers[0], answers[1]);
      if (difference) throw new Error(`The answers to ${name} differ: ${difference}`);
    }
    const moved = [];
    for (const frame of frames) moved.push(rowsShuffled((await frame.profile()).root));
    speeds.push(times[0] / times[1]);
    console.log(
      `| ${name} | ${times.map((time) => time.toFixed(0)).join(' | ')} | ${(times[0] / times[1]).toFixed(2)} | ${moved.join(' → ')} |`,
    );
  }
  console.log(`| Geometric mean | | | ${Math.exp(sumOf(speeds, Math.log) / speeds.length).toFixed(2)} | |`);
}

async function measure(quern: Quern, { tables, queries, runs, buckets }: Options): Promise<void> {
  const run = async (script: string): Promise<void> => {
    for await (const _ of quern.executeScript(script));
  };
  const names = findTables(tables).map(({ name, path }) => {
    quern.read.parquet(path).createOrReplaceTempView(`source_${name}`);
    return name;
  });
  const load = (database: string, loaded: readonly string[], layouts: Record<string, string> = {}): Promise<void> =>
    run(`CREATE DATABASE ${database};
      ${loaded.map((name) => `CREATE TABLE ${database}.${name} ${layouts[name] ?? ''} AS TABLE source_${name}`).join(';')}`);
  const by = (key: string): string => `CLUSTERED BY (${key}) SORTED BY (${key}) INTO ${buckets} BUCKETS`;

  await load('plain', names);
  await load('bucketed', ['lineitem', 'orders'], { lineitem: by('l_orderkey'), orders: by('o_orderkey') });
  await compare(quern, ['plain', 'bucketed'], BUCKETED, runs);
  // The generator gives rows in the order of their keys, which rows that arrive day by day do not have.
  await run(`CREATE DATABASE by_date;
    CREATE TABLE by_date.lineitem AS SELECT * FROM source_lineitem ORDER BY l_shipdate;
    CREATE TABLE by_date.orders AS SELECT * FROM source_orders ORDER BY o_orderdate`);
  await compare(quern, ['by_date', 'bucketed'], BUCKETED, runs);

  await run(
    'CREATE PROJECTION by_part ON bucketed.lineitem (l_partkey, l_orderkey, l_shipdate, l_extendedprice) ORDER BY l_partkey',
  );
  await compare(quern, ['plain', 'bucketed'], PROJECTED, runs);
  if (queries === undefined) return;

  const files = readdirSync(queries).filter((name) => name.endsWith('.sql'));
  const suite = Object.fromEntries(
    files.map((name) => [basename(name, '.sql'), readFileSync(join(queries, name), 'utf8')]),
  );
  await load('advised', names);
  await run('USE advised');
  const { before, after, proposals } = await quern.advise(Object.values(suite).map((sql) => quern.sql(sql)));
  console.log(`\nThe advisor expects ${(before / after).toFixed(2)} times the speed from:\n`);
  for (const { statement } of proposals) await run(statement).then(() => console.log(`    ${statement}`));
  await compare(quern, ['plain', 'advised'], suite, runs);
}

/** Garbage that has yet to be collected counts too. */
async function measureCache({ tables }: Options): Promise<void> {
  const quern = new Quern({ threads: 1 });
  const before = process.memoryUsage().arrayBuffers;
  await defineTables(quern, findTables(tables), true);
  console.log(`Cached, the tables take ${((process.memoryUsage().arrayBuffers - before) / 1e6).toFixed(0)} MB.`);
  await quern.close();
}

await program
  .requiredOption('--tables <folder>', "TPC-H's tables as Parquet")
  .option('--queries <folder>', 'queries for the advisor')
  .option('--runs <count>', 'warm runs of each query', positiveInteger, 5)
  .option(
    '--threads <count>',
    'threads, or workers of a pool that is started here',
    positiveInteger,
    availableParallelism(),
  )
  .option('--buckets <count>', 'of lineitem and orders', positiveInteger, 16)
  .option('--folder <folder>', 'where to make the warehouse, which workers must share', tmpdir())
  .option('--cache', 'first measure the memory that the tables take when cached')
  .option('--cluster [url]', 'run on this pool, or on one that is started here')
  .action(async (options: Options) => {
    if (options.cache) await measureCache(options);
    const warehouse = mkdtempSync(join(options.folder, 'quern-bench-'));
    await withCluster(options.cluster, options.threads, async (cluster) => {
      const quern = new Quern({
        warehouse,
        threads: options.threads,
        ...(cluster && { cluster, sharedPaths: [warehouse] }),
      });
      await measure(quern, options).finally(() => quern.close());
    }).finally(() => rmSync(warehouse, { recursive: true }));
  })
  .parseAsync();
