/**
 * Watches a log of requests, as JSON Lines on the standard input, and reports each team's minute once it is complete:
 * `tail -f requests.jsonl | node dist/examples/apps/stream.js`
 */
import { createInterface } from 'node:readline';
import { Quern } from 'quern';
import { filter, mergeMap } from 'rxjs';

async function* logged(): AsyncGenerator<object> {
  for await (const line of createInterface({ input: process.stdin })) if (line.trim()) yield JSON.parse(line);
}

const quern = new Quern();
const owners = quern.createDataFrame([
  { route: '/cart', team: 'checkout' },
  { route: '/pay', team: 'checkout' },
  { route: '/search', team: 'search' },
]);
const requests = quern.createStream(logged(), 'at TIMESTAMP, route STRING, status INT, ms DOUBLE', {
  watermark: '10 seconds',
  onLate: (request) => console.error('Too late to count:', JSON.stringify(request)),
});

const minutes = quern.sql`
  SELECT window.start AS minute, coalesce(team, 'nobody') AS team,
    count(*) AS requests, count_if(status >= 500) AS errors, max(ms) AS slowest
  FROM ${requests} LEFT JOIN ${owners} USING (route)
  GROUP BY window(at, '1 minute'), team`;

minutes
  .updates()
  .pipe(
    filter(({ isFinal }) => isFinal),
    mergeMap(({ rows }) => rows),
  )
  .subscribe((row) => console.log(JSON.stringify(row)));
