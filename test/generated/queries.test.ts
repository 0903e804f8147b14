/** Random queries against DuckDB. `SEEDS=100-200` runs those seeds in place of the usual few. */
import type { QuernOptions } from 'quern';
import { MODES } from '../support/modes.ts';
import { duckEngine, type Engine, quernEngine } from './engines.ts';
import { type Query, QueryGenerator } from './queries.ts';
import { Random } from './random.ts';
import { randomTables } from './tables.ts';

function seeds(usual: string): number[] {
  const [first, last = first] = (process.env.SEEDS ?? usual).split('-').map(Number);
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}

async function answer(engine: Engine, { sql, isOrdered }: Query): Promise<string[]> {
  const rows = await engine.rows(sql);
  return isOrdered ? rows : rows.sort();
}

function difference(rows: readonly string[], expected: readonly string[]): string | undefined {
  const at = (rows.length > expected.length ? rows : expected).findIndex((_, i) => rows[i] !== expected[i]);
  if (at < 0) return undefined;
  return `${rows.length} rows for DuckDB's ${expected.length}; row ${at} is ${rows[at]} for its ${expected[at]}`;
}

interface Workload {
  readonly rowCounts: (random: Random) => number[];
  readonly modes: Readonly<Record<string, QuernOptions>>;
  readonly queryCount: number;
  readonly maxDepth: number;
  readonly joinsOnKeys: boolean;
}

async function compare(seed: number, workload: Workload): Promise<void> {
  const random = new Random(seed);
  const tables = randomTables(random, workload.rowCounts(random));
  const duck = await duckEngine();
  const querns = new Map(Object.entries(workload.modes).map(([mode, options]) => [mode, quernEngine(options)]));
  const engines = [duck, ...querns.values()];
  const faults: string[] = [];
  let unanswered = 0;
  try {
    for (const engine of engines) for (const table of tables) await engine.load(table);
    for (let i = 0; i < workload.queryCount; i++) {
      const query = new QueryGenerator(random, tables, workload.joinsOnKeys).query(random.below(workload.maxDepth + 1));
      const expected = await answer(duck, query).catch(() => undefined);
      if (!expected) {
        unanswered++;
        continue;
      }
      const found: string[] = [];
      for (const [mode, quern] of querns) {
        const fault = await answer(quern, query).then((rows) => difference(rows, expected), String);
        if (fault) found.push(`  With ${mode}: ${fault}`);
      }
      if (found.length > 0) faults.push([`Seed ${seed}, query ${i}: ${query.sql}`, ...found].join('\n'));
    }
  } finally {
    await Promise.all(engines.map((engine) => engine.close()));
  }
  if (faults.length > 0) throw new Error(faults.join('\n'));
  // DuckDB refuses some joins and subqueries, but a run in which it refuses many checks little.
  expect(unanswered).toBeLessThan(workload.queryCount / 4);
}

const SMALL: Workload = {
  rowCounts: (random) => [random.pick([0, 1, 3]), 6, 12, 25],
  modes: MODES,
  queryCount: 40,
  maxDepth: 2,
  joinsOnKeys: false,
};

/** Large enough for runtime filters and dictionaries. */
const MEDIUM: Workload = {
  rowCounts: () => [40, 700, 5000],
  modes: { 'checked rules': { optionalRules: 'checked' }, 'batches of 37 rows': { batchSize: 37 } },
  queryCount: 60,
  maxDepth: 1,
  joinsOnKeys: true,
};

/** Large enough for threads, shuffles and partial aggregates that fill up. */
const LARGE: Workload = {
  rowCounts: () => [500, 40_000, 150_000],
  modes: { 'three threads': { threads: 3, optionalRules: 'checked' } },
  queryCount: 30,
  maxDepth: 1,
  joinsOnKeys: true,
};

test.each(seeds('1-4'))('small tables, seed %i', (seed) => compare(seed, SMALL), 120_000);
test.each(seeds('1-2'))('medium tables, seed %i', (seed) => compare(seed, MEDIUM), 120_000);
test.each(seeds('1'))('large tables, seed %i', (seed) => compare(seed, LARGE), 120_000);
