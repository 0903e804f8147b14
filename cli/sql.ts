import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { invalidArgument, messageOf } from '../core/errors.ts';
import { unreadableFile } from '../sources/files/errors.ts';
import type { SqlOptions } from './options.ts';
import { ScriptRunner } from './script-runner.ts';

export async function readScript(text: string | undefined, file: string | undefined): Promise<string> {
  if (text !== undefined && file !== undefined) throw invalidArgument({ detail: 'Give SQL text or --file, not both' });
  if (text !== undefined) return text;
  if (file === undefined && process.stdin.isTTY) {
    throw invalidArgument({ detail: 'Give SQL as an argument, with --file or through a pipe, or use `quern shell`' });
  }
  return readText(file === undefined ? process.stdin : createReadStream(file)).catch((cause: unknown) => {
    throw unreadableFile({ path: file ?? 'standard input', reason: messageOf(cause) }, { cause });
  });
}

/** Lets a query that is stopped remove its half-written files. A second signal of the kind ends the process at once. */
function abortOnSignals(): AbortSignal {
  const aborter = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.once(name, () => {
      process.exitCode = 128 + constants.signals[name];
      aborter.abort();
    });
  }
  return aborter.signal;
}

/** Readers go back and forth in their input, so a pipe's is first kept in a file. */
async function runOnInput(runner: ScriptRunner, script: string, format: string, signal: AbortSignal): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'quern-input-'));
  try {
    const path = join(folder, 'stdin');
    const input = runner.quern.read.format(format).load(path);
    await pipeline(process.stdin, createWriteStream(path), { signal });
    input.createOrReplaceTempView('stdin');
    await runner.run(script, signal);
  } finally {
    await rm(folder, { recursive: true });
  }
}

export async function runSql(text: string | undefined, options: SqlOptions): Promise<void> {
  const { file, output, stdin: format } = options;
  if (output === '-') throw invalidArgument({ detail: 'To print the rows, use --format in place of -o' });
  if (format !== undefined && (text ?? file) === undefined) {
    throw invalidArgument({ detail: 'With --stdin, give SQL as an argument or with --file' });
  }
  const runner = new ScriptRunner(options);
  const script = await readScript(text, file);
  const signal = abortOnSignals();
  try {
    await (format === undefined ? runner.run(script, signal) : runOnInput(runner, script, format, signal));
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  // A reader that has stalled would otherwise keep the process waiting to write.
  if (signal.aborted) process.exit();
}
