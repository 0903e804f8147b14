import { serialize } from 'node:v8';
import type { Worker } from 'node:worker_threads';
import { rememberingFor } from '../../core/collections.ts';
import { defineError, messageOf, QuernError, type SerializedError } from '../../core/errors.ts';
import type { OutputBlock, Stage } from '../scheduler/stage.ts';
import type { Task } from '../scheduler/task.ts';
import { workerStarter } from './bundled.ts';
import { type Door, isOpen, newDoor, shut } from './door.ts';

/** A stage travels as bytes, which a thread reads only if it does not remember the id. */
export interface PackedStage {
  readonly id: number;
  readonly bytes: Uint8Array;
}

export type Request =
  | {
      readonly kind: 'run';
      readonly id: number;
      readonly task: Omit<Task, 'stage'> & { readonly stage: PackedStage };
      readonly door: Door | undefined;
    }
  | { readonly kind: 'release'; readonly outputId: number };

export type Reply =
  | { readonly kind: 'ready'; readonly reserved: Int32Array }
  | { readonly kind: 'done'; readonly id: number; readonly blocks: OutputBlock[] }
  | { readonly kind: 'failed'; readonly id: number; readonly error: SerializedError };

let lastRequestId = 0;
let lastStageId = 0;
const packed = rememberingFor((stage: Stage): PackedStage => ({ id: ++lastStageId, bytes: serialize(stage) }));

const threadLost = defineError(
  'THREAD_LOST',
  (p: { reason: string }) => `A worker thread stopped during the query: ${p.reason}.`,
);

export const isThreadLost = (error: unknown): boolean => error instanceof QuernError && error.code === 'THREAD_LOST';

/** One worker thread. It keeps the process alive only while it has work. */
class Thread {
  readonly ready: Promise<void>;
  isReady = false;
  loss: Error | undefined;
  private reserved: Int32Array | undefined;
  private readonly running = new Map<number, { resolve(blocks: OutputBlock[]): void; reject(error: Error): void }>();
  /** The outputs of which this thread holds blocks. */
  private readonly outputs = new Set<number>();

  constructor(
    private readonly worker: Worker,
    memoryInUse: Int32Array,
  ) {
    this.ready = new Promise((resolve) => {
      this.worker.on('message', (reply: Reply) => {
        this.isReady = true;
        if (reply.kind !== 'ready') return this.settle(reply);
        this.reserved = reply.reserved;
        resolve();
      });
    });
    this.worker.on('error', (error) => this.lose(threadLost({ reason: messageOf(error) }, { cause: error })));
    this.worker.on('exit', () => {
      Atomics.sub(memoryInUse, 0, this.reserved?.[0] ?? 0);
      this.lose(threadLost({ reason: 'it exited' }));
    });
    this.worker.unref();
  }

  get load(): number {
    return this.running.size;
  }

  run(task: Task, door?: Door): Promise<OutputBlock[]> {
    return new Promise((resolve, reject) => {
      if (this.loss) throw this.loss;
      const id = ++lastRequestId;
      this.worker.postMessage({
        kind: 'run',
        id,
        task: { ...task, stage: packed(task.stage) },
        door,
      } satisfies Request);
      this.running.set(id, { resolve, reject });
      this.outputs.add(task.outputId);
      for (const { shelfId } of task.sources) if (shelfId) this.outputs.add(shelfId);
      this.worker.ref();
    });
  }

  release(outputId: number): void {
    if (this.outputs.delete(outputId)) this.worker.postMessage({ kind: 'release', outputId } satisfies Request);
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
  }

  private settle(reply: Exclude<Reply, { kind: 'ready' }>): void {
    const waiting = this.running.get(reply.id);
    this.running.delete(reply.id);
    if (this.running.size === 0) this.worker.unref();
    if (reply.kind === 'done') waiting?.resolve(reply.blocks);
    else waiting?.reject(QuernError.deserialize(reply.error));
  }

  private lose(error: Error): void {
    this.loss ??= error;
    for (const { reject } of this.running.values()) reject(error);
    this.running.clear();
  }
}

export interface Recruits {
  readonly results: readonly Promise<OutputBlock[]>[];
  /** Threads that have yet to begin give no blocks, and are not waited for. */
  dismissLatecomers(): void;
}

/** Worker threads, started when a stage first wants them, and replaced if they crash. */
export class ThreadPool {
  private threads: Thread[] = [];

  constructor(
    readonly size: number,
    private readonly memoryInUse: Int32Array,
  ) {}

  /** Has `count` threads run `task`, each as soon as it has started. */
  async recruit(task: Task, count: number): Promise<Recruits> {
    await this.start(count);
    const dismissals: (() => void)[] = [];
    const results = this.threads.slice(0, count).map(
      (thread) =>
        new Promise<OutputBlock[]>((resolve, reject) => {
          const door = newDoor();
          dismissals.push(() => shut(door) && resolve([]));
          const run = (): unknown => isOpen(door) && thread.run(task, door).then(resolve, reject);
          if (thread.isReady) run();
          else thread.ready.then(run);
        }),
    );
    return {
      results,
      dismissLatecomers: () => {
        for (const dismiss of dismissals) dismiss();
      },
    };
  }

  /** Has the least busy thread run `task`. */
  async runOnOne(task: Task): Promise<OutputBlock[]> {
    await this.start(this.size);
    return this.threads.reduce((idlest, thread) => (thread.load < idlest.load ? thread : idlest)).run(task);
  }

  /** Starts all the threads, and waits until they can work. */
  async warmUp(): Promise<void> {
    await this.start(this.size);
    await Promise.all(this.threads.map(({ ready }) => ready));
  }

  private async start(count: number): Promise<void> {
    this.threads = this.threads.filter((thread) => !thread.loss);
    const isShort = (): boolean => this.threads.length < Math.min(count, this.size);
    const startWorker = isShort() ? await workerStarter() : undefined;
    while (startWorker && isShort()) this.threads.push(new Thread(startWorker(), this.memoryInUse));
  }

  release(outputId: number): void {
    for (const thread of this.threads) thread.release(outputId);
  }

  async close(): Promise<void> {
    await Promise.all(this.threads.splice(0).map((thread) => thread.stop()));
  }
}
