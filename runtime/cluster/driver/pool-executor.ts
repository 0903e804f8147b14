import { setTimeout } from 'node:timers/promises';
import { sumOf } from '../../../core/collections.ts';
import { queryCancelled } from '../../../core/errors.ts';
import type { Capacity, Execution, Executor, QueryScope } from '../../executors/executor.ts';
import type { ThreadExecutor } from '../../executors/thread-executor.ts';
import { MIN_PARALLEL_ROWS } from '../../scheduler/partition-sizes.ts';
import { type FindHeld, serveBlocks } from '../blocks/serve-blocks.ts';
import { Endpoint, type Peer } from '../endpoint.ts';
import type { Emit } from '../events.ts';
import { HEARTBEAT_INTERVAL, HEARTBEAT_TIMEOUT, holdingProcess, repeat } from '../heartbeat.ts';
import type { PoolSettings } from '../options.ts';
import { PROTOCOL, ROUTES, type Route } from '../protocol.ts';
import { newProcessId, Registry } from '../registry.ts';
import { sharedPathTest } from '../shared-paths.ts';
import { Courier } from './courier.ts';
import { Dispatcher } from './dispatcher.ts';
import { Membership } from './membership.ts';
import { PoolQuery } from './pool-query.ts';
import type { Surroundings } from './stage-plan.ts';

const DEFAULT_PATIENCE = 6000;
const DEFAULT_LOCALITY_WAIT = 500;
const TICK_INTERVAL = 20;
const LOOK_INTERVAL = HEARTBEAT_INTERVAL / 2;

/** A driver: it runs stages on the workers of a pool, and on its own threads those that cannot leave it. */
export class PoolExecutor implements Executor {
  readonly dispatcher: Dispatcher;
  private readonly id = newProcessId();
  private readonly registry: Registry;
  private readonly membership: Membership;
  private readonly queries = new Map<string, PoolQuery>();
  private readonly notices = new Set<Promise<unknown>>();
  private readonly closing = new AbortController();
  private readonly patience: number;
  private ticker: NodeJS.Timeout | undefined;
  private isListed = false;

  static async open(settings: PoolSettings, threads: ThreadExecutor, emit: Emit): Promise<PoolExecutor> {
    const endpoint = new Endpoint(settings);
    await endpoint.listen();
    return new PoolExecutor(settings, endpoint, threads, emit);
  }

  private constructor(
    private readonly settings: PoolSettings,
    readonly endpoint: Endpoint,
    readonly threads: ThreadExecutor,
    readonly emit: Emit,
  ) {
    const { url, tls, patience = DEFAULT_PATIENCE, localityWait = DEFAULT_LOCALITY_WAIT, racks = {} } = settings;
    this.patience = patience;
    this.registry = new Registry(url, tls);
    this.membership = new Membership(this.registry, this.id, emit);
    const courier = new Courier(this.registry, { driver: this.id, address: endpoint.address });
    this.dispatcher = new Dispatcher(this.membership, courier, { patience, localityWait, racks }, emit);
    this.serve();
    repeat(async () => this.isBusy && this.membership.refresh(), LOOK_INTERVAL, this.closing.signal);
    repeat(() => this.publish(), HEARTBEAT_INTERVAL, this.closing.signal);
  }

  get capacity(): Capacity {
    const records = this.membership.available.map(({ record }) => record);
    if (records.length === 0) return this.threads.capacity;
    const threads = sumOf(records, (record) => record.threads);
    // A partition may go to any worker, and so must fit the one with the least memory for each thread.
    const memoryLimit = threads * Math.min(...records.map((record) => record.memoryLimit / record.threads));
    return { machines: records.length, threads, memoryLimit };
  }

  get surroundings(): Surroundings {
    const { sharedPaths, taskRows = MIN_PARALLEL_ROWS } = this.settings;
    return { workers: this.membership.available, isShared: sharedPathTest(sharedPaths), taskRows };
  }

  readonly findHeld: FindHeld = (token) => this.queries.get(token)?.held;

  whenReady(signal: AbortSignal | undefined): Promise<void> {
    return holdingProcess(this.waitForWorker(signal));
  }

  begin(scope: QueryScope): Execution {
    const query = new PoolQuery(this, scope);
    this.queries.set(query.token, query);
    this.ticker ??= setInterval(() => this.tick(), TICK_INTERVAL).unref();
    return query;
  }

  forget({ token }: PoolQuery): void {
    this.queries.delete(token);
  }

  /** Tells a worker what it would also find out by asking, so a failure is no matter. */
  notify<Request>(worker: Peer, route: Route<Request, void>, message: Request): Promise<void> {
    const notice = this.endpoint.call(worker, route, message, { silence: HEARTBEAT_TIMEOUT }).catch(() => {});
    this.notices.add(notice);
    return notice.then(() => void this.notices.delete(notice));
  }

  async close(): Promise<void> {
    this.closing.abort();
    for (const query of this.queries.values()) {
      query.stop(queryCancelled({}));
      query.scope.lease?.abort();
    }
    clearInterval(this.ticker);
    await Promise.allSettled([...this.notices, this.isListed && this.registry.remove('drivers', this.id)]);
    this.endpoint.close();
    this.registry.close();
  }

  /** Says whether it is Redis or a worker that is missing, if they do not come. */
  private async waitForWorker(signal: AbortSignal | undefined): Promise<void> {
    const { membership } = this;
    const isReady = (): boolean => !membership.isRedisAway && membership.available.length > 0;
    const deadline = performance.now() + this.patience;
    while (membership.isStale || !isReady()) {
      await membership.refresh();
      if (isReady()) return;
      if (performance.now() > deadline) throw membership.complaint;
      await setTimeout(LOOK_INTERVAL / 2);
      signal?.throwIfAborted();
    }
  }

  private get isBusy(): boolean {
    return this.ticker !== undefined;
  }

  private get running(): PoolQuery[] {
    return [...this.queries.values()].filter(({ isRunning }) => isRunning);
  }

  private tick(): void {
    this.dispatcher.tick();
    if (this.running.length > 0) return;
    clearInterval(this.ticker);
    this.ticker = undefined;
  }

  private async publish(): Promise<void> {
    const queries = this.running.map(({ status }) => status);
    if (queries.length > 0) await this.registry.publish('drivers', { id: this.id, protocol: PROTOCOL, queries });
    else if (this.isListed) await this.registry.remove('drivers', this.id);
    this.isListed = queries.length > 0;
  }

  private serve(): void {
    const { endpoint, dispatcher } = this;
    const queryOf = (token: string): PoolQuery | undefined => this.queries.get(token);
    endpoint.serve(
      ROUTES.task,
      (ticket) => dispatcher.bodyOf(ticket),
      (body) => body,
    );
    endpoint.serve(ROUTES.report, queryOf, (query, report) => dispatcher.report(query, report));
    endpoint.serve(ROUTES.runningAttempts, queryOf, ({ attempts }) => [...attempts].map(({ id }) => id));
    serveBlocks(endpoint, this.findHeld);
  }
}
