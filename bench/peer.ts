import type { ParquetTable } from '../test/support/parquet-tables.ts';
import type { Answer } from './answers.ts';

export const MODES = ['cached', 'parquet'] as const;
export type Mode = (typeof MODES)[number];

export interface Workload {
  readonly tables: readonly ParquetTable[];
  readonly mode: Mode;
  readonly threads: number;
  readonly through: Way;
  /** The Redis of a pool for Quern to run on. */
  readonly cluster?: string | undefined;
}

/** Runs a query until all its rows are JavaScript values. What it returns puts them in a common form, untimed. */
export type RunQuery = (sql: string, name: string) => Promise<() => Promise<Answer>>;

/** An engine under test. */
export interface Peer {
  open(workload: Workload): Promise<RunQuery>;
  /** For an engine that works in yet another process: the peak memory of that one, if it can be told. */
  peakBytes?(): number | undefined;
}

/** The ways in which Quern can be given a query. */
const WAYS = {
  sql: async () => (await import('./peers/quern.ts')).quernPeer,
  dataframe: async () => (await import('./peers/quern-frames.ts')).framesPeer,
  command: async () => (await import('./peers/quern-command.ts')).commandPeer,
} satisfies Record<string, () => Promise<Peer>>;

export type Way = keyof typeof WAYS;

export const WAY_NAMES = Object.keys(WAYS) as Way[];

/** Each is loaded only in its own process, so that none counts towards another's memory. */
export const PEERS = {
  Quern: (through: Way) => WAYS[through](),
  DuckDB: async () => (await import('./peers/duckdb.ts')).duckdbPeer,
  Polars: async () => (await import('./peers/polars.ts')).polarsPeer,
  Spark: async () => (await import('./peers/spark.ts')).sparkPeer,
} satisfies Record<string, (through: Way) => Promise<Peer>>;

export type PeerName = keyof typeof PEERS;

export const PEER_NAMES = Object.keys(PEERS) as PeerName[];
