import type { Batch } from '../columns/batch.ts';
import { defineError } from '../errors.ts';
import type { Arena } from '../memory/arena.ts';
import type { Schema } from '../types.ts';

/** What to do if the target is there already: fail, add to it, replace it, or leave it and write nothing. */
export type SaveMode = 'error' | 'append' | 'overwrite' | 'ignore';

/** What a query is about to write. */
export interface WriteRequest {
  readonly schema: Schema;
  readonly mode: SaveMode;
  /** Names of columns, as the user gave them. */
  readonly partitionBy: readonly string[];
  /** As the user gave them; the sink checks them. */
  readonly options: Readonly<Record<string, unknown>>;
  readonly timeZone: string;
  readonly signal: AbortSignal;
}

export interface WriteContext<Job = unknown> {
  /** What `begin` gave. */
  readonly job: Job;
  readonly schema: Schema;
  /** Orders the rows of different tasks. */
  readonly partition: number;
  /** Differs for every attempt at every task, and is safe in a file name. */
  readonly attempt: string;
  readonly timeZone: string;
  readonly signal: AbortSignal;
  /** The engine's own memory, which the batches look into. It is freed when the attempt ends. */
  readonly arena: Arena;
  /** A sketch of the distinct values that a column has in the current batch, for `mergeSketch`. */
  sketchOf(column: number): Uint8Array;
}

/**
 * A destination for rows. A write begins once, runs a task for each partition that has rows, and then either commits
 * or aborts. A task may be attempted more than once, so only `commit` may change what readers see.
 */
export interface Sink<Job = unknown, Receipt = unknown> {
  /** How errors name the target. */
  readonly name?: string;
  /** With this, the engine itself carries out the modes `'error'` and `'ignore'` before it begins. */
  exists?(): boolean | Promise<boolean>;
  /** Checks the request, and gives what the other steps need. If it throws, nothing else is called. */
  begin(request: WriteRequest): Job | Promise<Job>;
  /**
   * Takes all of one task's rows, and puts them where no reader looks. A batch is valid until the next is asked for,
   * and its integers may be stored more narrowly than their type.
   */
  write(batches: AsyncIterable<Batch>, context: WriteContext<Job>): Promise<Receipt>;
  /** Publishes the work of one attempt for each task, given in row order, and drops that of any other attempt. */
  commit(job: Job, receipts: readonly Receipt[]): void | Promise<void>;
  /** Drops all that was written. It is called if a task or `commit` fails, once no task is running. */
  abort(job: Job): void | Promise<void>;
  /** Batches are gathered to about this many rows, unless they grow large first. */
  readonly batchRows?: number;
  /**
   * The URL of a module that exports this same function as `write`. With it, tasks run on any thread, and the job and
   * the receipts must be plain data. Without it they run one at a time, in row order, on the calling thread.
   */
  readonly module?: string;
  /** The folders of this machine that `write` writes in. It lets a pool's workers write, as a table's lets them scan. */
  readonly localPaths?: readonly string[] | undefined;
}

export const targetExists = defineError(
  'PATH_ALREADY_EXISTS',
  (p: { target: string }) => `${p.target} exists already. Choose the mode 'overwrite', 'append' or 'ignore'.`,
);
