/** The ways in which Quern can be set up and hold its tables. None of them may change an answer. */
import { JOIN_METHODS } from '../../catalyst/plans/hints.ts';
import type { QuernOptions } from '../../dataframe/index.ts';
import type { Reach } from './queries.ts';
import type { Random } from './random.ts';

const STORAGES = [
  'cached',
  'cached',
  'JSON',
  'objects',
  'Parquet',
  "DuckDB's Parquet",
  'laid out in memory',
  'laid out in a warehouse',
] as const;

export interface Mode {
  readonly options: QuernOptions;
  readonly storage: (typeof STORAGES)[number];
  /** Chooses the buckets, orders and projections of tables that are laid out. */
  readonly layoutSeed: number;
  /** How a query comes by the plan of one that ran before it. */
  readonly reuse: 'prepared' | 'recurring' | 'repeated' | undefined;
}

export const PLAIN_MODE: Mode = {
  options: { threads: 1, optionalRules: false, costBased: false },
  storage: 'cached',
  layoutSeed: 0,
  reuse: undefined,
};

export interface Size extends Reach {
  rowCounts(random: Random): number[];
  readonly batchSizes: readonly number[];
  /** Small enough to spill, and large enough for the chunks at work, which cannot. */
  readonly tinyMemory: Pick<QuernOptions, 'memoryLimit' | 'batchSize'>;
  /** The rows of a task on a pool. */
  readonly taskRows: number;
  readonly queryCount: number;
}

export const SIZES = {
  small: {
    rowCounts: (random) => [random.pick([0, 1, 3]), 6, 12, 25],
    batchSizes: [1, 1, 2, 7],
    tinyMemory: { memoryLimit: '4MB', batchSize: 2 },
    taskRows: 5,
    queryCount: 60,
    maxDepth: 2,
    joinsOnKeys: false,
  },
  /** Large enough for runtime filters, dictionaries, packed columns, picking and prefetching. */
  medium: {
    rowCounts: (random) => [40, random.pick([200, 700]), random.pick([5000, 10_000])],
    batchSizes: [37, 1000, 4096],
    tinyMemory: { memoryLimit: '3MB', batchSize: 200 },
    taskRows: 1000,
    queryCount: 60,
    maxDepth: 2,
    joinsOnKeys: true,
  },
  /** Large enough for threads, shuffles, range sorts and partial aggregates that fill up. */
  large: {
    rowCounts: () => [500, 45_000, 160_000],
    batchSizes: [5000],
    tinyMemory: { memoryLimit: '12MB', batchSize: 1000 },
    taskRows: 20_000,
    queryCount: 40,
    maxDepth: 1,
    joinsOnKeys: true,
  },
} satisfies Record<string, Size>;

export function randomMode(random: Random, size: Size, cluster: string | undefined): Mode {
  const isShortOfMemory = random.chance(0.2);
  const options: QuernOptions = {
    threads: random.pick([1, 2]),
    optionalRules: random.pick([true, true, 'checked', false] as const),
    ...(random.chance(0.4) && { joinMethod: random.pick(JOIN_METHODS) }),
    ...(random.chance(0.15) && { costBased: false }),
    ...((isShortOfMemory || random.chance(0.4)) && { batchSize: random.pick(size.batchSizes) }),
    ...(isShortOfMemory && size.tinyMemory),
    ...(cluster !== undefined && { cluster, pool: { taskRows: size.taskRows } }),
  };
  const reuse = random.pick([undefined, undefined, undefined, 'prepared', 'recurring', 'repeated'] as const);
  return { options, storage: random.pick(STORAGES), layoutSeed: random.below(1000), reuse };
}
