import type { ParquetTable } from '../test/support/parquet-tables.ts';
import type { Answer } from './answers.ts';

export const MODES = ['cached', 'parquet'] as const;
export type Mode = (typeof MODES)[number];

export interface Workload {
  readonly tables: readonly ParquetTable[];
  readonly mode: Mode;
  readonly threads: number;
  /** The Redis of a pool for Quern to run on. */
  readonly cluster?: string | undefined;
}

/** Runs a query until all its rows are JavaScript values. What it returns puts them in a common form, untimed. */
export type RunQuery = (sql: string) => Promise<() => Promise<Answer>>;

/** An engine under test. */
export interface Peer {
  open(workload: Workload): Promise<RunQuery>;
}

/** Each is loaded only in its own process, so that none counts towards another's memory. */
export const PEERS = {
  Quern: async () => (await import('./peers/quern.ts')).quernPeer,
  DuckDB: async () => (await import('./peers/duckdb.ts')).duckdbPeer,
  Polars: async () => (await import('./peers/polars.ts')).polarsPeer,
  Spark: async () => (await import('./peers/spark.ts')).sparkPeer,
} satisfies Record<string, () => Promise<Peer>>;

export type PeerName = keyof typeof PEERS;

export const PEER_NAMES = Object.keys(PEERS) as PeerName[];
