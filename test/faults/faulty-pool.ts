import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readdirSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { SCRIPTED_MODULE } from '../cluster/scripted.ts';
import type { Random } from '../generated/random.ts';
import { LocalPool, type WorkerProcess } from '../support/servers/pool.ts';
import { FaultyProxy } from '../support/servers/proxy.ts';
import { freePort } from '../support/servers/server.ts';

const WORKERS = 3;

/** So little that the blocks of wide rows go to disk. */
const MEMORY_LIMIT = '24MB';

const FULL_DISK_BLOCKS = 100;
const LONGEST_PAUSE = 5000;
const DAMAGE_STRIDE = 50_000;

interface Node {
  readonly worker: WorkerProcess;
  readonly proxy: FaultyProxy;
  readonly hasFullDisk: boolean;
}

export interface Fault {
  /** Before the query starts. */
  prepare?(pool: FaultyPool): Promise<void>;
  /** While it runs. `queryEnd` is aborted when it is over. It gives `false` if there was nothing to break. */
  strike(pool: FaultyPool, victim: Node, random: Random, queryEnd: AbortSignal): Promise<unknown> | unknown;
  /** It needs a query whose blocks spill. */
  readonly needsSpill?: boolean;
}

const pause = (milliseconds: number, signal: AbortSignal): Promise<unknown> =>
  setTimeout(milliseconds, undefined, { signal }).catch(() => {});

/** Overwrites some bytes of each file under `folder`, and gives whether there were any. */
function damageFiles(folder: string): boolean {
  let isDamaged = false;
  try {
    for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
      const stats = statSync(join(folder, name));
      if (!stats.isFile()) continue;
      const descriptor = openSync(join(folder, name), 'r+');
      for (let at = DAMAGE_STRIDE; at + 6 < stats.size; at += DAMAGE_STRIDE)
        isDamaged = writeSync(descriptor, 'damage', at) > 0;
      closeSync(descriptor);
    }
  } catch (error) {
    // Workers remove files all the while.
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
  return isDamaged;
}

export const FAULTS: Readonly<Record<string, Fault>> = {
  SIGKILL: { strike: (_, { worker }) => worker.kill() },
  SIGSTOP: {
    async strike(_, { worker }, random, queryEnd) {
      worker.signal('SIGSTOP');
      await pause(random.below(LONGEST_PAUSE), queryEnd);
      worker.signal('SIGCONT');
    },
  },
  SIGTERM: {
    async strike(_, { worker }) {
      worker.signal('SIGTERM');
      if ((await worker.exited) !== 0) throw new Error(`A worker did not drain: ${worker.log}`);
    },
  },
  'Redis restart with its data': { strike: ({ local }) => local.redis.restart({ keepsData: true }) },
  'Redis restart without its data': { strike: ({ local }) => local.redis.restart({ keepsData: false }) },
  'dropped connections': {
    async strike(pool, _, random, queryEnd) {
      for (let drops = 1 + random.below(3); drops > 0; drops--) {
        for (const proxy of pool.proxies) proxy.dropConnections();
        await pause(random.below(50), queryEnd);
      }
    },
  },
  'block damaged on the wire': {
    async strike({ workerProxies }, _, random, queryEnd) {
      const chunks = 1 + random.below(4);
      for (const proxy of workerProxies) proxy.chunksToDamage = chunks;
      if (!queryEnd.aborted) await once(queryEnd, 'abort');
      const isDamaged = workerProxies.some(({ chunksToDamage }) => chunksToDamage < chunks);
      for (const proxy of workerProxies) proxy.chunksToDamage = 0;
      return isDamaged;
    },
  },
  'block damaged on disk': {
    needsSpill: true,
    async strike({ spillFolder }, _, __, queryEnd) {
      for (; !queryEnd.aborted; await pause(10, queryEnd)) if (damageFiles(spillFolder)) return true;
      return false;
    },
  },
  'full disk': { needsSpill: true, prepare: (pool) => pool.fillOneDisk(), strike: () => true },
};

/** A pool all of whose connections, but those to the driver, pass through proxies. */
export class FaultyPool {
  private nodes: Node[] = [];

  private constructor(
    readonly local: LocalPool,
    private readonly redisProxy: FaultyProxy,
    readonly spillFolder: string,
  ) {}

  static async start(folder: string): Promise<FaultyPool> {
    const local = await LocalPool.start(0);
    const spillFolder = join(folder, 'spill');
    mkdirSync(spillFolder);
    return new FaultyPool(local, await FaultyProxy.start(Number(new URL(local.url).port)), spillFolder);
  }

  get url(): string {
    return `redis://${this.redisProxy.host}`;
  }

  get proxies(): FaultyProxy[] {
    return [this.redisProxy, ...this.workerProxies];
  }

  get workerProxies(): FaultyProxy[] {
    return this.nodes.map(({ proxy }) => proxy);
  }

  /** That of the worker `id`, or else any. */
  victim(id: string | undefined, random: Random): Node {
    const any = random.pick(this.nodes);
    return this.nodes.find(({ worker }) => worker.id === id) ?? any;
  }

  /** Replaces the workers that are dead or have a full disk. */
  async heal(): Promise<void> {
    for (const node of this.nodes) if (node.hasFullDisk || !node.worker.isRunning) await this.remove(node);
    await Promise.all(Array.from({ length: WORKERS - this.nodes.length }, () => this.add(false)));
  }

  async fillOneDisk(): Promise<void> {
    await this.add(true);
  }

  async stop(): Promise<void> {
    for (const proxy of this.proxies) proxy.close();
    await this.local.stop();
  }

  private async add(hasFullDisk: boolean): Promise<void> {
    const port = await freePort();
    const proxy = await FaultyProxy.start(port);
    const args = [
      '--port',
      `${port}`,
      '--advertise',
      proxy.host,
      '--memory-limit',
      MEMORY_LIMIT,
      '--temp-folder',
      this.spillFolder,
    ];
    const fileSizeLimit = hasFullDisk ? FULL_DISK_BLOCKS : undefined;
    const worker = await this.local.addWorker([...args, '--load', SCRIPTED_MODULE], { redis: this.url, fileSizeLimit });
    worker.exited.then(() => proxy.close());
    this.nodes.push({ worker, proxy, hasFullDisk });
  }

  private async remove(node: Node): Promise<void> {
    this.nodes = this.nodes.filter((other) => other !== node);
    node.worker.signal('SIGTERM');
    await node.worker.exited;
  }
}
