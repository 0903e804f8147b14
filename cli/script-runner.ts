import { parse } from 'node:path';
import { invalidArgument } from '../core/errors.ts';
import { TimeZone } from '../core/values/time-zone.ts';
import { profilePage, Quern, type QueryProfile } from '../dataframe/index.ts';
import { escapeLines, FORMATS, type Style } from './formats.ts';
import type { EngineOptions, SqlOptions } from './options.ts';
import { writeOutputFile, writeStandardOutput } from './output.ts';

/** Whoever types the SQL here can already read the disk. */
export const openQuern = ({ threads, memoryLimit, timeZone }: EngineOptions): Quern =>
  new Quern({ threads, memoryLimit, timeZone, files: [parse(process.cwd()).root] });

/** Runs statements in one session, and prints their results. */
export class ScriptRunner {
  private readonly quern: Quern;
  private readonly style: Style;

  constructor(private readonly options: SqlOptions) {
    const { timeZone = 'UTC', allowFormulas = false } = options;
    this.quern = openQuern(options);
    this.style = { zone: TimeZone.of(timeZone), allowFormulas, isTerminal: process.stdout.isTTY };
  }

  async run(script: string, signal?: AbortSignal): Promise<void> {
    const { profile: page } = this.options;
    let profile: QueryProfile | undefined;
    const keep = (latest: QueryProfile): void => {
      profile = latest;
    };
    for await (const result of this.quern.executeScript(script, { signal })) {
      const { schema, batches } = await result.streamValues({
        signal,
        onProfile: page === undefined ? undefined : keep,
      });
      if (schema.length === 0) continue;
      const output = this.options.explain
        ? [escapeLines(await result.explain())]
        : FORMATS[this.options.format](schema, batches, this.style);
      for await (const text of output) {
        signal?.throwIfAborted();
        await writeStandardOutput(text);
      }
    }
    if (page === undefined) return;
    if (!profile) throw invalidArgument({ detail: '--profile needs a query to run' });
    await writeOutputFile(page, await profilePage(profile, { query: script }));
  }
}
