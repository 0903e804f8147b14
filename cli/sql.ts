import { createReadStream } from 'node:fs';
import { text as readText } from 'node:stream/consumers';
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

export async function runSql(text: string | undefined, options: SqlOptions): Promise<void> {
  await new ScriptRunner(options).run(await readScript(text, options.file));
}
