/** A small paged API, for connector.ts to read. */
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

const STATUSES = ['open', 'closed', 'Open', null, 'waiting'];

export const TICKETS = Array.from({ length: 250 }, (_, id) => ({
  id,
  status: STATUSES[id % STATUSES.length],
  hours: id % 11 === 0 ? null : id % 40,
}));

/** `GET /tickets?fields=id,hours&status=open&minHours=3&ids=1,2&size=10&page=…`. A repeated condition narrows. */
export const answer: RequestListener = (request, response) => {
  const query = new URL(request.url ?? '', 'http://localhost').searchParams;
  const matches = TICKETS.filter(
    ({ id, status, hours }) =>
      query.getAll('ids').every((ids) => ids.split(',').includes(String(id))) &&
      query.getAll('status').every((wanted) => status?.toLowerCase() === wanted.toLowerCase()) &&
      query.getAll('minHours').every((least) => hours !== null && hours >= Number(least)),
  );
  const start = Number(query.get('page'));
  const end = start + Number(query.get('size') ?? 100);
  const page = { items: matches.slice(start, end), next: end < matches.length ? String(end) : null };
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify(page, ['items', 'next', ...(query.get('fields') ?? '').split(',')]));
};

export async function serve(listener = answer): Promise<{ url: string; stop(): void }> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
