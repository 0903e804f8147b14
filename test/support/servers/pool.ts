import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type RedisServer, startRedis } from './redis.ts';

const require = createRequire(import.meta.url);

export const QUERN_COMMAND = join(
  dirname(require.resolve('quern/package.json')),
  require('quern/package.json').bin.quern,
);

/** A `quern worker` in a process of its own. */
export class WorkerProcess {
  id = '';
  address = '';
  log = '';
  readonly exited: Promise<unknown>;
  private readonly child: ChildProcess;

  constructor(redis: string, args: readonly string[], fileSizeLimit?: number) {
    const command = [process.execPath, QUERN_COMMAND, 'worker', '--redis', redis, '--threads', '1', ...args];
    const [program, ...rest] =
      fileSizeLimit === undefined ? command : ['sh', '-c', `ulimit -f ${fileSizeLimit}; exec "$@"`, 'sh', ...command];
    this.child = spawn(program, rest, { stdio: ['ignore', 'ignore', 'pipe'] });
    this.exited = once(this.child, 'close').then(([code]) => code);
    this.child.stderr?.on('data', (text) => {
      this.log += text;
    });
  }

  get pid(): number {
    return this.child.pid as number;
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  whenReady(): Promise<this> {
    return new Promise((resolve, reject) => {
      this.exited.then(() => reject(new Error(`A worker did not start: ${this.log}`)));
      this.child.stderr?.on('data', () => {
        [, this.id = '', this.address = ''] = /Worker (\S+) is ready at (\S+),/.exec(this.log) ?? [];
        if (this.id) resolve(this);
      });
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.exited;
  }
}

/** A Redis and one-thread workers on this machine. */
export class LocalPool {
  private readonly started: WorkerProcess[] = [];

  constructor(readonly redis: RedisServer) {}

  static async start(workers: number, args: readonly string[] = [], password?: string): Promise<LocalPool> {
    const pool = new LocalPool(await startRedis(password));
    try {
      await Promise.all(Array.from({ length: workers }, () => pool.addWorker(args)));
      return pool;
    } catch (error) {
      await pool.stop();
      throw error;
    }
  }

  get url(): string {
    return this.redis.url;
  }

  get workers(): WorkerProcess[] {
    return this.started.filter(({ isRunning, id }) => isRunning && id !== '');
  }

  worker(id: string): WorkerProcess {
    return this.started.find((worker) => worker.id === id) as WorkerProcess;
  }

  /** Past `fileSizeLimit` blocks, its writes fail as they do on a full disk. */
  addWorker(
    args: readonly string[] = [],
    { redis = this.url, fileSizeLimit }: { redis?: string; fileSizeLimit?: number } = {},
  ): Promise<WorkerProcess> {
    const worker = new WorkerProcess(redis, args, fileSizeLimit);
    this.started.push(worker);
    return worker.whenReady();
  }

  async stop(): Promise<void> {
    await Promise.all(this.started.map((worker) => worker.kill()));
    await this.redis.stop();
  }
}

/** What `--cluster [url]` asks for: none, that pool, or one of `workers` that is started for `use`. */
export async function withCluster<T>(
  option: string | true | undefined,
  workers: number,
  use: (url: string | undefined) => Promise<T>,
): Promise<T> {
  if (option !== true) return use(option);
  const pool = await LocalPool.start(workers);
  return use(pool.url).finally(() => pool.stop());
}
