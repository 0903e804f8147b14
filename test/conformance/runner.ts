import { ProcessLost, Subprocess } from '../support/subprocess.ts';
import type { ChildMethods, SessionOptions } from './child.ts';
import type { Failure } from './compare.ts';
import type { TestRecord } from './records.ts';

export interface Outcome {
  readonly record: TestRecord;
  /** The record's place in its file, counting from 1. */
  readonly number: number;
  readonly failure: Failure | undefined;
}

/** For starting a process and bringing it to where a file was. */
const PREPARE_SECONDS = 600;

/** Runs files in one child process, and replaces that when a statement takes it down. */
export class Runner {
  private child: Subprocess<ChildMethods> | undefined;

  constructor(private readonly timeoutSeconds: number) {}

  async runFile(records: readonly TestRecord[], session: SessionOptions): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    let child = await this.prepare(session, []);
    for (const record of records) {
      const failure = await child.call('check', record, this.timeoutSeconds).catch(async (error): Promise<Failure> => {
        if (!(error instanceof ProcessLost)) throw error;
        await this.stop();
        child = await this.prepare(session, outcomes);
        const [reason, ...detail] = error.message.split('\n');
        return { reason, detail: detail.join('\n') };
      });
      outcomes.push({ record, number: outcomes.length + 1, failure });
    }
    return outcomes;
  }

  async stop(): Promise<void> {
    await this.child?.stop();
    this.child = undefined;
  }

  /** A fresh session in which the setup that has succeeded so far has run. */
  private async prepare(session: SessionOptions, earlier: readonly Outcome[]): Promise<Subprocess<ChildMethods>> {
    this.child ??= new Subprocess(new URL('./child.js', import.meta.url));
    await this.child.call('open', session, PREPARE_SECONDS);
    for (const { record, failure } of earlier) {
      if ('setup' in record && !failure) await this.child.call('check', record, PREPARE_SECONDS);
    }
    return this.child;
  }
}
