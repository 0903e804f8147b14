import { widthOf } from '../../catalyst/cost/cost-model.ts';
import { nextPowerOfTwo, rememberingFor } from '../../core/collections.ts';
import { queryCancelled } from '../../core/errors.ts';
import { Arena, type MemoryAccount } from '../../core/memory/arena.ts';
import { noteWork } from '../../core/memory/reclaim.ts';
import type { Bounds } from '../../core/storage.ts';
import { isSliceOver, nextSlice } from '../../core/time-slice.ts';
import type { Value } from '../../core/values/value.ts';
import type { TimeLimit } from '../../core/watchdog.ts';
import { TaskMeter } from '../profile/task-meter.ts';
import type { StageNode } from '../scheduler/stage.ts';
import type { Task } from '../scheduler/task.ts';
import type { Chunk } from '../vectors/chunk.ts';
import type { Workspace } from '../vectors/chunk-kernel.ts';
import { memoryAccount } from './memory-account.ts';

const CANCEL_POLL_INTERVAL = 20;

const MAX_CHUNK_BYTES = 16 << 20;
const FEWEST_ROWS = 2048;

/** Wide rows come fewer to a chunk. */
const mostRowsFor: (node: StageNode) => number = rememberingFor(({ output, children }: StageNode) =>
  children.reduce(
    (most, child) => Math.min(most, mostRowsFor(child)),
    Math.max(nextPowerOfTwo(MAX_CHUNK_BYTES / Math.max(widthOf(output), 1)), FEWEST_ROWS),
  ),
);

/** What the operators of one running task share. */
export class TaskContext implements Workspace {
  readonly account: MemoryAccount;
  readonly arena: Arena;
  readonly timeZone: string;
  readonly batchSize: number;
  readonly timeLimit: TimeLimit | undefined;
  /** By column id, the range that runtime filters have shown a scan's column must be in. */
  readonly hints = new Map<number, Bounds | undefined>();
  /** Likewise, the few values that a column of text must have. */
  readonly textHints = new Map<number, readonly Value[]>();
  /** By column id, the only keys that a scan need fetch, and how many it takes at a time. */
  readonly lookups = new Map<number, { readonly keys: readonly Value[]; readonly batchSize: number }>();
  /**
   * By the id of a key, the build side of the partition that a join is working on, unless that is on disk. No join on
   * the way from one to its probe side's scans has that id, since a column comes from one side only.
   */
  readonly buildSides = new Map<number, Chunk | undefined>();
  readonly meter: TaskMeter | undefined;
  partition = 0;
  private pauses = 0;
  private aborter: AbortController | undefined;

  constructor(public task: Task) {
    ({ timeZone: this.timeZone, timeLimit: this.timeLimit } = task.settings);
    this.batchSize = Math.min(task.settings.batchSize, mostRowsFor(task.stage.root));
    this.account = memoryAccount(task.settings);
    this.arena = new Arena(this.account);
    this.meter = task.logbook && new TaskMeter(task.logbook, task.stage);
  }

  /** For sources, which may be waiting on something else when the query is cancelled. */
  get signal(): AbortSignal {
    if (!this.aborter) {
      const aborter = new AbortController();
      const poll = setInterval(
        () => this.isCancelled && aborter.abort(queryCancelled({})),
        CANCEL_POLL_INTERVAL,
      ).unref();
      this.arena.onDispose(() => clearInterval(poll));
      this.aborter = aborter;
    }
    return this.aborter.signal;
  }

  /** Loops ask this between chunks, and then `await pause()`. */
  get shouldPause(): boolean {
    return this.isCancelled || isSliceOver();
  }

  /** Lets other work on this thread run, and ends the task if its query was cancelled. */
  async pause(): Promise<void> {
    await nextSlice({ isLong: this.pauses++ > 0 && !this.isCancelled });
    if (this.isCancelled) throw queryCancelled({});
  }

  dispose(): void {
    this.arena.dispose();
    // Cached code refers to the operators that it was compiled for, and through them to this.
    this.task = { ...this.task, inputs: [] };
    noteWork();
    this.meter?.stop();
  }

  private get isCancelled(): boolean {
    return Atomics.load(this.task.settings.cancelled, 0) !== 0;
  }
}
