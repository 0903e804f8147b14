import { writeFile } from 'node:fs/promises';
import { defineError, messageOf } from '../core/errors.ts';
import { isBrokenPipe } from './errors.ts';

const cannotWrite = defineError('CANNOT_WRITE_OUTPUT', (p: { reason: string }) => `Cannot write: ${p.reason}.`);

/** Waits until the text is taken, so that a slow reader slows the query and nothing piles up. */
export const writeStandardOutput = (text: string, signal?: AbortSignal): Promise<void> =>
  new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const giveUp = (): void => reject(signal?.reason);
    signal?.addEventListener('abort', giveUp);
    process.stdout.write(text, (cause) => {
      signal?.removeEventListener('abort', giveUp);
      if (!cause) resolve();
      else reject(isBrokenPipe(cause) ? cause : cannotWrite({ reason: cause.message }, { cause }));
    });
  });

export const writeOutputFile = (path: string, text: string): Promise<void> =>
  writeFile(path, text).catch((cause: unknown) => {
    throw cannotWrite({ reason: messageOf(cause) }, { cause });
  });
