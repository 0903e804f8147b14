import { type OutputBlock, rangeKeyOf } from '../../scheduler/stage.ts';
import type { PlannedStage } from '../../scheduler/stage-graph.ts';
import { partitionCount, type Task } from '../../scheduler/task.ts';
import { moduleName } from '../modules.ts';
import { packStage } from '../packed-stage.ts';
import type { TaskBody, TaskResult } from '../protocol.ts';
import type { Pace } from './attempt.ts';
import type { Span } from './footprint.ts';
import { isAvailable, type Output, StageLineage, type StageWork, type TaskSlot } from './lineage.ts';
import type { PoolQuery } from './pool-query.ts';
import { RangeBuckets } from './range-buckets.ts';
import { cutIntoTasks, modulesOf, portable, reasonToStay } from './stage-plan.ts';
import { StageReads } from './stage-reads.ts';

const NO_BYTES = new Uint8Array();

const remoteBlocks = ({ blocks }: TaskResult): OutputBlock[] =>
  blocks.map(({ size, header = NO_BYTES, ...block }) => ({
    ...block,
    bytes: new Uint8Array(header),
    remote: { size },
  }));

/** One stage of a query on a pool: many tasks on workers, or one on the driver's threads. */
export class PoolStage implements StageWork {
  readonly lineage: StageLineage;
  readonly isOnDriver: boolean;
  private readonly reads: StageReads;
  private readonly ranges: RangeBuckets | undefined;
  private readonly pace: Pace = { durations: [], lastNearStart: 0 };

  constructor(
    private readonly query: PoolQuery,
    private readonly number: number,
    private readonly task: Task,
    private readonly planned: PlannedStage,
    inputs: readonly StageLineage[],
  ) {
    const { scans } = planned;
    const { surroundings } = query.pool;
    this.reads = new StageReads(query, task, scans, inputs);
    const reason = reasonToStay(task, planned, surroundings);
    this.isOnDriver = reason !== undefined;
    const spans: Span[] = this.isOnDriver
      ? [[0, partitionCount(task.stage.root, task)]]
      : cutIntoTasks(task, planned, surroundings, (partitions) => this.reads.whereaboutsOf(partitions));
    this.lineage = new StageLineage(spans, this);
    for (const input of inputs) input.consumers.add(this.lineage);
    const key = rangeKeyOf(task.stage);
    this.ranges = key === undefined || this.isOnDriver ? undefined : new RangeBuckets(query, this.lineage, key);
    const name = { query: query.id, stage: number };
    query.pool.emit(
      reason ? { kind: 'stageOnDriver', ...name, reason } : { kind: 'stageOnWorkers', ...name, tasks: spans.length },
    );
  }

  needs({ partitions }: TaskSlot): readonly TaskSlot[] {
    return this.reads.needs(partitions);
  }

  async make(slot: TaskSlot): Promise<Output> {
    const lost = slot.output?.holder;
    const name = { query: this.query.id, stage: this.number, task: slot.index };
    if (lost) this.query.pool.emit({ kind: 'outputLost', ...name, worker: lost.id });
    if (this.isOnDriver) return this.query.runOnDriver(this.task, this.planned, this.reads);
    const { task, planned, query } = this;
    const { attempt, result } = await query.pool.dispatcher
      .run({
        client: query,
        name,
        cause: slot.output ? 'recomputation' : 'first',
        pace: this.pace,
        modules: modulesOf(task, planned.scans),
        whereabouts: this.reads.whereaboutsOf(slot.partitions),
        hasSideEffects: task.sink !== undefined,
        body: () => this.bodyOf(slot.partitions),
      })
      .catch((error) => Promise.reject(query.explain(error)));
    const { fingerprint, samples, readings } = result;
    if (readings) {
      const retries = attempt.assignment.failures + Number(slot.output !== undefined);
      query.scope.profiler?.record(planned, slot.index, readings, { worker: attempt.member.id, retries });
    }
    this.advance(slot);
    const holder = task.sink ? undefined : attempt.member;
    return query.note({
      attempt: attempt.id,
      holder,
      fingerprint,
      samples,
      blocks: remoteBlocks(result),
      isLost: false,
    });
  }

  finish(): Promise<void> | undefined {
    return this.ranges?.cut();
  }

  onChange(): void {
    this.query.onChange();
  }

  onRollBack(): void {
    this.query.pool.emit({ kind: 'stageRolledBack', query: this.query.id, stage: this.number });
  }

  readonly onUnavailable = (error: unknown): void => this.query.onUnavailable(error);

  get finishedTasks(): number {
    return this.lineage.tasks.filter(isAvailable).length;
  }

  /** Progress is read from the counter that threads take partitions from, which is one ahead of those done. */
  private advance({ partitions: [first, end], output }: TaskSlot): void {
    const { nextPartition } = this.task;
    if (!output) nextPartition[0] = Math.max(nextPartition[0], 1) + end - first;
  }

  private bodyOf(partitions: Span): TaskBody {
    const { settings, shufflePartitions, split, logbook, sources, sink } = this.task;
    const { timeLimit } = settings;
    const [first, end] = partitions;
    return {
      ...this.reads.describe(partitions),
      token: this.query.token,
      stage: packStage(portable(this.task).stage),
      first,
      end,
      shufflePartitions,
      split,
      timeZone: settings.timeZone,
      batchSize: settings.batchSize,
      memoryLimit: this.query.scope.ownMemoryLimit,
      time: timeLimit && { left: timeLimit.endsAt - Date.now(), limit: timeLimit.limit },
      isProfiled: logbook !== undefined,
      sources: this.planned.scans.map(({ table }, i) => ({
        name: sources[i].name,
        bucketEnds: sources[i].bucketEnds,
        module: moduleName(String(table.module)),
      })),
      sink: sink && { ...sink, module: moduleName(sink.writer as string) },
    };
  }
}
