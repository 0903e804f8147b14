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

const SIDES = ['quern', 'rival'] as const;
type Side = (typeof SIDES)[number];

export type BySide<T> = Record<Side, T>;

export type QueryResult = { readonly name: string } & (
  | { readonly times: BySide<Times> }
  | { readonly problem: string }
);

export interface ModeResult {
  readonly mode: Mode;
  readonly rival: PeerName;
  readonly engines: BySide<{ readonly loadMillis: number; readonly peakBytes: number | undefined }>;
  readonly queries: readonly QueryResult[];
  /** Over the queries that every engine answered alike, if there are any. */
  readonly geometricMean: BySide<Times> | undefined;
}

export interface Limits {
  readonly runs: number;
  readonly timeout: number;
}

const LOAD_SECONDS = 3600;

const bySide = <T>(create: (side: Side) => T): BySide<T> => ({ quern: create('quern'), rival: create('rival') });

/** An engine in a process of its own, which is started again if a query takes it down. */
class EngineProcess {
  loadMillis = 0;
  peakBytes: number | undefined;
  private child: Subprocess<ChildMethods> | undefined;

  constructor(
    readonly name: PeerName,
    private readonly workload: Workload,
  ) {}

  async start(): Promise<Subprocess<ChildMethods>> {
    if (this.child) return this.child;
    this.child = new Subprocess(new URL('./child.js', import.meta.url));
    this.loadMillis = await this.child.call('open', { name: this.name, workload: this.workload }, LOAD_SECONDS);
    return this.child;
  }

  async run({ name, sql }: Query, timeoutSeconds: number): Promise<Run> {
    try {
      const run = await (await this.start()).call('run', { name, sql: spellingFor(this.name, sql) }, timeoutSeconds);
      if (run.peakBytes) this.peakBytes = Math.max(this.peakBytes ?? 0, run.peakBytes);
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
async function timeQuery(query: Query, engines: BySide<EngineProcess>, limits: Limits): Promise<BySide<Times>> {
  const millis = bySide((): number[] => []);
  for (let round = 0; round <= limits.runs; round++) {
    const runs = {} as BySide<Run>;
    for (const side of round % 2 === 0 ? SIDES : SIDES.toReversed()) {
      runs[side] = await engines[side].run(query, limits.timeout);
      millis[side].push(runs[side].millis);
    }
    const difference = findDifference(runs.quern.answer, runs.rival.answer);
    if (difference) throw new Error(`Quern differs from ${engines.rival.name}: ${difference}`);
  }
  return bySide((side) => ({ firstMillis: millis[side][0], warmMillis: Math.min(...millis[side].slice(1)) }));
}

function geometricMean(results: readonly QueryResult[]): BySide<Times> | undefined {
  const timed = results.flatMap((result) => ('times' in result ? [result.times] : []));
  if (timed.length === 0) return undefined;
  const mean = (side: Side, key: keyof Times): number =>
    Math.exp(sumOf(timed, (times) => Math.log(times[side][key])) / timed.length);
  return bySide((side) => ({ firstMillis: mean(side, 'firstMillis'), warmMillis: mean(side, 'warmMillis') }));
}

export async function measure(
  rival: PeerName,
  workload: Workload,
  queries: readonly Query[],
  limits: Limits,
): Promise<ModeResult> {
  const engines = bySide((side) =>
    side === 'quern' ? new EngineProcess('Quern', workload) : new EngineProcess(rival, { ...workload, through: 'sql' }),
  );
  const results: QueryResult[] = [];
  try {
    for (const side of SIDES) await engines[side].start();
    for (const query of queries) {
      const outcome = await timeQuery(query, engines, limits).then(
        (times) => ({ times }),
        (error) => ({ problem: messageOf(error) }),
      );
      results.push({ name: query.name, ...outcome });
    }
  } finally {
    for (const side of SIDES) await engines[side].stop();
  }
  return {
    mode: workload.mode,
    rival,
    engines: bySide((side) => ({ loadMillis: engines[side].loadMillis, peakBytes: engines[side].peakBytes })),
    queries: results,
    geometricMean: geometricMean(results),
  };
}
