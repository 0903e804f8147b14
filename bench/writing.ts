import { rmSync, statSync } from 'node:fs';
import { DuckDBInstance, quotedString } from '@duckdb/node-api';
import { Quern } from 'quern';

/** Times copying a Parquet file to each format, beside itself, and gives a table. */
export async function timeWriting(
  source: string,
  { runs, threads }: { runs: number; threads: number },
): Promise<string[][]> {
  const quern = new Quern({ threads });
  const duckdb = await (await DuckDBInstance.create(':memory:', { threads: String(threads) })).connect();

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

  const table = [['write', 'Quern', 'DuckDB', 'vs DuckDB']];
  for (const format of ['parquet', 'csv', 'json']) {
    const path = `${source}.copy.${format}`;
    const ours = await best(path, () => quern.read.parquet(source).write.save(path));
    const theirs = await best(path, () => duckdb.run(`COPY (FROM ${quotedString(source)}) TO ${quotedString(path)}`));
    table.push([format, ours.text, theirs.text, `${(theirs.time / ours.time).toFixed(2)}x`]);
  }
  await quern.close();
  return table;
}
