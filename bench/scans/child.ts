/** The process of one engine on one file. Times are taken here, so that they leave out the messages. */
import { utimesSync } from 'node:fs';
import { serve } from '../../test/support/subprocess.ts';
import { READERS, type ReaderName, type Scan } from './readers.ts';
import type { Format } from './workload.ts';

export interface ScanRun {
  readonly millis: number;
  readonly cpuMillis: number;
  readonly peakBytes: number;
  readonly row: readonly number[];
}

let scan: Scan;

const methods = {
  async open({ name, threads }: { name: ReaderName; threads: number }): Promise<void> {
    scan = await READERS[name].open(threads);
  },

  async run({ format, path, sql }: { format: Format; path: string; sql: string }): Promise<ScanRun> {
    // The file looks new, so that no engine gains from what it learnt of it in the last run.
    utimesSync(path, new Date(), new Date());
    const [start, cpu] = [performance.now(), process.cpuUsage()];
    const row = await scan(format, path, sql);
    const [millis, { user, system }] = [performance.now() - start, process.cpuUsage(cpu)];
    const peakBytes = process.resourceUsage().maxRSS * 1024;
    return { millis, cpuMillis: (user + system) / 1000, peakBytes, row: row.map(Number) };
  },
};

export type ScanMethods = typeof methods;

serve(methods);
