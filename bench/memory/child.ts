/** Runs queries in a process of its own, so that the peak of its memory is theirs alone. */
import { setTimeout } from 'node:timers/promises';
import { Quern } from 'quern';
import { defineTables, type ParquetTable } from '../../test/support/parquet-tables.ts';
import { serve } from '../../test/support/subprocess.ts';
import { answerOf } from '../peers/quern.ts';

let quern: Quern;

const methods = {
  async open({ tables, memoryLimit }: { tables: readonly ParquetTable[]; memoryLimit: string | undefined }) {
    quern = new Quern(memoryLimit ? { memoryLimit } : {});
    await defineTables(quern, tables, false);
  },

  async run(sql: string) {
    const [query, start, before] = [quern.sql(sql), performance.now(), process.cpuUsage()];
    const rows = (await query.collect({ rowMode: 'array' })) as unknown[][];
    const [seconds, { user, system }] = [(performance.now() - start) / 1000, process.cpuUsage(before)];
    const peakBytes = 1024 * process.resourceUsage().maxRSS;
    return { seconds, cpuSeconds: (user + system) / 1e6, peakBytes, answer: await answerOf(query, rows) };
  },

  async bytesAfterIdling(seconds: number) {
    await setTimeout(1000 * seconds);
    return process.memoryUsage.rss();
  },
};

export type Methods = typeof methods;

serve(methods);
