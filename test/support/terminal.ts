import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { findProgram, isAvailable } from './servers/server.ts';

export const hasTerminal = isAvailable(findProgram('tmux'), 'tmux', 'apt-get install tmux');

const TIMEOUT = 20_000;

/** A program in a terminal of its own, with `folder` as its home and working folder. */
export class Terminal {
  constructor(
    private readonly folder: string,
    command: readonly string[],
  ) {
    this.tmux('new-session', '-d', '-x', '120', '-y', '50', '-c', folder, '-e', `HOME=${folder}`, ...command);
  }

  /** Each is text, or tmux's name of a key. */
  type(...keys: string[]): void {
    // To tmux, a semicolon at the end of an argument ends the command.
    this.tmux('send-keys', ...keys.map((key) => key.replace(/;$/, '\\;')));
  }

  /** Gives the screen once it matches. */
  async shows(pattern: RegExp): Promise<string> {
    for (const deadline = Date.now() + TIMEOUT; ; await setTimeout(20)) {
      const screen = this.tmux('capture-pane', '-p').trimEnd();
      if (pattern.test(screen)) return screen;
      if (Date.now() > deadline) throw new Error(`The screen does not show ${pattern}:\n${screen}`);
    }
  }

  close(): void {
    this.tmux('kill-server');
  }

  private tmux(...args: string[]): string {
    return execFileSync('tmux', ['-S', join(this.folder, 'tmux'), '-f', '/dev/null', '-u', ...args], {
      encoding: 'utf8',
    });
  }
}
