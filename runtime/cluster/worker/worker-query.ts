import { getOrCreate } from '../../../core/collections.ts';
import { headerSizeOf } from '../../../core/columns/block.ts';
import { asQuernError, queryCancelled } from '../../../core/errors.ts';
import { newOutputId } from '../../exchange/block-store.ts';
import { sampleKeys } from '../../exchange/range-partitioner.ts';
import { moduleNotLoaded } from '../../executors/load-module.ts';
import type { ThreadPool } from '../../executors/thread-pool.ts';
import { newLogbook } from '../../profile/task-meter.ts';
import { QueryStorage } from '../../scheduler/query-storage.ts';
import { bytesIn, type OutputBlock, rangeKeyOf, type Stage } from '../../scheduler/stage.ts';
import { type QuerySettings, sharedCounter, type Task } from '../../scheduler/task.ts';
import { fingerprintOf } from '../blocks/fingerprint.ts';
import { Gatherer } from '../blocks/gather.ts';
import { Inbox } from '../blocks/inbox.ts';
import type { FindHeld } from '../blocks/serve-blocks.ts';
import type { Endpoint, Peer } from '../endpoint.ts';
import { unpackStage } from '../packed-stage.ts';
import type { Report, TaskBody, TaskResult } from '../protocol.ts';

/** What the queries on one worker share. */
export interface WorkerResources {
  readonly endpoint: Endpoint;
  readonly threads: ThreadPool;
  readonly findHeld: FindHeld;
  readonly memoryLimit: number;
  readonly memoryInUse: Int32Array;
  readonly tempFolder: string;
  /** The URLs of the modules that the worker may run, by the names that drivers use. */
  readonly modules: ReadonlyMap<string, string>;
}

interface Run {
  readonly outputId: number;
  readonly outcome: Promise<Report['outcome']>;
  stop(): void;
}

const SAMPLES_PER_TASK = 512;

async function resultOf(blocks: readonly OutputBlock[], { stage, sink, logbook }: Task): Promise<TaskResult> {
  const key = rangeKeyOf(stage);
  return {
    blocks: blocks.map((block) => describeBlock(block, stage)),
    fingerprint: await fingerprintOf(blocks, sink ? 0 : stage.root.output.length),
    samples: key === undefined ? [] : sampleKeys(blocks, key, SAMPLES_PER_TASK),
    readings: logbook?.pages[0].slice(),
  };
}

function describeBlock(block: OutputBlock, { root, destination }: Stage): TaskResult['blocks'][number] {
  const { rowCount, partition, bucketEnds, bounds, sketches, receipt, bytes } = block;
  const header = destination.kind === 'cache' ? bytes.subarray(0, headerSizeOf(root.output.length)) : undefined;
  return { rowCount, partition, size: bytesIn([block]), bucketEnds, header, bounds, sketches, receipt };
}

/** A query's attempts on one worker, and the blocks that they have made. */
export class WorkerQuery {
  readonly held = new Map<string, readonly OutputBlock[]>();
  readonly running = new Set<string>();
  /** It has ended, and its blocks are a cache. */
  isCache = false;
  /** For how long its driver has not answered. */
  silence = 0;
  private readonly runs = new Map<string, Run>();
  private readonly storage: QueryStorage;
  private readonly settings: QuerySettings;
  private sharedInbox: Inbox;
  private gatherer: Gatherer;

  constructor(
    readonly driver: Peer,
    { timeZone, batchSize, memoryLimit }: TaskBody,
    private readonly resources: WorkerResources,
  ) {
    this.storage = new QueryStorage(resources.tempFolder);
    const budget = memoryLimit
      ? { memoryLimit: Math.min(memoryLimit, resources.memoryLimit), memoryInUse: sharedCounter() }
      : { memoryLimit: resources.memoryLimit, memoryInUse: resources.memoryInUse };
    this.settings = {
      timeZone,
      batchSize,
      threads: resources.threads.size,
      ...budget,
      spill: this.storage.spill,
      cancelled: sharedCounter(),
    };
    [this.sharedInbox, this.gatherer] = this.newGatherer();
  }

  /** An attempt runs once, however often its job is delivered. */
  run(attempt: string, body: TaskBody): Promise<Report['outcome']> {
    return getOrCreate(this.runs, attempt, () => this.start(attempt, body)).outcome;
  }

  /** Stops attempts, and frees their blocks once they have stopped. */
  async drop(attempts: readonly string[]): Promise<void> {
    const runs = attempts.flatMap((attempt) => this.runs.get(attempt) ?? []);
    for (const run of runs) run.stop();
    await Promise.all(runs.map(({ outcome }) => outcome));
    for (const attempt of attempts) this.held.delete(attempt);
    for (const { outputId } of runs) this.resources.threads.release(outputId);
  }

  /** Frees all but the blocks of the cache. No attempt that is still running here can commit. */
  async becomeCache(interim: readonly string[]): Promise<void> {
    const { sharedInbox } = this;
    this.isCache = true;
    [this.sharedInbox, this.gatherer] = this.newGatherer();
    await this.drop([...interim, ...this.running]);
    sharedInbox.close();
  }

  async release(): Promise<void> {
    await this.drop([...this.runs.keys()]);
    this.sharedInbox.close();
    this.storage.release();
  }

  private readonly urlOf = (module: string): string => {
    const url = this.resources.modules.get(module);
    if (url === undefined) throw moduleNotLoaded({ module });
    return url;
  };

  private newGatherer(): [Inbox, Gatherer] {
    const { endpoint, findHeld } = this.resources;
    const inbox = new Inbox(endpoint, this.settings);
    return [inbox, new Gatherer(endpoint.address, findHeld, inbox)];
  }

  private start(attempt: string, body: TaskBody): Run {
    const [outputId, cancelled] = [newOutputId(), sharedCounter()];
    const inbox = new Inbox(this.resources.endpoint, this.settings);
    const stopping = new AbortController();
    const stopped = new Promise<never>((_, reject) =>
      stopping.signal.addEventListener('abort', () => reject(queryCancelled({}))),
    );
    stopping.signal.addEventListener('abort', () => Atomics.store(cancelled, 0, 1));
    const compute = async (): Promise<TaskResult> => {
      const gathered = await Promise.race([
        this.gatherer.gather(body, unpackStage(body.stage, this.urlOf), inbox),
        stopped,
      ]);
      const task = this.taskOf(body, gathered, outputId, cancelled);
      const blocks = await this.resources.threads.runOnOne(task).catch(this.gatherer.rethrow);
      this.held.set(attempt, blocks);
      return resultOf(blocks, task);
    };
    this.running.add(attempt);
    const outcome = compute()
      .catch((error) => ({ error: asQuernError(error).serialize() }))
      .finally(() => {
        this.running.delete(attempt);
        inbox.close();
      });
    return { outputId, outcome, stop: () => stopping.abort() };
  }

  private taskOf(
    body: TaskBody,
    { inputs, partitions }: Awaited<ReturnType<Gatherer['gather']>>,
    outputId: number,
    cancelled: Int32Array,
  ): Task {
    const { first, end, shufflePartitions, split, isProfiled, sources, sink, time } = body;
    const timeLimit = time && { endsAt: Date.now() + time.left, limit: time.limit };
    const { urlOf } = this;
    const stage = unpackStage(body.stage, urlOf);
    return {
      outputId,
      stage,
      settings: { ...this.settings, cancelled, timeLimit },
      sources: sources.map(({ module, ...source }, i) => ({
        ...source,
        scanner: urlOf(module),
        partitions: partitions[i],
      })),
      transforms: [],
      sink: sink && { ...sink, writer: urlOf(sink.module) },
      logbook: isProfiled ? newLogbook(stage, 1) : undefined,
      inputs,
      shufflePartitions,
      split,
      nextPartition: sharedCounter().fill(first),
      endPartition: end,
      allowedModules: [...this.resources.modules.values()],
      loadsCode: true,
    };
  }
}
