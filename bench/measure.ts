import { sumOf } from '../core/collections.ts';
import { messageOf } from '../core/errors.ts';
import { ProcessLost, Subprocess } from '../test/support/subprocess.ts';
import { findDifference } from './answers.ts';
import type { ChildMethods, Run } from './child.ts';
import { type Mode, PEER_NAMES, type PeerName, type Workload } from './peer.ts';

export interface Query {
  readonly name: string;
  readonly sql: string;
}

export interface Times {
  readonly firstMillis: number;
  /** The best of the runs after the first. */
  readonly warmMillis: number;
}

export type ByPeer<T> = Record<PeerName, T>;

export type QueryResult = { readonly name: string } & (
  | { readonly times: ByPeer<Times> }
  | { readonly problem: string }
);

export interface ModeResult {
  readonly mode: Mode;
  readonly engines: ByPeer<{ readonly loadMillis: number; readonly peakBytes: number }>;
  readonly queries: readonly QueryResult[];
  /** Over the queries that every engine answered alike, if there are any. */
  readonly geometricMean: ByPeer<Times> | undefined;
}

export interface Limits {
  readonly runs: number;
  readonly timeout: number;
}

const LOAD_SECONDS = 3600;

const byPeer = <T>(create: (name: PeerName) => T): ByPeer<T> =>
  Object.fromEntries(PEER_NAMES.map((name) => [name, create(name)])) as ByPeer<T>;

/** An engine in a process of its own, which is started again if a query takes it down. */
class EngineProcess {
  loadMillis = 0;
  peakBytes = 0;
  private child: Subprocess<ChildMethods> | undefined;

  constructor(
    private readonly name: PeerName,
    private readonly workload: Workload,
  ) {}

  async start(): Promise<Subprocess<ChildMethods>> {
    if (this.child) return this.child;
    this.child = new Subprocess(new URL('./child.js', import.meta.url));
    this.loadMillis = await this.child.call('open', { name: this.name, workload: this.workload }, LOAD_SECONDS);
    return this.child;
  }

  async run(sql: string, timeoutSeconds: number): Promise<Run> {
    try {
      const run = await (await this.start()).call('run', sql, timeoutSeconds);
      this.peakBytes = Math.max(this.peakBytes, run.peakBytes);
      return run;
    } catch (error) {
      if (error instanceof ProcessLost) await this.stop();
      throw new Error(`${this.name} failed: ${messageOf(error)}`);
    }
  }

  async stop(): Promise<void> {
    await this.child?.stop();
    this.child = undefined;
  }
}

/** After a line such as `-- DuckDB`, a file may spell its query again for that engine. */
function spellingFor(name: PeerName, sql: string): string {
  const [usual, ...others] = sql.split(new RegExp(`^-- (${PEER_NAMES.join('|')})$`, 'm'));
  return others.includes(name) ? others[others.indexOf(name) + 1] : usual;
}

/** The engines take turns, in an order that flips each round, so that a change in the machine's load hits all alike. */
async function timeQuery(sql: string, engines: ByPeer<EngineProcess>, limits: Limits): Promise<ByPeer<Times>> {
  const millis = byPeer((): number[] => []);
  for (let round = 0; round <= limits.runs; round++) {
    const runs = {} as ByPeer<Run>;
    for (const name of round % 2 === 0 ? PEER_NAMES : PEER_NAMES.toReversed()) {
      runs[name] = await engines[name].run(spellingFor(name, sql), limits.timeout);
      millis[name].push(runs[name].millis);
    }
    for (const name of PEER_NAMES.slice(1)) {
      const difference = findDifference(runs.Quern.answer, runs[name].answer);
      if (difference) throw new Error(`Quern differs from ${name}: ${difference}`);
    }
  }
  return byPeer((name) => ({ firstMillis: millis[name][0], warmMillis: Math.min(...millis[name].slice(1)) }));
}

function geometricMean(results: readonly QueryResult[]): ByPeer<Times> | undefined {
  const timed = results.flatMap((result) => ('times' in result ? [result.times] : []));
  if (timed.length === 0) return undefined;
  const mean = (name: PeerName, key: keyof Times): number =>
    Math.exp(sumOf(timed, (times) => Math.log(times[name][key])) / timed.length);
  return byPeer((name) => ({ firstMillis: mean(name, 'firstMillis'), warmMillis: mean(name, 'warmMillis') }));
}

export async function measure(workload: Workload, queries: readonly Query[], limits: Limits): Promise<ModeResult> {
  const engines = byPeer((name) => new EngineProcess(name, workload));
  const results: QueryResult[] = [];
  try {
    for (const name of PEER_NAMES) await engines[name].start();
    for (const { name, sql } of queries) {
      const outcome = await timeQuery(sql, engines, limits).then(
        (times) => ({ times }),
        (error) => ({ problem: messageOf(error) }),
      );
      results.push({ name, ...outcome });
    }
  } finally {
    for (const name of PEER_NAMES) await engines[name].stop();
  }
  return {
    mode: workload.mode,
    engines: byPeer((name) => ({ loadMillis: engines[name].loadMillis, peakBytes: engines[name].peakBytes })),
    queries: results,
    geometricMean: geometricMean(results),
  };
}
