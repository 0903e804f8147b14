import { parse } from 'node:path';
import { parseScript } from '../catalyst/parser/parse.ts';
import { invalidArgument } from '../core/errors.ts';
import { TimeZone } from '../core/values/time-zone.ts';
import {
  type ActionOptions,
  type DataFrame,
  type Progress,
  profilePage,
  Quern,
  type QueryProfile,
} from '../dataframe/index.ts';
import { escapeLines, FORMATS, type Style } from './formats.ts';
import type { EngineOptions, SqlOptions } from './options.ts';
import { writeOutputFile, writeStandardOutput } from './output.ts';
import { ProgressBar } from './progress-bar.ts';

/** Whoever types the SQL here can already read the disk. */
export const openQuern = ({ threads, memoryLimit, timeZone, warehouse }: EngineOptions): Quern =>
  new Quern({
    threads,
    warehouse,
    memoryLimit,
    timeZone,
    files: [parse(process.cwd()).root, 's3://', 's3a://', 'http://', 'https://'],
  });

/** Runs the other statements of a script, and gives its last without running it. */
export async function lastQueryOf(script: string, options: EngineOptions): Promise<DataFrame> {
  let last: DataFrame | undefined;
  for await (const result of openQuern(options).executeScript(script)) last = result;
  if (last && (await last.schema()).length > 0) return last;
  throw invalidArgument({ detail: 'The last statement must be a query' });
}

/** Runs statements in one session, and prints their results. */
export class ScriptRunner {
  readonly quern: Quern;
  private readonly style: Style;
  private bar = new ProgressBar();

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
    const onProgress = process.stderr.isTTY ? (progress: Progress) => this.bar.draw(progress) : undefined;
    const action = { signal, onProgress, onProfile: page === undefined ? undefined : keep };
    const { output } = this.options;
    const last = output === undefined ? -1 : parseScript(script).length;
    let position = 0;
    this.restartBar();
    try {
      for await (const result of this.quern.executeScript(script, { signal, onProgress })) {
        if (++position === last) await this.save(result, output as string, action);
        else await this.print(result, action);
        this.restartBar();
      }
    } finally {
      this.bar.remove();
    }
    if (page === undefined) return;
    if (!profile) throw invalidArgument({ detail: '--profile needs a query to run' });
    await writeOutputFile(page, await profilePage(profile, { query: script }));
  }

  private restartBar(): void {
    this.bar.remove();
    this.bar = new ProgressBar();
  }

  private async print(result: DataFrame, action: ActionOptions): Promise<void> {
    if (this.options.explain) {
      if ((await result.schema()).length > 0) await writeStandardOutput(escapeLines(await result.explain()));
      return;
    }
    // A statement's empty result would have a profile too, which would replace the last query's.
    if (action.onProfile && (await result.schema()).length === 0) return;
    const { schema, batches } = await result.streamValues(action);
    try {
      if (schema.length === 0) return;
      for await (const text of FORMATS[this.options.format](schema, batches, this.style)) {
        // Rows that go to a pipe may reach the same terminal.
        this.bar.remove();
        await writeStandardOutput(text, action.signal);
      }
    } finally {
      await batches.return(undefined);
    }
  }

  private async save(result: DataFrame, path: string, action: ActionOptions): Promise<void> {
    const { mode = 'error', allowFormulas } = this.options;
    if ((await result.schema()).length === 0)
      throw invalidArgument({ detail: '-o needs a query as the last statement' });
    await result.write
      .mode(mode)
      .options(allowFormulas ? { allowFormulas } : {})
      .save(path, action);
  }
}
