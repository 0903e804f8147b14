import type { QueryPlan, ScanOp } from '../../catalyst/planner/physical-plan.ts';
import { clamp, sumOf } from '../../core/collections.ts';
import { isSliceOver, nextSlice } from '../../core/time-slice.ts';
import { releaseOutput } from '../exchange/block-store.ts';
import { withRangeBuckets } from '../exchange/range-partitioner.ts';
import { collectTask, runTask } from '../executors/run-task.ts';
import { ThreadPool } from '../executors/thread-pool.ts';
import { sourceFailure } from '../operators/source.ts';
import type { Profiler } from '../profile/profiler.ts';
import { Agenda } from './agenda.ts';
import { MIN_PARALLEL_ROWS, shuffledBlocks, shufflePartitionCount } from './partition-sizes.ts';
import { QueryStorage } from './query-storage.ts';
import { splitSkewed } from './skew.ts';
import { holdsCode, type OutputBlock, rowsIn } from './stage.ts';
import type { PlannedStage } from './stage-graph.ts';
import { partitionCount, type QuerySettings, type Source, type Task, type TaskSink } from './task.ts';

export interface SchedulerOptions {
  /** The calling thread is one of them. */
  readonly threads: number;
  readonly memoryLimit: number;
  readonly tempFolder: string;
  readonly batchSize: number;
}

export interface RunOptions {
  readonly timeZone: string;
  readonly signal?: AbortSignal | undefined;
  readonly profiler?: Profiler | undefined;
  /**
   * `'collect'` computes the whole result on all threads. `'stream'` runs the last stage on the calling thread, only as
   * fast as its blocks are taken. Blocks of either are valid until the next is asked for; those of `'cache'` are kept.
   * `'survey'` streams the blocks that `'cache'` would give. A sink takes the rows itself, and each block is a receipt.
   */
  readonly mode: 'collect' | 'stream' | 'cache' | 'survey' | TaskSink;
}

const sharedCounter = (): Int32Array => new Int32Array(new SharedArrayBuffer(4));

let lastOutputId = 0;

/** Runs the stages of queries in order, each on as many threads as its size is worth. */
export class Scheduler {
  private readonly pool: ThreadPool;
  private readonly memoryInUse = sharedCounter();

  constructor(private readonly options: SchedulerOptions) {
    this.pool = new ThreadPool(options.threads - 1);
  }

  async *run(plan: QueryPlan, { timeZone, signal, mode, profiler }: RunOptions): AsyncGenerator<OutputBlock> {
    signal?.throwIfAborted();
    const { batchSize, memoryLimit } = this.options;
    const storage = new QueryStorage(this.options.tempFolder);
    const settings: QuerySettings = {
      spill: storage.spill,
      timeZone,
      batchSize,
      memoryLimit,
      memoryInUse: this.memoryInUse,
      cancelled: sharedCounter(),
    };
    const cancel = (): void => void Atomics.store(settings.cancelled, 0, 1);
    signal?.addEventListener('abort', cancel);

    const agenda = new Agenda(plan, { kind: mode === 'cache' || mode === 'survey' ? 'cache' : 'result' });
    const outputs = new Map<PlannedStage, { id: number; blocks: OutputBlock[] }>();
    const release = (stage: PlannedStage): void => {
      const output = outputs.get(stage);
      if (output) this.release(output.id);
      outputs.delete(stage);
    };
    try {
      for (let planned = agenda.next(); planned; planned = agenda.next()) {
        const output = { id: ++lastOutputId, blocks: [] as OutputBlock[] };
        outputs.set(planned, output);
        const task = await this.prepare(
          planned,
          output.id,
          planned.inputs.map((input) => outputs.get(input)?.blocks ?? []),
          settings,
          profiler,
        );
        if (agenda.isEmpty && (mode === 'stream' || mode === 'survey')) {
          yield* runTask(task, { reusesBlocks: true });
          return;
        }
        const sink = agenda.isEmpty && typeof mode === 'object' ? mode : undefined;
        output.blocks = await this.execute({ ...task, sink }, planned.scans, cancel);
        if (agenda.isEmpty && mode === 'cache') storage.keep(output.blocks, settings);
        if (agenda.isEmpty) yield* paced(output.blocks, signal);
        agenda.finish(planned, rowsIn(output.blocks));
        for (const stage of outputs.keys()) if (!agenda.needs(stage)) release(stage);
      }
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener('abort', cancel);
      for (const stage of outputs.keys()) release(stage);
      storage.release();
    }
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private release(outputId: number): void {
    releaseOutput(outputId);
    this.pool.release(outputId);
  }

  private async prepare(
    planned: PlannedStage,
    outputId: number,
    inputs: Task['inputs'],
    settings: QuerySettings,
    profiler: Profiler | undefined,
  ): Promise<Task> {
    const { stage, scans, transforms } = planned;
    const logbook = profiler?.logbookFor(planned);
    const sources = await Promise.all(scans.map(sourceOf));
    const shufflePartitions = shufflePartitionCount(shuffledBlocks(stage.root, inputs), this.options);
    const split = this.options.threads > 1 ? splitSkewed(stage.root, inputs, shufflePartitions) : undefined;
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

  private helpersFor(task: Task, scans: readonly ScanOp[]): number {
    if (task.transforms.length > 0 || scans.some(({ table }) => table.module === undefined)) return 0;
    if (typeof task.sink?.writer === 'object') return 0;
    const rows =
      sumOf(task.inputs, rowsIn) + sumOf(scans, ({ table }) => table.statistics?.rowCount ?? MIN_PARALLEL_ROWS);
    if (rows < MIN_PARALLEL_ROWS || holdsCode(task.stage)) return 0;
    return clamp(partitionCount(task.stage.root, task), 1, this.options.threads) - 1;
  }

  /** Waits for every task even after one fails, since they read blocks that are about to be given back. */
  private async execute(task: Task, scans: readonly ScanOp[], cancel: () => void): Promise<OutputBlock[]> {
    const portable = {
      ...task,
      sources: task.sources.map((source, i) => ({ ...source, scanner: scans[i].table.module ?? '' })),
    };
    const recruits = await this.pool.recruit(portable, this.helpersFor(task, scans));
    const errors: unknown[] = [];
    const guarded = (work: Promise<OutputBlock[]>): Promise<OutputBlock[]> =>
      work.catch((error) => {
        errors.push(error);
        cancel();
        return [];
      });
    const helped = recruits.results.map(guarded);
    const own = await guarded(collectTask(task));
    recruits.dismissLatecomers();
    const blocks = [own, ...(await Promise.all(helped))].flat();
    if (errors.length > 0) throw errors[0];
    blocks.sort((a, b) => a.partition - b.partition);
    const { destination, root } = task.stage;
    return destination.kind === 'range'
      ? withRangeBuckets(
          blocks,
          root.output.findIndex(({ id }) => id === destination.keys[0].id),
        )
      : blocks;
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

async function sourceOf({ table, positions, filters, limit, topN }: ScanOp): Promise<Source> {
  const name = table.name ?? 'table';
  try {
    return {
      name,
      scanner: table,
      partitions: (await table.partitions?.({ columns: positions, filters, limit, topN })) ?? [undefined],
    };
  } catch (error) {
    throw sourceFailure(name, error);
  }
}
