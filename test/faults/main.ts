import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { program } from 'commander';
import { type PoolEvent, Quern } from 'quern';
import { positiveInteger } from '../../cli/arguments.ts';
import { messageOf } from '../../core/errors.ts';
import { Random } from '../generated/random.ts';
import { FAULTS, FaultyPool } from './faulty-pool.ts';
import { defineTables, pickWorkload, writeTables } from './workloads.ts';

interface Options {
  readonly queries: number;
  readonly seed: number;
  readonly verbose?: boolean;
}

const HANG_TIMEOUT = 60_000;
const MOST_TRIALS_EACH = 4;

/** So that small tables make many tasks, and those fit in little memory. */
const SMALL_STEPS = { threads: 1, batchSize: 4096, pool: { taskRows: 5000 } };

/** How many events a workload is taken to have until it has run once. */
const USUAL_EVENTS = 12;

class Tally extends Map<string, number> {
  add(key: string): void {
    this.set(key, (this.get(key) ?? 0) + 1);
  }

  print(title: string): void {
    console.log(`${title}:`);
    for (const [key, times] of [...this].sort()) console.log(`  ${key}: ${times}`);
  }
}

const tallyKeyOf = (event: PoolEvent): string =>
  'cause' in event ? `${event.kind} (${event.cause})` : 'code' in event ? `${event.kind} (${event.code})` : event.kind;

interface Trial {
  /** An `Error` if the query failed. */
  readonly rows: unknown;
  readonly events: readonly PoolEvent[];
  readonly hasStruck: boolean;
}

/** Runs a query, and strikes at its event number `moment`: a stage or a task that starts or ends. */
async function runTrial(
  quern: Quern,
  query: () => Promise<unknown>,
  moment: number,
  strike: (worker: string | undefined, queryEnd: AbortSignal) => Promise<unknown>,
): Promise<Trial> {
  const events: PoolEvent[] = [];
  const queryEnd = new AbortController();
  let striking: Promise<unknown> | undefined;
  const subscription = quern.poolEvents.subscribe((event) => {
    if (events.push(event) > moment) striking ??= strike('worker' in event ? event.worker : undefined, queryEnd.signal);
  });
  const hang = setTimeout(HANG_TIMEOUT, new Error('it hangs'), { signal: queryEnd.signal });
  const rows = await Promise.race([query(), hang]).catch((error) => new Error(messageOf(error)));
  subscription.unsubscribe();
  queryEnd.abort();
  return { rows, events, hasStruck: striking !== undefined && (await striking) !== false };
}

/** A query that ends before its fault can strike is checked too, but does not count. */
async function runAll(pool: FaultyPool, folder: string, { queries, seed, verbose }: Options): Promise<void> {
  const reference = new Quern({ threads: 1 });
  const quern = new Quern({ ...SMALL_STEPS, cluster: pool.url, sharedPaths: [folder] });
  await writeTables(reference, folder);
  await pool.heal();
  for (const each of [reference, quern]) await defineTables(each, folder);
  const faults = Object.entries(FAULTS);
  const [faultTally, eventTally, eventCounts] = [new Tally(), new Tally(), new Map<string, number>()];
  let [number, struck, failures] = [0, 0, 0];
  while (struck < queries) {
    if (++number > MOST_TRIALS_EACH * queries) throw new Error('Too many queries end before their faults can strike.');
    const random = new Random(seed * 1_000_003 + number);
    const [faultName, fault] = faults[struck % faults.length];
    const { name, workload } = pickWorkload(random, fault.needsSpill === true);
    const expected = await workload(reference, join(folder, 'expected/'));
    await pool.heal();
    await fault.prepare?.(pool);
    const eventCount = eventCounts.get(name) ?? USUAL_EVENTS;
    const moment = random.below(fault.needsSpill ? 1 : eventCount - 1);
    const { rows, events, hasStruck } = await runTrial(
      quern,
      () => workload(quern, join(folder, 'written/')),
      moment,
      async (worker, queryEnd) => fault.strike(pool, pool.victim(worker, random), random, queryEnd),
    );
    eventCounts.set(name, Math.min(events.length, eventCounts.get(name) ?? events.length));
    for (const event of events) eventTally.add(tallyKeyOf(event));
    faultTally.add(hasStruck ? faultName : 'none, as the query ended first');
    const problem = rows instanceof Error ? rows.message : isDeepStrictEqual(rows, expected) ? undefined : 'wrong rows';
    if (problem || verbose) console.log(`${number}. ${name}, ${faultName} at event ${moment}: ${problem ?? 'right'}`);
    for (const event of problem ? events : []) console.log(`    ${JSON.stringify(event)}`);
    struck += Number(hasStruck);
    failures += Number(problem !== undefined);
  }
  await Promise.all([quern.close(), reference.close()]);
  faultTally.print('Faults');
  eventTally.print('Events');
  console.log(`${number - failures} of ${number} queries gave the right rows, with seed ${seed}.`);
  if (failures > 0) process.exitCode = 1;
}

async function run(options: Options): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'quern-faults-'));
  const pool = await FaultyPool.start(folder);
  try {
    await runAll(pool, folder, options);
  } finally {
    await pool.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

await program
  .name('npm run faults --')
  .description('Runs queries on a pool while it breaks things, and compares their rows with those of one thread.')
  .option('--queries <count>', 'each meets one fault', positiveInteger, 200)
  .option('--seed <number>', 'chooses the queries, and the moments of their faults', positiveInteger, 1)
  .option('--verbose', 'list every query')
  .action(run)
  .parseAsync()
  .catch((error) => program.error(messageOf(error), { exitCode: 2 }));
