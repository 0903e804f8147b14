/** What the pool keeps in Redis: a record of each process, which expires unless it is renewed, and each worker's queue. */
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { rootCertificates } from 'node:tls';
import { Queue } from 'bullmq';
import { Redis, type RedisOptions } from 'ioredis';
import { z } from 'zod';
import { messageOf } from '../../core/errors.ts';
import { redisUnavailable } from './errors.ts';
import { HEARTBEAT_TIMEOUT } from './heartbeat.ts';
import type { TlsOptions } from './options.ts';
import type { JobData } from './protocol.ts';

export const KEY_PREFIX = 'quern';
const REDIS_TIMEOUT = 3000;

/** Every version's records start like this, so that one of another version can be named. */
const anyRecord = z.object({ id: z.string().regex(/^[\w.-]+$/), protocol: z.string() });

export const workerRecord = anyRecord.extend({
  /** Goes up with each heartbeat. */
  beat: z.int(),
  address: z.url({ protocol: /^https?$/ }),
  host: z.string(),
  rack: z.string().optional(),
  threads: z.int().positive(),
  memoryLimit: z.number().positive(),
  memoryInUse: z.number(),
  modules: z.array(z.string()),
  isDraining: z.boolean(),
  /** The attempts that it has taken from its queue, and the number of queries that it holds blocks for. */
  attempts: z.array(z.string()),
  queries: z.int(),
  /** Why it last failed to take or report a task. */
  problem: z.string().optional(),
});

export const driverRecord = anyRecord.extend({
  queries: z.array(
    z.object({
      id: z.string(),
      startTime: z.number(),
      stage: z.int(),
      finishedTasks: z.int(),
      waitingTasks: z.int(),
      runningTasks: z.array(z.object({ stage: z.int(), task: z.int(), worker: z.string(), cause: z.string() })),
    }),
  ),
});

export type AnyRecord = z.infer<typeof anyRecord>;
export type WorkerRecord = z.infer<typeof workerRecord>;
export type DriverRecord = z.infer<typeof driverRecord>;

type Role = 'workers' | 'drivers';

const indexKey = (role: Role): string => `${KEY_PREFIX}:${role}`;
const recordKey = (role: Role, id: string): string => `${KEY_PREFIX}:${role}:${id}`;

export const newProcessId = (host = hostname()): string =>
  `${host.replace(/[^\w.-]/g, '_')}-${process.pid}-${randomBytes(2).toString('hex')}`;

export const queueNameOf = (worker: string): string => `tasks-${worker}`;

export const redisOptions = (url: string, tls: TlsOptions | undefined): RedisOptions =>
  url.startsWith('rediss:') && tls ? { tls: { ...tls, ca: tls.ca && [...rootCertificates, tls.ca] } } : {};

function parseRecord(text: string): AnyRecord[] {
  try {
    return [anyRecord.loose().parse(JSON.parse(text))];
  } catch {
    return [];
  }
}

/** A connection whose commands fail at once while Redis is away. It never keeps the process alive. */
export class Registry {
  /** Without its password. */
  readonly url: string;
  private readonly redis: Redis;
  private readonly queues = new Map<string, Queue<JobData>>();
  private connecting: Promise<void> | undefined;
  private lastError: unknown;

  constructor(url: string, tls: TlsOptions | undefined) {
    const { protocol, host, pathname } = new URL(url);
    this.url = `${protocol}//${host}${pathname}`;
    this.redis = new Redis(url, {
      ...redisOptions(url, tls),
      lazyConnect: true,
      enableOfflineQueue: false,
      retryStrategy: () => null,
      connectTimeout: REDIS_TIMEOUT,
      commandTimeout: REDIS_TIMEOUT,
    });
    this.redis.setMaxListeners(0);
    this.redis.on('error', (error) => {
      this.lastError = error;
    });
    this.redis.on('ready', () => this.redis.stream.unref());
  }

  publish(role: Role, record: WorkerRecord | DriverRecord): Promise<unknown> {
    const [key, text] = [recordKey(role, record.id), JSON.stringify(record)];
    return this.use((redis) =>
      Promise.all([redis.set(key, text, 'PX', HEARTBEAT_TIMEOUT), redis.sadd(indexKey(role), record.id)]),
    );
  }

  /** The records that have not expired, and the ids of those that have. */
  list(role: Role): Promise<{ records: AnyRecord[]; expired: string[] }> {
    return this.use(async (redis) => {
      const ids = await redis.smembers(indexKey(role));
      const texts = ids.length > 0 ? await redis.mget(ids.map((id) => recordKey(role, id))) : [];
      return {
        records: texts.flatMap((text) => (text ? parseRecord(text) : [])),
        expired: ids.filter((_, i) => !texts[i]),
      };
    });
  }

  /** Removes all the keys of a process. */
  async remove(role: Role, id: string): Promise<void> {
    if (role === 'workers') await this.withQueue(id, (queue) => queue.obliterate({ force: true }));
    await this.queues.get(id)?.close();
    this.queues.delete(id);
    await this.use((redis) => Promise.all([redis.del(recordKey(role, id)), redis.srem(indexKey(role), id)]));
  }

  /** Removes the keys of the processes that have died. */
  async sweep(): Promise<void> {
    for (const role of ['workers', 'drivers'] as const) {
      for (const id of (await this.list(role)).expired) await this.remove(role, id);
    }
  }

  withQueue<T>(worker: string, action: (queue: Queue<JobData>) => Promise<T>): Promise<T> {
    return this.use((connection) => {
      const queue =
        this.queues.get(worker) ??
        new Queue<JobData>(queueNameOf(worker), {
          connection,
          prefix: KEY_PREFIX,
          skipVersionCheck: true,
          skipMetasUpdate: true,
        }).on('error', () => {});
      this.queues.set(worker, queue);
      return action(queue);
    });
  }

  close(): void {
    if (this.redis.status !== 'end') this.redis.disconnect();
  }

  private async use<T>(action: (redis: Redis) => Promise<T>): Promise<T> {
    try {
      if (this.redis.status === 'wait' || this.redis.status === 'end') this.connecting = this.connect();
      await this.connecting;
      return await action(this.redis);
    } catch (cause) {
      throw redisUnavailable({ url: this.url, reason: messageOf(cause).replace(/\.$/, '') });
    }
  }

  /** ioredis rejects with "Connection is closed", and tells why only in an event. */
  private async connect(): Promise<void> {
    this.lastError = undefined;
    await this.redis.connect().catch((error) => {
      throw this.lastError ?? error;
    });
  }
}
