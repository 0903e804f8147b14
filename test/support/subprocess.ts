import { type ChildProcess, fork } from 'node:child_process';
import { messageOf } from '../../core/errors.ts';

type Service<Methods> = { [Name in keyof Methods]: (request: never) => Promise<unknown> };
type Reply = { readonly value: unknown } | { readonly failure: string };

/** The process died or was killed for taking too long, and all of its state went with it. */
export class ProcessLost extends Error {}

const STDERR_KEPT = 2000;

/** A module that `serve`s methods from a process of its own, one call at a time. */
export class Subprocess<Methods extends Service<Methods>> {
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;
  private settle: ((reply: Reply | ProcessLost) => void) | undefined;
  private loss: ProcessLost | undefined;

  constructor(module: URL) {
    this.child = fork(module, { serialization: 'advanced', stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
    let stderr = '';
    this.child.stderr?.on('data', (text) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
    this.child.on('message', (reply: Reply) => this.settle?.(reply));
    this.child.on('error', (error) => this.lose(`crashed: ${error.message}`));
    this.ended = new Promise((resolve) => {
      this.child.on('close', (code, signal) => {
        this.lose(`crashed (${signal ?? `exit code ${code}`})\n${stderr}`.trim());
        resolve();
      });
    });
  }

  async call<Name extends keyof Methods>(
    method: Name,
    request: Parameters<Methods[Name]>[0],
    timeoutSeconds: number,
  ): Promise<Awaited<ReturnType<Methods[Name]>>> {
    if (this.loss) throw this.loss;
    const timer = setTimeout(() => this.lose(`timed out after ${timeoutSeconds} s`), timeoutSeconds * 1000);
    const reply = await new Promise<Reply | ProcessLost>((resolve) => {
      this.settle = resolve;
      this.child.send({ method, request });
    });
    clearTimeout(timer);
    if (reply instanceof ProcessLost) throw reply;
    if ('failure' in reply) throw new Error(reply.failure);
    return reply.value as Awaited<ReturnType<Methods[Name]>>;
  }

  stop(): Promise<void> {
    this.lose('stopped');
    return this.ended;
  }

  private lose(reason: string): void {
    this.loss ??= new ProcessLost(reason);
    this.child.kill('SIGKILL');
    this.settle?.(this.loss);
  }
}

/** Answers the calls of the `Subprocess` that started this process. */
export function serve<Methods extends Service<Methods>>(methods: Methods): void {
  process.on('disconnect', () => process.exit());
  process.on('message', ({ method, request }: { method: keyof Methods; request: never }) => {
    methods[method](request).then(
      (value) => process.send?.({ value }),
      (error) => process.send?.({ failure: messageOf(error) }),
    );
  });
}
