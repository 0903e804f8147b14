import { hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { type Job, UnrecoverableError, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { getOrCreate } from '../../../core/collections.ts';
import { messageOf } from '../../../core/errors.ts';
import { bucketEndsOf } from '../../exchange/range-partitioner.ts';
import { BUNDLED_MODULES } from '../../executors/bundled.ts';
import { ThreadPool } from '../../executors/thread-pool.ts';
import { sharedCounter } from '../../scheduler/task.ts';
import { serveBlocks } from '../blocks/serve-blocks.ts';
import { Endpoint, errorCodeOf, UnknownToken } from '../endpoint.ts';
import { protocolMismatch } from '../errors.ts';
import { HEARTBEAT_INTERVAL, HEARTBEAT_TIMEOUT, repeat } from '../heartbeat.ts';
import { moduleName } from '../modules.ts';
import type { NetworkOptions } from '../options.ts';
import { type JobData, jobSchema, PROTOCOL, parseMessage, ROUTES } from '../protocol.ts';
import { KEY_PREFIX, newProcessId, queueNameOf, Registry, redisOptions, type WorkerRecord } from '../registry.ts';
import { WorkerQuery, type WorkerResources } from './worker-query.ts';

export interface WorkerSettings extends NetworkOptions {
  readonly url: string;
  readonly threads: number;
  readonly memoryLimit: number;
  readonly tempFolder: string;
  /** The URLs of the modules, beside the built-in ones, that tasks may use. */
  readonly modules: readonly string[];
  /** What sources call this machine. */
  readonly name?: string | undefined;
  readonly rack?: string | undefined;
  log(line: string): void;
}

const RECONNECT_DELAY = 200;
const DRIVER_CHECK_INTERVAL = 1000;

/** A driver that accepts connections but gives no answer for this long is taken for dead. */
const DRIVER_TIMEOUT = 30_000;

const SWEEP_INTERVAL = 2000;
const DRAIN_CHECK_INTERVAL = 50;

/** Takes tasks from its queue and runs them on its threads. This thread only holds the leases and moves blocks. */
export class PoolWorker {
  readonly id: string;
  private readonly host: string;
  private readonly endpoint: Endpoint;
  private readonly registry: Registry;
  private readonly resources: WorkerResources;
  private readonly queries = new Map<string, WorkerQuery>();
  private readonly taken = new Set<string>();
  private readonly closing = new AbortController();
  private stopTaking: (() => Promise<void>) | undefined;
  private beat = 0;
  private isDraining = false;
  private problem: string | undefined;

  constructor(private readonly settings: WorkerSettings) {
    const { url, tls, threads, memoryLimit, tempFolder, modules, name = hostname() } = settings;
    const memoryInUse = sharedCounter();
    [this.host, this.id] = [name, newProcessId(name)];
    this.endpoint = new Endpoint(settings);
    this.registry = new Registry(url, tls);
    this.resources = {
      endpoint: this.endpoint,
      threads: new ThreadPool(threads, memoryInUse),
      findHeld: (token) => this.queries.get(token)?.held,
      memoryLimit,
      memoryInUse,
      tempFolder,
      modules: new Map([...BUNDLED_MODULES.keys(), ...modules].map((module) => [moduleName(module), module])),
    };
  }

  get address(): string {
    return this.endpoint.address;
  }

  /** It fails if Redis cannot be used now. Later it waits for a Redis that is away. */
  async start(): Promise<void> {
    await this.registry.list('workers');
    this.serve();
    await this.endpoint.listen();
    await this.resources.threads.warmUp();
    await this.takeJobs();
    await this.publish();
    const { signal } = this.closing;
    repeat(() => this.publish(), HEARTBEAT_INTERVAL, signal);
    repeat(
      async () => [...this.queries.values()].map((query) => this.checkDriver(query)),
      DRIVER_CHECK_INTERVAL,
      signal,
    );
    repeat(() => this.tidyRedis(), SWEEP_INTERVAL, signal);
  }

  /** Gets no new tasks, and leaves once running queries need its blocks no more, or after `grace` milliseconds. */
  async drain(grace: number): Promise<void> {
    const start = performance.now();
    this.isDraining = true;
    await this.publish().catch(() => {});
    // Drivers take a moment to hear of it.
    await setTimeout(Math.min(HEARTBEAT_INTERVAL, grace));
    const isNeeded = (): boolean => this.taken.size > 0 || [...this.queries.values()].some(({ isCache }) => !isCache);
    while (isNeeded() && performance.now() - start < grace) await setTimeout(DRAIN_CHECK_INTERVAL);
    await this.close();
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.endpoint.close();
    await this.stopTaking?.();
    await this.resources.threads.close();
    await this.registry.remove('workers', this.id).catch(() => {});
    this.registry.close();
  }

  private async takeJobs(): Promise<void> {
    const { url, tls, threads } = this.settings;
    const options = { ...redisOptions(url, tls), maxRetriesPerRequest: null, retryStrategy: () => RECONNECT_DELAY };
    const connection = new Redis(url, options).on('error', () => {});
    const jobs = new Worker<JobData>(queueNameOf(this.id), (job) => this.process(job), {
      connection,
      prefix: KEY_PREFIX,
      concurrency: threads,
      lockDuration: HEARTBEAT_TIMEOUT,
      stalledInterval: HEARTBEAT_INTERVAL,
      drainDelay: 1,
      runRetryDelay: RECONNECT_DELAY,
      skipVersionCheck: true,
    });
    // What goes wrong here is a lost connection or a lost lock, and drivers notice either.
    jobs.on('error', () => {});
    this.stopTaking = async () => {
      await Promise.race([jobs.close(true), setTimeout(HEARTBEAT_INTERVAL)]);
      connection.disconnect();
    };
    await jobs.waitUntilReady();
  }

  private async process(job: Job): Promise<void> {
    try {
      const { protocol, driver, address, attempt } = parseMessage('job', jobSchema, job.data);
      if (protocol !== PROTOCOL) {
        const mismatch = protocolMismatch({
          worker: this.id,
          workerProtocol: PROTOCOL,
          driver,
          driverProtocol: protocol,
        });
        throw new UnrecoverableError(mismatch.message);
      }
      this.taken.add(attempt);
      await this.runAttempt(address, attempt).finally(() => this.taken.delete(attempt));
      this.problem = undefined;
    } catch (error) {
      // The driver has given the attempt up.
      if (error instanceof UnknownToken) return;
      this.problem = `it could not work for the driver at ${job.data?.address}: ${messageOf(error)}`;
      this.settings.log(`A job failed, as ${this.problem}`);
      throw error;
    }
  }

  private async runAttempt(address: string, attempt: string): Promise<void> {
    const body = await this.endpoint.call({ address, token: attempt }, ROUTES.task, undefined);
    const driver = { address, token: body.token };
    const query = getOrCreate(this.queries, body.token, () => new WorkerQuery(driver, body, this.resources));
    await this.endpoint.call(driver, ROUTES.report, { attempt, outcome: await query.run(attempt, body) });
  }

  /** Finds out what a driver's messages would have told, in case they were lost or it is dead. */
  private async checkDriver(query: WorkerQuery): Promise<void> {
    const running = [...query.running];
    try {
      const wanted = await this.endpoint.call(query.driver, ROUTES.runningAttempts, undefined, {
        silence: DRIVER_CHECK_INTERVAL,
      });
      query.silence = 0;
      await query.drop(running.filter((attempt) => query.running.has(attempt) && !wanted.includes(attempt)));
    } catch (error) {
      query.silence += DRIVER_CHECK_INTERVAL;
      const isOver = error instanceof UnknownToken || errorCodeOf(error) === 'ECONNREFUSED';
      if (isOver || query.silence > DRIVER_TIMEOUT) await this.release(query);
    }
  }

  private async release(query: WorkerQuery): Promise<void> {
    if (this.queries.get(query.driver.token) !== query) return;
    this.queries.delete(query.driver.token);
    await query.release();
  }

  private async tidyRedis(): Promise<void> {
    // Whoever took this worker for dead, and was cut off while removing its queue, has left that paused.
    await this.registry.withQueue(this.id, async (queue) => (await queue.isPaused()) && queue.resume());
    await this.registry.sweep();
  }

  private serve(): void {
    const { endpoint } = this;
    const queryOf = (token: string): WorkerQuery | undefined => this.queries.get(token);
    serveBlocks(endpoint, this.resources.findHeld);
    endpoint.serve(ROUTES.release, queryOf, (query) => this.release(query));
    endpoint.serve(ROUTES.drop, queryOf, (query, { attempts }) => query.drop(attempts));
    endpoint.serve(ROUTES.keep, queryOf, (query, { interim }) => query.becomeCache(interim));
    endpoint.serve(ROUTES.buckets, queryOf, ({ held }, { attempt, key, splitters }) =>
      (held.get(attempt) ?? []).map((block) => bucketEndsOf(block, key, splitters)),
    );
  }

  private publish(): Promise<unknown> {
    const { threads, memoryLimit, rack } = this.settings;
    const { id, host, address, isDraining, problem } = this;
    const record: WorkerRecord = {
      id,
      protocol: PROTOCOL,
      beat: ++this.beat,
      address,
      host,
      rack,
      threads,
      memoryLimit,
      memoryInUse: 1024 * Atomics.load(this.resources.memoryInUse, 0),
      modules: [...this.resources.modules.keys()],
      isDraining,
      attempts: [...this.taken],
      queries: this.queries.size,
      problem,
    };
    return this.registry.publish('workers', record);
  }
}
