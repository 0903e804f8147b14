import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

export interface Server {
  readonly url: string;
  stop(): Promise<void>;
}

export const findProgram = (name: string, folders: readonly string[] = []): string | undefined =>
  [...(process.env.PATH ?? '').split(delimiter), ...folders].map((folder) => join(folder, name)).find(existsSync);

/** Whether tests that need `what` can run. In CI they must. */
export function isAvailable(found: unknown, what: string, remedy: string): boolean {
  if (found) return true;
  const message = `${what} is missing. To get it: ${remedy}`;
  if (process.env.CI === 'true') throw new Error(message);
  process.stderr.write(`Skipped tests: ${message}\n`);
  return false;
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Database servers refuse to run as root. */
const NOBODY = 65_534;
const USER = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

const START_TIMEOUT = 60_000;

/** A temporary folder, and the one server that runs in it. */
export class ServerHome {
  readonly folder = mkdtempSync(join(tmpdir(), 'quern-server-'));
  private child: ChildProcess | undefined;
  private readonly user: typeof USER;
  private readonly patience: number;

  constructor({ allowsRoot = false, patience = START_TIMEOUT } = {}) {
    this.user = allowsRoot ? undefined : USER;
    this.patience = patience;
    if (this.user) chownSync(this.folder, this.user.uid, this.user.gid);
  }

  prepare(program: string, args: readonly string[]): void {
    execFileSync(program, args, { ...this.user, cwd: this.folder, stdio: 'pipe' });
  }

  /** Waits until `probe` succeeds. */
  async start(program: string, args: readonly string[], probe: () => Promise<unknown>): Promise<void> {
    this.child = spawn(program, args, { ...this.user, cwd: this.folder, stdio: 'ignore' });
    for (const deadline = Date.now() + this.patience; ; await setTimeout(50)) {
      try {
        await probe();
        return;
      } catch (error) {
        if (this.child.exitCode === null && Date.now() < deadline) continue;
        await this.stop('SIGKILL');
        throw error;
      }
    }
  }

  /** Ends the server, and keeps its folder. */
  async kill(signal: NodeJS.Signals): Promise<void> {
    if (this.child?.kill(signal)) await once(this.child, 'exit');
  }

  async stop(signal: NodeJS.Signals): Promise<void> {
    await this.kill(signal);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
