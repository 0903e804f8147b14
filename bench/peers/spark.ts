import type { Peer } from '../peer.ts';
import { quernPeer } from './quern.ts';

/** Spark is reached through Quern's own client, at the server that `SPARK_REMOTE` names. */
export const sparkPeer: Peer = {
  open(workload) {
    const cluster = process.env.SPARK_REMOTE;
    if (!cluster) throw new Error('Set SPARK_REMOTE to the sc:// URL of a Spark Connect server on this machine.');
    if (workload.mode === 'cached') throw new Error('Spark is timed only with --mode parquet.');
    return quernPeer.open({ ...workload, cluster });
  },
};
