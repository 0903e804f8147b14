import type { Profiler } from '../profile/profiler.ts';
import type { OutputBlock } from '../scheduler/stage.ts';
import type { PlannedStage } from '../scheduler/stage-graph.ts';
import type { QuerySettings, Task } from '../scheduler/task.ts';

/** What queries are planned and partitioned for. */
export interface Capacity {
  readonly machines: number;
  /** Of all the machines together, as is the memory. */
  readonly threads: number;
  readonly memoryLimit: number;
}

/**
 * Lets the blocks of a cache stay on the workers that made them. Its holder aborts it to free them, and the executor
 * does if they are lost for good.
 */
export type CacheLease = AbortController;

export interface QueryScope {
  readonly settings: QuerySettings;
  readonly signal: AbortSignal | undefined;
  readonly profiler: Profiler | undefined;
  /** Set if its memory is counted apart from that of other queries. */
  readonly ownMemoryLimit: number | undefined;
  readonly lease: CacheLease | undefined;
}

/** Runs the stages of one query. */
export interface Execution {
  /** The blocks of all of a stage's partitions, in order. Their rows may be on another machine. */
  run(task: Task, planned: PlannedStage): Promise<OutputBlock[]>;
  /** The output of the last stage, readable on this thread. */
  fetch(blocks: OutputBlock[], planned: PlannedStage): Promise<OutputBlock[]>;
  /** The same task, with all that it reads readable on this thread. */
  localize(task: Task, planned: PlannedStage): Promise<Task>;
  /** No stage to come reads this output. */
  release(outputId: number): void;
  end(): void;
}

/** Where stages run: on this machine's threads, or on a pool of workers. */
export interface Executor {
  readonly capacity: Capacity;
  /** Resolves once queries can run, and `capacity` is up to date. */
  whenReady?(signal: AbortSignal | undefined): Promise<void>;
  begin(query: QueryScope): Execution;
  close(): Promise<void>;
}
