/** A source and a sink that misbehave as they are told. Workers load this file as it is. */
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

async function act({ failsIn, exitsOnce, delay = 0, slowIn, waitsFor }, signal) {
  if (failsIn === process.pid) throw new Error('this machine is broken');
  if (exitsOnce && !existsSync(exitsOnce)) {
    writeFileSync(exitsOnce, '');
    process.exit(1);
  }
  if (delay > 0) await setTimeout(slowIn === process.pid ? 10 * delay : delay, undefined, { signal });
  while (waitsFor && !existsSync(waitsFor)) await setTimeout(10, undefined, { signal });
}

/** The columns are `id`, `coin`, which differs on every attempt, and `pid`. */
export async function* scan({ partition: { first, rows, script }, columns, signal }) {
  await act(script, signal);
  const makers = [(row) => first + row, () => Math.random() * 2 ** 30, () => process.pid];
  const column = (index) => ({
    storage: 'i32',
    values: Int32Array.from({ length: rows }, (_, row) => makers[columns[index]](row)),
  });
  yield { rowCount: rows, column };
}

/** Leaves a file for each attempt that finishes. The first attempt says who it is, and stops its whole process. */
export async function write(batches, { job: { folder }, attempt }) {
  let rows = 0;
  for await (const { rowCount } of batches) rows += rowCount;
  if (!existsSync(join(folder, 'paused'))) {
    writeFileSync(join(folder, 'paused'), String(process.pid));
    process.kill(process.pid, 'SIGSTOP');
  }
  writeFileSync(join(folder, attempt), String(rows));
  return { attempt, rows, pid: process.pid };
}

export const process_id = (_) => process.pid;
