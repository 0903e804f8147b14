/** Times copying a Parquet file to each format: `node dist/bench/writing.js FILE`. */
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance, quotedString } from '@duckdb/node-api';
import { program } from 'commander';
import { Quern } from 'quern';
import { positiveInteger } from '../cli/arguments.ts';

async function run(source: string, { runs, threads }: { runs: number; threads: number }): Promise<void> {
  const quern = new Quern({ threads });
  const duckdb = await (await DuckDBInstance.create(':memory:', { threads: String(threads) })).connect();
  const folder = mkdtempSync(join(tmpdir(), 'quern-bench-'));

  async function best(path: string, write: () => Promise<unknown>): Promise<{ time: number; text: string }> {
    let [time, size] = [Number.POSITIVE_INFINITY, 0];
    for (let i = 0; i < runs; i++) {
      const start = performance.now();
      await write();
      time = Math.min(time, performance.now() - start);
      size = statSync(path).size;
      rmSync(path);
    }
    return { time, text: `${time.toFixed(0)} ms, ${(size / 1e6).toFixed(0)} MB` };
  }

  console.log('| Format | Quern | DuckDB | Speed |\n| --- | --- | --- | --- |');
  try {
    for (const format of ['parquet', 'csv', 'json']) {
      const path = join(folder, `copy.${format}`);
      const ours = await best(path, () => quern.read.parquet(source).write.save(path));
      const theirs = await best(path, () => duckdb.run(`COPY (FROM ${quotedString(source)}) TO ${quotedString(path)}`));
      console.log(`| ${format} | ${ours.text} | ${theirs.text} | ${(theirs.time / ours.time).toFixed(2)} |`);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

await program
  .argument('<file>', 'a Parquet file')
  .option('--runs <count>', 'runs of each write', positiveInteger, 3)
  .option('--threads <count>', 'threads for each engine', positiveInteger, availableParallelism())
  .action(run)
  .parseAsync();
