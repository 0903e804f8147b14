import { randomBytes, randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { Block } from '../../../core/columns/block.ts';
import { withRevision } from '../../../core/connector/table.ts';
import { queryCancelled } from '../../../core/errors.ts';
import { newOutputId } from '../../exchange/block-store.ts';
import type { Execution, QueryScope } from '../../executors/executor.ts';
import { clearLogbook } from '../../profile/task-meter.ts';
import type { OutputBlock } from '../../scheduler/stage.ts';
import type { PlannedStage } from '../../scheduler/stage-graph.ts';
import { partitionCount, type Task } from '../../scheduler/task.ts';
import { Gatherer } from '../blocks/gather.ts';
import { Inbox } from '../blocks/inbox.ts';
import { cacheLost, unavailableBlocksIn } from '../errors.ts';
import { holdingProcess } from '../heartbeat.ts';
import { ROUTES, type Route } from '../protocol.ts';
import type { DriverRecord } from '../registry.ts';
import type { Attempt, Client } from './attempt.ts';
import { type Output, outputOf, type StageLineage, type TaskSlot, withOutputs } from './lineage.ts';
import type { Member } from './membership.ts';
import type { PoolExecutor } from './pool-executor.ts';
import { PoolStage } from './pool-stage.ts';
import { allRows, type BlockOrigin, describeOutput, StageReads } from './stage-reads.ts';

/** The blocks that caches have left on workers. */
const origins = new WeakMap<NonNullable<Block['remote']>, BlockOrigin>();

/**
 * One query on a pool. Every output stays until the query ends, so that a loss reaches back no further than it must.
 * A query that fills a cache on workers lives on, with its lineage, for as long as the cache does.
 */
export class PoolQuery implements Execution, Client {
  readonly id = randomUUID().slice(0, 8);
  readonly token = randomBytes(24).toString('base64url');
  readonly workers = new Set<Member>();
  readonly attempts = new Set<Attempt>();
  /** The blocks that the driver has made, by attempt. */
  readonly held = new Map<string, readonly Block[]>();
  private readonly startTime = Date.now();
  private readonly aborter = new AbortController();
  private readonly stages = new Map<PlannedStage, PoolStage>();
  private readonly outputs = new Map<string, Output>();
  /** The queries whose caches this one reads. */
  private readonly lenders = new Set<PoolQuery>();
  private readonly inbox: Inbox;
  private readonly gatherer: Gatherer;
  /** What must stop before memory is given back, and how that is then done. */
  private readonly underway = new Set<Promise<unknown>>();
  private readonly cleanUps: (() => void)[] = [];
  private users = 1;
  private isCache = false;

  constructor(
    readonly pool: PoolExecutor,
    readonly scope: QueryScope,
  ) {
    setMaxListeners(0, this.signal);
    this.inbox = this.newInbox();
    this.gatherer = new Gatherer(pool.endpoint.address, pool.findHeld, this.inbox);
    scope.signal?.addEventListener('abort', this.onAbort);
  }

  get signal(): AbortSignal {
    return this.aborter.signal;
  }

  /** A cache is not, unless it is making lost blocks again. */
  get isRunning(): boolean {
    return !this.isCache || this.attempts.size > 0;
  }

  get status(): DriverRecord['queries'][number] {
    const { id, startTime, stages, attempts } = this;
    return {
      id,
      startTime,
      stage: stages.size,
      finishedTasks: [...stages.values()].reduce((count, stage) => count + stage.finishedTasks, 0),
      waitingTasks: this.pool.dispatcher.waitingTasksOf(this),
      runningTasks: [...attempts].map(({ assignment, member, cause }) => ({
        ...assignment.request.name,
        worker: member.id,
        cause,
      })),
    };
  }

  async run(task: Task, planned: PlannedStage): Promise<OutputBlock[]> {
    const stage = new PoolStage(this, this.stages.size + 1, task, planned, this.inputsOf(planned));
    this.stages.set(planned, stage);
    const { tasks } = stage.lineage;
    return this.using(tasks, async () => tasks.flatMap((slot) => outputOf(slot).blocks));
  }

  async fetch(blocks: OutputBlock[], planned: PlannedStage): Promise<OutputBlock[]> {
    const { lineage, isOnDriver } = this.stages.get(planned) as PoolStage;
    const { root, destination } = planned.stage;
    if (isOnDriver || lineage.tasks.some(({ output }) => !output?.holder)) return blocks;
    const isCache = destination.kind === 'cache';
    const { lease } = this.scope;
    return this.using(lineage.tasks, async () => {
      const known = lineage.tasks.flatMap((task) => outputOf(task).blocks);
      if (isCache && lease && !lease.signal.aborted) {
        this.becomeCache(lineage, lease);
        return known;
      }
      const fetched = await this.gatherer.blocksOf(
        describeOutput(this, lineage, allRows),
        root.output,
        this.newInbox(isCache),
      );
      return fetched.map(({ bytes, file }, i) => ({ ...known[i], bytes, file, remote: undefined }));
    });
  }

  localize(task: Task, planned: PlannedStage): Promise<Task> {
    const reads = new StageReads(this, task, planned.scans, this.inputsOf(planned));
    const needs = reads.needs([0, partitionCount(task.stage.root, task)]);
    return this.using(needs, () => this.withInputsHere(task, reads, this.newInbox()));
  }

  release(): void {}

  end(): void {
    this.scope.signal?.removeEventListener('abort', this.onAbort);
    this.letGo();
  }

  drop({ id, member }: Attempt): void {
    this.track(this.tell(member, ROUTES.drop, { attempts: [id] }));
  }

  note(output: Output): Output {
    this.outputs.set(output.attempt, output);
    return output;
  }

  /** Where a cached block is. Its cache stays until this query ends. */
  borrow(remote: NonNullable<Block['remote']>): BlockOrigin {
    const origin = origins.get(remote) as BlockOrigin;
    const { query: lender } = origin;
    if (lender.signal.aborted) throw lender.loseCache();
    if (!this.lenders.has(lender)) lender.users++;
    this.lenders.add(lender);
    return origin;
  }

  async runOnDriver(task: Task, planned: PlannedStage, reads: StageReads): Promise<Output> {
    // The tables of a finished query have been closed.
    if (this.isCache) throw this.loseCache();
    const [inbox, outputId, attempt] = [this.newInbox(), newOutputId(), randomUUID()];
    const { threads } = this.pool;
    try {
      const local = { ...(await this.withInputsHere(task, reads, inbox)), outputId };
      this.signal.throwIfAborted();
      this.cleanUps.push(() => threads.release(outputId));
      task.nextPartition.fill(0);
      if (task.logbook) clearLogbook(task.logbook);
      const blocks = await this.track(threads.run(local, planned)).catch(this.gatherer.rethrow);
      this.held.set(attempt, blocks);
      return this.note({ attempt, holder: undefined, fingerprint: undefined, samples: [], blocks, isLost: false });
    } finally {
      inbox.close();
    }
  }

  /** A cache's statistics, and the queries that have read it, rest on its rows staying the same. */
  onChange(): void {
    if (this.isCache) throw this.loseCache();
  }

  /** A cache that cannot make a lost block again, as when its file has changed, is made anew. */
  explain(error: unknown): unknown {
    return this.isCache && !unavailableBlocksIn(error) ? this.loseCache() : error;
  }

  readonly onUnavailable = (error: unknown): void => {
    const { attempts = [], fault, reason = '' } = unavailableBlocksIn(error) ?? {};
    const queries = [this, ...this.lenders];
    const outputs = attempts.flatMap((attempt) => queries.flatMap((query) => query.outputs.get(attempt) ?? []));
    const holder = outputs[0]?.holder;
    // The driver is not gone just because it was too busy to answer, and its sources may not bear reading twice.
    if (!holder && fault !== 'gone') return;
    if (fault === 'refused') holder?.lose(reason);
    else if (outputs.some(({ isLost }) => !isLost)) holder?.blame(reason);
    for (const output of outputs) output.isLost = true;
  };

  stop(reason: unknown): void {
    if (this.signal.aborted) return;
    this.aborter.abort(reason);
    if (!this.isCache) Atomics.store(this.scope.settings.cancelled, 0, 1);
    this.pool.dispatcher.cancel(this, reason);
  }

  private readonly onAbort = (): void => this.stop(this.scope.signal?.reason);

  /** If it fails, no task is running by then on any worker that can be reached, as a sink's `abort` expects. */
  private async using<T>(tasks: readonly TaskSlot[], use: () => Promise<T>): Promise<T> {
    let onStop = (): void => {};
    const stopped = new Promise<never>((_, reject) => {
      onStop = () => reject(this.signal.reason);
      this.signal.addEventListener('abort', onStop);
    });
    try {
      this.signal.throwIfAborted();
      return await holdingProcess(Promise.race([withOutputs(tasks, use, this.onUnavailable), stopped]));
    } catch (error) {
      this.stop(error);
      await Promise.allSettled(this.underway);
      throw error;
    } finally {
      this.signal.removeEventListener('abort', onStop);
    }
  }

  private inputsOf({ inputs }: PlannedStage): StageLineage[] {
    return inputs.map((input) => (this.stages.get(input) as PoolStage).lineage);
  }

  private async withInputsHere(task: Task, reads: StageReads, inbox: Inbox): Promise<Task> {
    const described = reads.describe([0, partitionCount(task.stage.root, task)]);
    const { inputs, partitions } = await this.gatherer.gather(described, task.stage, inbox);
    return { ...task, inputs, sources: task.sources.map((source, i) => ({ ...source, partitions: partitions[i] })) };
  }

  private newInbox(isKept = false): Inbox {
    const inbox = new Inbox(this.pool.endpoint, this.scope.settings, isKept);
    this.cleanUps.push(() => inbox.close());
    return inbox;
  }

  private track<T>(work: Promise<T>): Promise<T> {
    const forget = (): void => void this.underway.delete(work);
    this.underway.add(work);
    work.then(forget, forget);
    return work;
  }

  private async tell<Request>(
    { record: { address }, isAlive }: Member,
    route: Route<Request, void>,
    message: Request,
  ): Promise<void> {
    if (isAlive) await this.pool.notify({ address, token: this.token }, route, message);
  }

  private becomeCache(result: StageLineage, lease: AbortController): void {
    [this.isCache, this.users] = [true, this.users + 1];
    lease.signal.addEventListener('abort', () => this.letGo());
    for (const task of result.tasks) {
      for (const [index, { remote }] of outputOf(task).blocks.entries())
        if (remote) origins.set(remote, { query: this, task, index });
    }
    const kept = new Set(result.tasks.map(outputOf));
    const interim = [...this.outputs.values()].filter((output) => !kept.has(output));
    for (const output of interim) output.isLost = true;
    for (const worker of this.workers)
      this.tell(worker, ROUTES.keep, { interim: interim.map(({ attempt }) => attempt) });
    this.freeDriverMemory();
  }

  /** The error makes a query start again, and the lease that is ended makes it cache the rows anew. */
  private loseCache(): Error {
    const error = withRevision(cacheLost({}), { lostCache: this.id });
    this.stop(error);
    this.scope.lease?.abort();
    return error;
  }

  private letGo(): void {
    if (--this.users > 0) return;
    this.stop(queryCancelled({}));
    this.pool.forget(this);
    for (const worker of this.workers) this.tell(worker, ROUTES.release, undefined);
    for (const lender of this.lenders) lender.letGo();
    this.freeDriverMemory();
  }

  private freeDriverMemory(): void {
    this.held.clear();
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
  }
}
