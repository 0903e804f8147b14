import { parse } from 'node:path';
import { defineError } from '../core/errors.ts';
import { TimeZone } from '../core/values/time-zone.ts';
import { Quern } from '../dataframe/index.ts';
import { isBrokenPipe } from './errors.ts';
import { escapeLines, FORMATS, type Style } from './formats.ts';
import type { SqlOptions } from './options.ts';

const cannotWrite = defineError('CANNOT_WRITE_OUTPUT', (p: { reason: string }) => `Cannot write: ${p.reason}.`);

/** Waits until the text is taken, so that a slow reader slows the query and nothing piles up. */
const write = (text: string): Promise<void> =>
  new Promise((resolve, reject) => {
    process.stdout.write(text, (cause) => {
      if (!cause) resolve();
      else reject(isBrokenPipe(cause) ? cause : cannotWrite({ reason: cause.message }, { cause }));
    });
  });

/** Runs statements in one session, and prints their results. */
export class ScriptRunner {
  private readonly quern: Quern;
  private readonly style: Style;

  constructor(private readonly options: SqlOptions) {
    const { threads, memoryLimit, timeZone = 'UTC', allowFormulas = false } = options;
    // Whoever types the SQL here can already read the disk.
    this.quern = new Quern({ threads, memoryLimit, timeZone, files: [parse(process.cwd()).root] });
    this.style = { zone: TimeZone.of(timeZone), allowFormulas, isTerminal: process.stdout.isTTY };
  }

  async run(script: string, signal?: AbortSignal): Promise<void> {
    for await (const result of this.quern.executeScript(script, { signal })) {
      const { schema, batches } = await result.streamValues({ signal });
      if (schema.length === 0) continue;
      const output = this.options.explain
        ? [escapeLines(await result.explain())]
        : FORMATS[this.options.format](schema, batches, this.style);
      for await (const text of output) {
        signal?.throwIfAborted();
        await write(text);
      }
    }
  }
}
