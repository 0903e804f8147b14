import { availableParallelism, tmpdir, totalmem } from 'node:os';
import { resolve } from 'node:path';
import type { Extension } from '../catalyst/extensions.ts';
import type { PlannerOptions } from '../catalyst/planner/search.ts';
import { clamp, nextPowerOfTwo } from '../core/collections.ts';
import type { SourceFormat } from '../core/connector/source.ts';
import { invalidArgument } from '../core/errors.ts';
import { TimeZone } from '../core/values/time-zone.ts';
import type { ValueOptions } from '../core/values/to-js.ts';
import type { PoolOptions, PoolSettings } from '../runtime/cluster/options.ts';
import type { Confinement, Limits } from './engine/confinement.ts';
import { type ClusterHost, isSparkUrl, sparkCluster } from './engine/spark-cluster.ts';

export interface QuernOptions extends ValueOptions, PlannerOptions {
  /** How many threads a query may use, the calling thread included. By default, one for each core. */
  readonly threads?: number;
  /** What running queries may use together, in bytes or as `'2GB'`. By default, 70% of the machine's memory. */
  readonly memoryLimit?: number | string;
  /** Where rows are spilled when memory is short. By default, the system's temporary folder. */
  readonly tempFolder?: string;
  /** A region or an offset. By default UTC. */
  readonly timeZone?: string;
  /** The folders, local or as URLs, in which SQL text may name files, as in `FROM 'sales.csv'`. By default there are none. */
  readonly files?: readonly string[];
  /** Connectors by the names that `quern.read.format` takes. */
  readonly formats?: Readonly<Record<string, SourceFormat>>;
  /** The Redis of a pool of workers, `redis://…`, or a Spark Connect server, `sc://…`. By default queries run on this machine. */
  readonly cluster?: string | undefined;
  /** Folders that are the same on the driver and on every worker. Any other local path is the driver's. */
  readonly sharedPaths?: readonly string[] | undefined;
  readonly pool?: PoolOptions | undefined;
  /** A folder or an S3 URL that keeps tables, views and databases. Without one they live in memory. */
  readonly warehouse?: string;
  /** Rules, strategies and cost models of your own. */
  readonly extensions?: readonly Extension[];
  /** For SQL that an app's users write: only queries run, on registered tables and no files, within limits. */
  readonly confine?: boolean | Confinement;
  /** The most rows that operators work on at a time. By default 65,536, or fewer under a small `memoryLimit`. */
  readonly batchSize?: number;
  /** For testing: `false` runs only the optimizer rules that planning needs, and `'checked'` validates each rewrite. */
  readonly optionalRules?: boolean | 'checked';
}

export type Settings = Required<
  Omit<
    QuernOptions,
    | 'memoryLimit'
    | 'warehouse'
    | 'confine'
    | 'cluster'
    | 'sharedPaths'
    | 'pool'
    | keyof ValueOptions
    | keyof PlannerOptions
  >
> &
  ValueOptions &
  PlannerOptions & {
    readonly memoryLimit: number;
    readonly limits: Limits | undefined;
    readonly workerPool: PoolSettings | undefined;
    readonly clusterHost: ClusterHost | undefined;
  };

export type ChildOptions = Pick<QuernOptions, 'timeZone' | 'confine'>;

const DEFAULT_MEMORY_SHARE = 0.7;
const [MIN_BATCH_SIZE, MAX_BATCH_SIZE] = [1024, 65_536];

/** The chunks at work cannot spill, so each thread needs this much of the limit for each of their rows. */
const LIMIT_PER_BATCH_ROW = 4096;

function parseSize(size: number | string): number {
  const [, amount, unit] = /^\s*(\d+(?:\.\d+)?)\s*([KMGT]?)(?:i?B)?\s*$/i.exec(String(size)) ?? [];
  if (!Number(amount)) throw invalidArgument({ detail: `\`memoryLimit\` must be a size such as '2GB', not '${size}'` });
  return Number(amount) * 1024 ** (unit ? 'KMGT'.indexOf(unit.toUpperCase()) + 1 : 0);
}

export function positiveInteger(name: string, value: number): number {
  if (Number.isInteger(value) && value > 0) return value;
  throw invalidArgument({ detail: `\`${name}\` must be a whole number above 0, not ${value}` });
}

/** The longest delay that a timer takes. */
const MAX_TIMEOUT = 2 ** 31 - 1;

function limitsOf(confine: QuernOptions['confine']): Limits | undefined {
  if (!confine) return undefined;
  const { timeout = 10_000, maxRows = 100_000, memoryLimit = '256MB' } = confine === true ? {} : confine;
  return {
    timeout: Math.min(positiveInteger('timeout', timeout), MAX_TIMEOUT),
    maxRows: positiveInteger('maxRows', maxRows),
    memoryLimit: parseSize(memoryLimit),
  };
}

/** The message does not quote the URL, which may hold a password. */
export function redisUrl(name: string, url: string): string {
  if (/^rediss?:\/\//.test(url) && URL.canParse(url)) return url;
  throw invalidArgument({ detail: `\`${name}\` must be a URL such as 'redis://localhost:6379'` });
}

function poolSettingsOf({ cluster, sharedPaths = [], pool = {} }: QuernOptions): PoolSettings | undefined {
  if (cluster === undefined || isSparkUrl(cluster)) return undefined;
  for (const name of ['patience', 'taskRows'] as const) positiveInteger(name, pool[name] ?? 1);
  return { ...pool, url: redisUrl('cluster', cluster), sharedPaths: sharedPaths.map((path) => resolve(path)) };
}

export function childSettings(parent: Settings, { timeZone = parent.timeZone, confine }: ChildOptions): Settings {
  if (parent.limits && confine !== undefined)
    throw invalidArgument({ detail: 'The child of a confined Quern has the same limits, and takes no `confine`' });
  const limits = parent.limits ?? limitsOf(confine);
  return { ...parent, timeZone: TimeZone.of(timeZone).name, limits, files: limits ? [] : parent.files };
}

export function settingsOf(options: QuernOptions): Settings {
  if (options.confine && options.files?.length)
    throw invalidArgument({ detail: 'A confined Quern takes no `files`. Register them as views' });
  const available = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const threads = positiveInteger('threads', options.threads ?? availableParallelism());
  const memoryLimit = parseSize(options.memoryLimit ?? Math.floor(DEFAULT_MEMORY_SHARE * available));
  const fitting = clamp(nextPowerOfTwo(memoryLimit / threads / LIMIT_PER_BATCH_ROW), MIN_BATCH_SIZE, MAX_BATCH_SIZE);
  return {
    ...options,
    threads,
    batchSize: positiveInteger('batchSize', options.batchSize ?? fitting),
    memoryLimit,
    timeZone: TimeZone.of(options.timeZone ?? 'UTC').name,
    tempFolder: resolve(options.tempFolder ?? tmpdir()),
    files: options.files ?? [],
    limits: limitsOf(options.confine),
    workerPool: poolSettingsOf(options),
    clusterHost: sparkCluster(options.cluster, options.sharedPaths),
    formats: options.formats ?? {},
    extensions: options.extensions ?? [],
    optionalRules: options.optionalRules ?? true,
  };
}
