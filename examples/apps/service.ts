/**
 * An HTTP service with embedded SQL. Run it as `node dist/examples/apps/service.js [PORT]`, and try
 * `GET /shops/1/revenue?since=2025-02-01`, or `POST /shops/1/query` with a query on `orders` as the body.
 * It has no accounts: a real service would take the shop from the caller's session, and not from the path.
 */
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Quern, QuernError } from 'quern';

const MAX_QUERY_BYTES = 10_000;

const quern = new Quern();
await quern.execute(`
  CACHE TABLE orders AS
  SELECT id, id % 10 AS shop, date_add(DATE '2025-01-01', int(id % 90)) AS day, 5 + id % 397 AS total
  FROM range(100000)`);

const revenue = quern.prepare(`
  SELECT month(day) AS month, sum(total) AS revenue FROM orders
  WHERE shop = :shop AND day >= :since
  GROUP BY month ORDER BY month`);

async function answer(request: IncomingMessage, signal: AbortSignal): Promise<[status: number, body: unknown]> {
  const { pathname, searchParams } = new URL(request.url ?? '/', 'http://localhost');
  const [, id, action] = /^\/shops\/(\d{1,9})\/(\w+)$/.exec(pathname) ?? [];
  const shop = Number(id);

  if (request.method === 'GET' && action === 'revenue')
    return [200, await revenue({ shop, since: searchParams.get('since') ?? '2025-01-01' }).collect({ signal })];

  if (request.method === 'POST' && action === 'query') {
    if (!(Number(request.headers['content-length']) <= MAX_QUERY_BYTES))
      return [413, { message: `A query needs a Content-Length of ${MAX_QUERY_BYTES} at most.` }];
    const confined = quern.child({
      views: { orders: quern.sql`SELECT * FROM orders WHERE shop = ${shop}` },
      confine: { timeout: 2000, maxRows: 1000, memoryLimit: '64MB' },
    });
    return [200, await confined.sql(await text(request)).collect({ signal })];
  }
  return [404, { message: 'There is no such route.' }];
}

function refusal(error: unknown): [status: number, body: unknown] {
  if (error instanceof QuernError && error.code !== 'INTERNAL_ERROR')
    return [400, { code: error.code, message: error.reason, position: error.position }];
  console.error(error);
  return [500, { message: 'The service failed.' }];
}

/** An integer past 2^53 is a `bigint`, which JSON can carry only as text. */
const toJson = (body: unknown): string =>
  JSON.stringify(body, (_, value) => (typeof value === 'bigint' ? String(value) : value));

const server = createServer(async (request, response) => {
  // A client that hangs up ends its query.
  const aborter = new AbortController();
  response.once('close', () => aborter.abort());
  const { signal } = aborter;
  const reply = await answer(request, signal).catch((error) => (signal.aborted ? undefined : refusal(error)));
  if (reply) response.writeHead(reply[0], { 'content-type': 'application/json' }).end(toJson(reply[1]));
});

server.listen(Number(process.argv[2] ?? 3000), '127.0.0.1', () =>
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
