import { execFileSync } from 'node:child_process';
import type { RequestListener } from 'node:http';
import { Quern } from 'quern';
import { checkConnector } from 'quern/testing';
import { tickets } from '../../examples/rest-api/connector.ts';
import { answer, serve, TICKETS } from '../../examples/rest-api/server.ts';
import { KIT_OPTIONS } from './sample.ts';

const quern = new Quern({ threads: 1 });
let server: Awaited<ReturnType<typeof serve>>;
let requests: string[];
/** What the server does in place of answering, by the number of the request. */
let faults: Record<number, RequestListener>;

beforeAll(async () => {
  server = await serve((request, response) => {
    (faults[requests.push(decodeURIComponent(String(request.url)))] ?? answer)(request, response);
  });
});
beforeEach(() => {
  [requests, faults] = [[], {}];
});
afterAll(() => server.stop());

const table = () => quern.from(tickets(server.url));

const cutOff: RequestListener = (_, response) => response.write('{"items":[{"id":1},', () => response.destroy());

test('passes the kit', () => checkConnector((each) => each.from(tickets(server.url)), KIT_OPTIONS));

test('has the server filter, prune, limit and look up', async () => {
  expect(await table().filter('hours >= 39').select('id').take(2)).toEqual([{ id: 39 }, { id: 79 }]);
  const joined = quern.sql`SELECT hours FROM VALUES (7), (201) AS v(id) JOIN ${table()} USING (id)`;
  expect(await joined.collect()).toEqual([{ hours: 7 }, { hours: 1 }]);
  expect(requests).toEqual(['/tickets?fields=id&size=2&minHours=39', '/tickets?fields=id,hours&size=100&ids=7,201']);
});

test('goes on after a dropped connection and a rate limit', async () => {
  faults = {
    1: (_, response) => response.destroy(),
    3: cutOff,
    5: (_, response) => response.writeHead(429, { 'retry-after': '0' }).end(),
  };
  const rows = [];
  for await (const row of table()) rows.push(row);
  expect(rows).toEqual(TICKETS);
  expect(requests).toHaveLength(6);
});

test.each([
  ['its page token has expired', { 2: (_, response) => response.writeHead(410).end() }],
  ['the connection was lost', { 2: cutOff, 3: cutOff, 4: cutOff, 5: cutOff, 6: cutOff }],
  ['', { 2: (_, response) => response.end('{"items":[]}') }],
])('fails, and gives no short result: %s', async (reason, planned) => {
  faults = planned;
  await expect(table().count()).rejects.toThrow(`Reading the tickets API failed: ${reason}`);
});

test('the example runs', () => {
  const output = execFileSync(process.execPath, ['dist/examples/rest-api/main.js'], { encoding: 'utf8' });
  expect(output).toMatch(/pushed=\[hours >= 30\].*waiting\W+11\b/s);
});
