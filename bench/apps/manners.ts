/** How a running query treats the process around it. Each measure gives rows of a Markdown table. */
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import type { Quern } from 'quern';
import { grouping, salesOf } from './comparisons.ts';
import { formatTime } from './figures.ts';

const JOIN = 'SELECT o.kind, sum(l.amount) FROM lines l JOIN orders o USING (key) GROUP BY o.kind';
const ABORTS = 10;

async function longestHold(work: () => Promise<unknown>): Promise<string> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await setTimeout(5);
  await work();
  await setTimeout(5);
  delays.disable();
  return formatTime(delays.max / 1e6);
}

/** Counted from when the abort was due, so a timer that the query has delayed counts too. */
async function abortLatency(quern: Quern, after: number): Promise<number> {
  const due = performance.now() + after;
  const signal = AbortSignal.timeout(after);
  try {
    for (;;) await quern.sql(JOIN).collect({ signal });
  } catch (error) {
    if (error !== signal.reason) throw error;
  }
  return performance.now() - due;
}

export async function duringJoin(quern: Quern, rows: number): Promise<string[]> {
  await quern.execute(`CACHE TABLE orders AS SELECT xxhash64(id) AS key, id % 25 AS kind FROM range(${rows} DIV 4)`);
  await quern.execute(`CACHE TABLE lines AS SELECT xxhash64(id DIV 4) AS key, id % 100 AS amount FROM range(${rows})`);
  const join = (): Promise<unknown> => quern.sql(JOIN).collect();
  const first = await longestHold(join);
  const start = performance.now();
  const again = await longestHold(join);
  const duration = performance.now() - start;

  const latencies: number[] = [];
  for (let i = 0; i < ABORTS; i++)
    latencies.push(await abortLatency(quern, Math.ceil(((i + 0.5) * duration) / ABORTS)));

  let isBusy = true;
  let slowest = 0;
  const joins = Promise.all([join(), join(), join(), join()]).finally(() => {
    isBusy = false;
  });
  while (isBusy) {
    const due = performance.now() + 5;
    await setTimeout(5);
    await quern.sql('SELECT id % 7, count(*) FROM range(1000) GROUP BY 1').collect();
    slowest = Math.max(slowest, performance.now() - due);
  }
  await joins;
  return [
    `| Longest hold of the event loop in a join of ${rows.toLocaleString('en-US')} rows | ${again} | first run ${first} |`,
    `| Slowest of ${ABORTS} aborts of that join | ${formatTime(Math.max(...latencies))} | |`,
    `| Slowest small query beside four such joins | ${formatTime(slowest)} | |`,
  ];
}

export async function memoryOverQueries(quern: Quern, count: number): Promise<string[]> {
  const sales = salesOf(1000);
  const sizes: string[] = [];
  for (let i = 1; i <= count; i++) {
    const child = quern.child({ views: { sales: quern.createDataFrame(sales) } });
    await (i % 2 ? child.sql(grouping('sales', i / 10)) : child.prepare(grouping('sales', '?'))([i / 10])).collect();
    if (i % (count / 5) !== 0) continue;
    globalThis.gc?.();
    await setTimeout(10);
    const { heapUsed, rss } = process.memoryUsage();
    sizes.push(`${(heapUsed / 2 ** 20).toFixed(1)}/${(rss / 2 ** 20).toFixed(0)}`);
  }
  return [`| Heap/resident MiB after each fifth of ${count.toLocaleString('en-US')} queries | ${sizes.join(', ')} | |`];
}
