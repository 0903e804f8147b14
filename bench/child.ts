/** The process of one engine. Times are taken here, so that they leave out the messages. */
import { invariant } from '../core/errors.ts';
import { serve } from '../test/support/subprocess.ts';
import type { Answer } from './answers.ts';
import { PEERS, type PeerName, type RunQuery, type Workload } from './peer.ts';

export interface Run {
  readonly millis: number;
  readonly peakBytes: number;
  readonly answer: Answer;
}

let runQuery: RunQuery | undefined;

const methods = {
  /** Gives the time that loading the tables took. */
  async open({ name, workload }: { name: PeerName; workload: Workload }): Promise<number> {
    const peer = await PEERS[name]();
    const start = performance.now();
    runQuery = await peer.open(workload);
    return performance.now() - start;
  },

  async run(sql: string): Promise<Run> {
    invariant(runQuery, 'No engine is open');
    const start = performance.now();
    const toAnswer = await runQuery(sql);
    const millis = performance.now() - start;
    return { millis, peakBytes: process.resourceUsage().maxRSS * 1024, answer: await toAnswer() };
  },
};

export type ChildMethods = typeof methods;

serve(methods);
