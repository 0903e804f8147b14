import type { QueryPlan } from '../../catalyst/planner/physical-plan.ts';
import { isSliceOver, nextSlice } from '../../core/time-slice.ts';
import type { PoolEvent, PoolNews } from '../cluster/events.ts';
import type { PoolSettings } from '../cluster/options.ts';
import { newOutputId } from '../exchange/block-store.ts';
import type { CacheLease, Capacity, Executor } from '../executors/executor.ts';
import { runTask } from '../executors/run-task.ts';
import { ThreadExecutor } from '../executors/thread-executor.ts';
import type { Profiler } from '../profile/profiler.ts';
import { Agenda } from './agenda.ts';
import { readsBuckets } from './buckets.ts';
import { shuffledBlocks, shufflePartitionCount } from './partition-sizes.ts';
import { type Progress, ProgressReporter } from './progress.ts';
import { QueryStorage } from './query-storage.ts';
import { splitSkewed } from './skew.ts';
import { rescannedIn, sourceOf } from './sources.ts';
import { BUCKET_COUNT, type OutputBlock, rowsIn } from './stage.ts';
import type { PlannedStage } from './stage-graph.ts';
import { type QuerySettings, type Source, sharedCounter, type Task, type TaskSink } from './task.ts';

export interface SchedulerOptions {
  /** The calling thread is one of them. */
  readonly threads: number;
  readonly memoryLimit: number;
  readonly tempFolder: string;
  readonly batchSize: number;
  /** Set if stages run on a pool of workers. */
  readonly workerPool?: PoolSettings | undefined;
}

export interface RunOptions {
  readonly timeZone: string;
  readonly signal?: AbortSignal | undefined;
  readonly profiler?: Profiler | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** For loops that `signal` cannot reach. */
  readonly timeLimit?: QuerySettings['timeLimit'];
  /** Counts the query's memory in place of the scheduler's own budget. */
  readonly budget?: Pick<QuerySettings, 'memoryLimit' | 'memoryInUse'> | undefined;
  readonly lease?: CacheLease | undefined;
  /**
   * `'collect'` computes the whole result on all threads. `'stream'` runs the last stage on the calling thread, only as
   * fast as its blocks are taken. Blocks of either are valid until the next is asked for; those of `'cache'` are kept.
   * `'survey'` streams the blocks that `'cache'` would give. A sink takes the rows itself, and each block is a receipt.
   */
  readonly mode: 'collect' | 'stream' | 'cache' | 'survey' | TaskSink;
}

/** Runs the stages of queries in order, and leaves where they run to an executor. */
export class Scheduler {
  readonly poolListeners = new Set<(event: PoolEvent) => void>();
  private readonly threads: ThreadExecutor;
  private executor: Executor;
  private pool: Promise<Executor> | undefined;
  private readonly memoryInUse = sharedCounter();

  constructor(private readonly options: SchedulerOptions) {
    const { threads, memoryLimit } = options;
    this.threads = new ThreadExecutor({ machines: 1, threads, memoryLimit }, this.memoryInUse);
    this.executor = this.threads;
  }

  get capacity(): Capacity {
    return this.executor.capacity;
  }

  /** With a pool, waits until it has a worker. Its code is loaded only then. */
  whenReady(signal: AbortSignal | undefined): Promise<void> | undefined {
    const { workerPool } = this.options;
    if (!workerPool) return undefined;
    this.pool ??= this.openPool(workerPool);
    return this.pool.then((pool) => pool.whenReady?.(signal));
  }

  async *run(plan: QueryPlan, options: RunOptions): AsyncGenerator<OutputBlock> {
    const { timeZone, signal, mode, profiler, onProgress, lease } = options;
    signal?.throwIfAborted();
    const { batchSize, memoryLimit, threads } = this.options;
    const storage = new QueryStorage(this.options.tempFolder);
    const settings: QuerySettings = {
      spill: storage.spill,
      timeZone,
      batchSize,
      memoryLimit,
      threads,
      memoryInUse: this.memoryInUse,
      ...options.budget,
      timeLimit: options.timeLimit,
      cancelled: sharedCounter(),
    };
    const cancel = (): void => void Atomics.store(settings.cancelled, 0, 1);
    signal?.addEventListener('abort', cancel);
    const progress = onProgress && new ProgressReporter(onProgress, cancel);

    const execution = this.executor.begin({
      settings,
      signal,
      profiler,
      lease,
      ownMemoryLimit: options.budget?.memoryLimit,
    });
    const agenda = new Agenda(plan, { kind: mode === 'cache' || mode === 'survey' ? 'cache' : 'result' });
    const outputs = new Map<PlannedStage, { id: number; blocks: OutputBlock[] }>();
    const [rescanned, shelfId] = [rescannedIn(plan), newOutputId()];
    const release = (stage: PlannedStage): void => {
      const output = outputs.get(stage);
      if (output) execution.release(output.id);
      outputs.delete(stage);
    };
    try {
      for (let planned = agenda.next(); planned; planned = agenda.next()) {
        const output = { id: newOutputId(), blocks: [] as OutputBlock[] };
        outputs.set(planned, output);
        const sink = agenda.isEmpty && typeof mode === 'object' ? mode : undefined;
        const task = this.prepare(
          planned,
          output.id,
          await Promise.all(
            planned.scans.map((scan) => sourceOf(scan, rescanned.has(scan.table) ? shelfId : undefined)),
          ),
          planned.inputs.map((input) => outputs.get(input)?.blocks ?? []),
          settings,
          profiler,
          sink,
        );
        progress?.startStage(task, agenda.length);
        if (agenda.isEmpty && (mode === 'stream' || mode === 'survey')) {
          yield* runTask(await execution.localize(task, planned), { reusesBlocks: true });
          break;
        }
        output.blocks = await execution.run({ ...task, sink }, planned);
        if (agenda.isEmpty) output.blocks = await execution.fetch(output.blocks, planned);
        if (agenda.isEmpty && mode === 'cache') storage.keep(output.blocks, settings);
        if (agenda.isEmpty) yield* paced(output.blocks, signal);
        agenda.finish(planned, rowsIn(output.blocks));
        for (const stage of outputs.keys()) if (!agenda.needs(stage)) release(stage);
      }
      progress?.finish();
    } catch (error) {
      signal?.throwIfAborted();
      progress?.throwIfFailed();
      throw error;
    } finally {
      progress?.stop();
      signal?.removeEventListener('abort', cancel);
      for (const stage of outputs.keys()) release(stage);
      this.threads.release(shelfId);
      execution.end();
      storage.release();
    }
  }

  async close(): Promise<void> {
    const { pool } = this;
    [this.pool, this.executor] = [undefined, this.threads];
    await (await pool?.catch(() => undefined))?.close();
    await this.threads.close();
  }

  private async openPool(settings: PoolSettings): Promise<Executor> {
    const { PoolExecutor } = await import('../cluster/driver/pool-executor.ts');
    const emit = (news: PoolNews): void => {
      // Not at once, since a listener may cancel the query whose state is being changed.
      for (const listener of this.poolListeners) queueMicrotask(() => listener({ ...news, time: Date.now() }));
    };
    this.executor = await PoolExecutor.open(settings, this.threads, emit).catch((error) => {
      this.pool = undefined;
      throw error;
    });
    return this.executor;
  }

  private prepare(
    planned: PlannedStage,
    outputId: number,
    sources: readonly Source[],
    inputs: Task['inputs'],
    settings: QuerySettings,
    profiler: Profiler | undefined,
    sink: TaskSink | undefined,
  ): Task {
    const { stage, transforms } = planned;
    const logbook = profiler?.logbookFor(planned);
    const { capacity } = this.executor;
    const shufflePartitions = readsBuckets(stage.root)
      ? BUCKET_COUNT
      : shufflePartitionCount(shuffledBlocks(stage.root, inputs), capacity, sink?.batchRows);
    const split = capacity.threads > 1 ? splitSkewed(stage.root, inputs, shufflePartitions) : undefined;
    return {
      outputId,
      stage,
      settings,
      sources,
      transforms,
      logbook,
      inputs,
      shufflePartitions,
      split,
      nextPartition: sharedCounter(),
    };
  }
}

/** Whoever takes the blocks works on each, which must not keep the event loop from running. */
async function* paced(blocks: readonly OutputBlock[], signal: AbortSignal | undefined): AsyncGenerator<OutputBlock> {
  for (const [i, block] of blocks.entries()) {
    if (i > 0 && isSliceOver()) await nextSlice();
    signal?.throwIfAborted();
    yield block;
  }
}
