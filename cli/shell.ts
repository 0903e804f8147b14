import { createInterface, type Interface } from 'node:readline/promises';
import { tokenize } from '../catalyst/parser/lexer.ts';
import { QuernError } from '../core/errors.ts';
import { Completer } from './completion.ts';
import { describeError, isBrokenPipe } from './errors.ts';
import { HISTORY_SIZE, joinInHistory, loadHistory, saveHistory } from './history.ts';
import type { CommandOptions } from './options.ts';
import { ScriptRunner } from './script-runner.ts';

const PROMPT = 'quern> ';
const CONTINUATION_PROMPT = '  ...> ';
const EXIT = /^\s*(exit|quit)\s*;?\s*$/i;
const HELP = /^\s*(\.?help|\\?\?)\s*;?\s*$/i;

const GREETING = 'End a statement with ; and leave with exit or Ctrl-D. Type help for more.';
const HELP_TEXT = `SELECT * FROM 'sales.csv';    A quoted path is a table
SHOW TABLES;                  Also SHOW FUNCTIONS, and DESCRIBE a table or a function
EXPLAIN SELECT …;             The plan; EXPLAIN ANALYZE also runs it
Tab                           Completes tables, columns, functions and paths
Ctrl-C                        Cancels the query, or drops what is typed`;

/** Asks the lexer, so that a semicolon in a string or a comment ends nothing. */
function progressOf(text: string): 'blank' | 'partial' | 'complete' {
  try {
    const tokens = tokenize(text).slice(0, -1);
    if (tokens.every(({ key }) => key === ';')) return 'blank';
    return tokens.at(-1)?.key === ';' ? 'complete' : 'partial';
  } catch (error) {
    const isUnclosed = error instanceof QuernError && /^(['"`]|\/\*)/.test(text.slice(error.origin?.start));
    return !isUnclosed && text.trimEnd().endsWith(';') ? 'complete' : 'partial';
  }
}

class Shell {
  private readonly lines: Interface;
  private readonly completer: Completer;
  private pending = '';
  private running: AbortController | undefined;

  constructor(
    private readonly runner: ScriptRunner,
    private isPrompting: boolean,
    public history: string[],
  ) {
    this.completer = new Completer(runner.quern);
    // Prompts and timings go to standard error, so that the results can be sent to a file.
    this.lines = createInterface({
      input: process.stdin,
      output: process.stderr,
      terminal: isPrompting,
      history,
      historySize: HISTORY_SIZE,
      completer: (before) =>
        this.completer.complete(`${this.pending}\n${before}`, `${this.pending}\n${this.lines.line}`),
    });
    this.lines.on('history', (latest) => {
      this.history = latest;
    });
    this.lines.on('close', () => {
      this.isPrompting = false;
    });
    this.lines.on('SIGINT', () => this.interrupt());
    process.on('SIGINT', () => this.interrupt());
  }

  close(): void {
    this.lines.close();
  }

  async run(): Promise<void> {
    this.prompt();
    for await (const line of this.lines) {
      if (!this.pending && EXIT.test(line)) return;
      if (!this.pending && HELP.test(line)) {
        console.error(HELP_TEXT);
        this.prompt();
        continue;
      }
      this.pending += this.pending ? `\n${line}` : line;
      // Only a semicolon can end a statement, so a long one is not lexed again for each of its lines.
      const progress = this.pending === line || line.includes(';') ? progressOf(this.pending) : 'partial';
      if (progress === 'complete') await this.runPending();
      if (progress === 'blank') this.pending = '';
      this.prompt();
    }
    // A script may leave out its last semicolon, but what was half typed before Ctrl-D is dropped.
    if (!this.lines.terminal && progressOf(this.pending) !== 'blank') await this.runPending();
  }

  /** Cancels the query that is running, or else drops what has been typed. */
  private interrupt(): void {
    if (this.running) {
      this.running.abort();
      return;
    }
    this.pending = '';
    if (!this.isPrompting) return;
    this.lines.write(null, { ctrl: true, name: 'e' });
    this.lines.write(null, { ctrl: true, name: 'u' });
    this.prompt();
  }

  private prompt(): void {
    this.lines.setPrompt(this.pending ? CONTINUATION_PROMPT : PROMPT);
    if (this.isPrompting) this.lines.prompt();
  }

  private async runPending(): Promise<void> {
    const start = performance.now();
    this.running = new AbortController();
    const { signal } = this.running;
    joinInHistory(this.history, this.pending);
    this.completer.remember(this.pending);
    try {
      await this.runner.run(this.pending, signal);
      console.error(`Time: ${(performance.now() - start).toFixed(0)} ms`);
    } catch (error) {
      if (isBrokenPipe(error)) throw error;
      console.error(signal.aborted ? 'Cancelled.' : describeError(error));
      if (!this.lines.terminal) process.exitCode = 1;
    }
    this.running = undefined;
    this.pending = '';
  }
}

export async function runShell(options: CommandOptions): Promise<void> {
  const runner = new ScriptRunner(options);
  const terminal = Boolean(process.stdin.isTTY && process.stderr.isTTY);
  const shell = new Shell(runner, terminal, terminal ? await loadHistory() : []);
  if (terminal) console.error(GREETING);
  try {
    await shell.run();
  } finally {
    shell.close();
    if (terminal) await saveHistory(shell.history);
  }
}
