/** The process of one engine. Times are taken here, so that they leave out the messages. */
import { invariant } from '../core/errors.ts';
import { serve } from '../test/support/subprocess.ts';
import type { Answer } from './answers.ts';
import type { Query } from './measure.ts';
import { PEERS, type Peer, type PeerName, type RunQuery, type Workload } from './peer.ts';

export interface Run {
  readonly millis: number;
  readonly peakBytes: number | undefined;
  readonly answer: Answer;
}

let peer: Peer | undefined;
let runQuery: RunQuery | undefined;

const methods = {
  /** Gives the time that loading the tables took. */
  async open({ name, workload }: { name: PeerName; workload: Workload }): Promise<number> {
    peer = await PEERS[name](workload.through);
    const start = performance.now();
    runQuery = await peer.open(workload);
    return performance.now() - start;
  },

  async run({ sql, name }: Query): Promise<Run> {
    invariant(runQuery, 'No engine is open');
    const start = performance.now();
    const toAnswer = await runQuery(sql, name);
    const millis = performance.now() - start;
    const peakBytes = peer?.peakBytes ? peer.peakBytes() : process.resourceUsage().maxRSS * 1024;
    return { millis, peakBytes, answer: await toAnswer() };
  },
};

export type ChildMethods = typeof methods;

serve(methods);
