import type { Worker } from 'node:worker_threads';
import { defineError, messageOf, QuernError, type SerializedError } from '../../core/errors.ts';
import type { OutputBlock } from '../scheduler/stage.ts';
import type { Task } from '../scheduler/task.ts';
import { workerStarter } from './bundled.ts';

export type Request =
  { readonly kind: 'run'; readonly task: Task } | { readonly kind: 'release'; readonly outputId: number };

export type Reply =
  | { readonly kind: 'ready' }
  | { readonly kind: 'done'; readonly outputId: number; readonly blocks: OutputBlock[] }
  | { readonly kind: 'failed'; readonly outputId: number; readonly error: SerializedError };

const threadLost = defineError(
  'THREAD_LOST',
  (p: { reason: string }) => `A worker thread stopped during the query: ${p.reason}.`,
);

/** One worker thread. It keeps the process alive only while it has work. */
class Thread {
  readonly ready: Promise<void>;
  isReady = false;
  isLost = false;
  private readonly running = new Map<number, { resolve(blocks: OutputBlock[]): void; reject(error: Error): void }>();
  /** The outputs of which this thread holds blocks. */
  private readonly outputs = new Set<number>();

  constructor(private readonly worker: Worker) {
    this.ready = new Promise((resolve) => {
      this.worker.on('message', (reply: Reply) => {
        this.isReady = true;
        if (reply.kind === 'ready') resolve();
        else this.settle(reply);
      });
    });
    this.worker.on('error', (error) => this.lose(threadLost({ reason: messageOf(error) }, { cause: error })));
    this.worker.on('exit', () => this.lose(threadLost({ reason: 'it exited' })));
    this.worker.unref();
  }

  run(task: Task): Promise<OutputBlock[]> {
    return new Promise((resolve, reject) => {
      this.worker.postMessage({ kind: 'run', task } satisfies Request);
      this.running.set(task.outputId, { resolve, reject });
      this.outputs.add(task.outputId);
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
    const waiting = this.running.get(reply.outputId);
    this.running.delete(reply.outputId);
    if (this.running.size === 0) this.worker.unref();
    if (reply.kind === 'done') waiting?.resolve(reply.blocks);
    else waiting?.reject(QuernError.deserialize(reply.error));
  }

  private lose(error: Error): void {
    this.isLost = true;
    for (const { reject } of this.running.values()) reject(error);
    this.running.clear();
  }
}

export interface Recruits {
  readonly results: readonly Promise<OutputBlock[]>[];
  /** Threads that are still starting give no blocks, and are not waited for. */
  dismissLatecomers(): void;
}

/** Worker threads, started when a stage first wants them. */
export class ThreadPool {
  private threads: Thread[] = [];

  constructor(private readonly size: number) {}

  /** Has `count` threads run `task`, each as soon as it has started. */
  async recruit(task: Task, count: number): Promise<Recruits> {
    this.threads = this.threads.filter((thread) => !thread.isLost);
    const isShort = (): boolean => this.threads.length < Math.min(count, this.size);
    const startWorker = isShort() ? await workerStarter() : undefined;
    while (startWorker && isShort()) this.threads.push(new Thread(startWorker()));
    let dismissLatecomers = (): void => {};
    const dismissed = new Promise<void>((resolve) => {
      dismissLatecomers = resolve;
    });
    const results = this.threads.slice(0, count).map(async (thread) => {
      if (!thread.isReady) await Promise.race([thread.ready, dismissed]);
      return thread.isReady ? thread.run(task) : [];
    });
    return { results, dismissLatecomers };
  }

  release(outputId: number): void {
    for (const thread of this.threads) thread.release(outputId);
  }

  async close(): Promise<void> {
    await Promise.all(this.threads.splice(0).map((thread) => thread.stop()));
  }
}
