import type { ScanOp } from '../../catalyst/planner/physical-plan.ts';
import { clamp } from '../../core/collections.ts';
import { releaseOutput } from '../exchange/block-store.ts';
import { withRangeBuckets } from '../exchange/range-partitioner.ts';
import { clearLogbook } from '../profile/task-meter.ts';
import { inputRowsOf, MIN_PARALLEL_ROWS } from '../scheduler/partition-sizes.ts';
import { holdsCode, type OutputBlock, rangeKeyOf, type Stage } from '../scheduler/stage.ts';
import type { PlannedStage } from '../scheduler/stage-graph.ts';
import { partitionCount, type Task } from '../scheduler/task.ts';
import type { Capacity, Execution, Executor } from './executor.ts';
import { withoutLoadableCode } from './module-functions.ts';
import { collectTask } from './run-task.ts';
import { isThreadLost, ThreadPool } from './thread-pool.ts';

const MAX_ATTEMPTS = 3;

/** Less work than this is done sooner alone than by waking another thread and waiting for it. */
const MIN_PARALLEL_MILLISECONDS = 4;

/** A larger stage would lose too much by running alone, should it be slower this time. */
const MAX_SOLITARY_ROWS = 2_000_000;

/** Whether a task holds something that only the calling thread has. */
export const holdsClosures = ({ transforms, sink, stage }: Task, scans: readonly ScanOp[]): boolean =>
  transforms.length > 0 ||
  scans.some(({ table }) => table.module === undefined) ||
  typeof sink?.writer === 'object' ||
  holdsCode(stage);

/** Runs each stage on as many of this machine's threads as its size is worth. It keeps nothing for a query. */
export class ThreadExecutor implements Executor, Execution {
  private readonly pool: ThreadPool;
  /** For a stage that has run before, the milliseconds that a row of its input took, on all its threads together. */
  private readonly paces = new WeakMap<Stage, number>();

  constructor(
    readonly capacity: Capacity,
    memoryInUse: Int32Array,
  ) {
    this.pool = new ThreadPool(capacity.threads - 1, memoryInUse);
  }

  begin(): Execution {
    return this;
  }

  /** A thread that crashes takes with it which partitions it had claimed, so its stage starts over. */
  async run(task: Task, { scans }: PlannedStage): Promise<OutputBlock[]> {
    for (let attempt = 1; ; attempt++) {
      try {
        const blocks = await this.runOnce(task, scans);
        const key = rangeKeyOf(task.stage);
        return key === undefined ? blocks : withRangeBuckets(blocks, key);
      } catch (error) {
        if (!isThreadLost(error) || attempt === MAX_ATTEMPTS) throw error;
        this.release(task.outputId);
        Atomics.store(task.nextPartition, 0, 0);
        if (task.logbook) clearLogbook(task.logbook);
      }
    }
  }

  async fetch(blocks: OutputBlock[]): Promise<OutputBlock[]> {
    return blocks;
  }

  async localize(task: Task): Promise<Task> {
    return task;
  }

  release(outputId: number): void {
    releaseOutput(outputId);
    this.pool.release(outputId);
  }

  end(): void {}

  close(): Promise<void> {
    return this.pool.close();
  }

  /** The task as other threads get it, and how many of them should. */
  private shared(task: Task, scans: readonly ScanOp[], rows: number): [task: Task, helpers: number] {
    const pace = rows <= MAX_SOLITARY_ROWS ? this.paces.get(task.stage) : undefined;
    if (rows < MIN_PARALLEL_ROWS || (pace !== undefined && rows * pace < MIN_PARALLEL_MILLISECONDS)) return [task, 0];
    const shared = holdsCode(task.stage) ? withoutLoadableCode(task) : task;
    if (holdsClosures(shared, scans)) return [task, 0];
    return [shared, clamp(partitionCount(task.stage.root, task), 1, this.capacity.threads) - 1];
  }

  /** Waits for every task even after one fails, since they read blocks that are about to be given back. */
  private async runOnce(task: Task, scans: readonly ScanOp[]): Promise<OutputBlock[]> {
    const rows = inputRowsOf(task, scans);
    const [shared, helpers] = this.shared(task, scans, rows);
    const portable = {
      ...shared,
      sources: task.sources.map((source, i) => ({ ...source, scanner: scans[i].table.module ?? '' })),
    };
    const recruits = await this.pool.recruit(portable, helpers);
    const errors: unknown[] = [];
    const guarded = (work: Promise<OutputBlock[]>): Promise<OutputBlock[]> =>
      work.catch((error) => {
        errors.push(error);
        if (!isThreadLost(error)) Atomics.store(task.settings.cancelled, 0, 1);
        return [];
      });
    const helped = recruits.results.map(guarded);
    const start = performance.now();
    const own = await guarded(collectTask(task));
    if (errors.length === 0 && rows > 0)
      this.paces.set(task.stage, ((performance.now() - start) * (helpers + 1)) / rows);
    recruits.dismissLatecomers();
    const blocks = [own, ...(await Promise.all(helped))].flat();
    if (errors.length > 0) throw errors.find((error) => !isThreadLost(error)) ?? errors[0];
    return blocks.sort((a, b) => a.partition - b.partition);
  }
}
