/** Starts Redis and two workers, kills one during a query, and shows how the query still gets its answer. */
import { isDeepStrictEqual } from 'node:util';
import { type PoolEvent, Quern } from 'quern';
import { filter, first } from 'rxjs';
import { LocalPool } from '../test/support/servers/pool.ts';
import { REDIS_SERVER } from '../test/support/servers/redis.ts';

const QUERY = `
  SELECT visits, count(*) AS users
  FROM (SELECT pmod(hash(id), 1000000) AS user, count(*) AS visits FROM range(4000000) GROUP BY user)
  GROUP BY visits ORDER BY visits LIMIT 5`;

function describe({ kind, time: _, ...details }: PoolEvent): string {
  const shown = Object.entries(details).filter(([name]) => !['query', 'locality', 'duration'].includes(name));
  return `${kind.padEnd(15)} ${shown.map(([name, value]) => `${name}=${value}`).join(' ')}`;
}

if (!REDIS_SERVER) throw new Error('This example needs redis-server on the PATH.');

// The same as `redis-server`, and `quern worker --redis URL --threads 1` twice.
const pool = await LocalPool.start(2);
const quern = new Quern({ cluster: pool.url });
try {
  const start = Date.now();
  const log = (line: string): void => console.log(`${String(Date.now() - start).padStart(6)} ms  ${line}`);
  quern.poolEvents.subscribe((event) => log(describe(event)));

  // By the second stage, the worker holds blocks of the first.
  const secondStage = quern.poolEvents.pipe(
    filter((event) => event.kind === 'taskStarted'),
    first(({ stage }) => stage === 2),
  );
  secondStage.subscribe(({ worker }) => {
    log(`SIGKILL to ${worker}`);
    pool.worker(worker).signal('SIGKILL');
  });

  const rows = await quern.sql(QUERY).collect();
  console.table(rows);
  if (!isDeepStrictEqual(rows, await new Quern().sql(QUERY).collect())) throw new Error('The results differ.');
  console.log('This machine alone gives the same rows.');
} finally {
  await quern.close();
  await pool.stop();
}
