import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { Quern } from 'quern';
import { startHttp } from '../support/servers/http.ts';

const ROWS = 200_000;
const TOTAL = (ROWS * (ROWS - 1)) / 2;
const folder = mkdtempSync(join(tmpdir(), 'quern-http-'));
const quern = new Quern({ threads: 2 });
const files = {};
const servers = [];

beforeAll(async () => {
  const rows = quern.sql(`SELECT id, md5(CAST(id AS STRING)) AS text FROM range(${ROWS})`);
  for (const format of ['parquet', 'csv']) {
    await rows.write[format](join(folder, `a.${format}`));
    files[format] = readFileSync(join(folder, `a.${format}`));
  }
});
afterAll(async () => {
  await Promise.all([quern.close(), ...servers.map((server) => server.stop())]);
  rmSync(folder, { recursive: true });
});

/** Serves ranges of one file. `send` may spoil the answer to a request, of which it gets the number. */
async function serve(format, send = ({ response, body }) => response.end(body)) {
  const served = { requests: 0, bytes: 0 };
  const server = await startHttp((request, response) => {
    const whole = files[format];
    const [first, last] = request.headers.range?.match(/\d+/g).map(Number) ?? [0, whole.length - 1];
    const body = whole.subarray(first, last + 1);
    served.bytes += body.length;
    response.statusCode = request.headers.range ? 206 : 200;
    response.setHeader('etag', '"one"');
    if (request.headers.range) response.setHeader('content-range', `bytes ${first}-${last}/${whole.length}`);
    send({ request, response, body, number: ++served.requests });
  });
  servers.push(server);
  return Object.assign(served, { url: `${server.url}/a.${format}` });
}

const totalOf = async (url, options) =>
  (await quern.read.load(url).selectExpr('sum(id) AS total').collect(options))[0].total;

function breakOff({ response, body }) {
  response.setHeader('content-length', body.length);
  response.write(body.subarray(0, body.length >> 1), () => response.destroy());
}

test('only the columns that a query uses are fetched', async () => {
  const served = await serve('parquet');
  expect(await totalOf(served.url)).toBe(TOTAL);
  expect(served.bytes).toBeLessThan(files.parquet.length / 3);
});

describe.each(['parquet', 'csv'])('%s', (format) => {
  test('a dropped connection, a short answer and a busy server are tried again', async () => {
    const { url } = await serve(format, ({ response, body, number }) => {
      if (number === 1) response.writeHead(503).end();
      else if (number === 3) breakOff({ response, body });
      else response.end(number === 5 ? body.subarray(1) : body);
    });
    expect(await totalOf(url)).toBe(TOTAL);
  });

  test('a file that changes during the scan is named', async () => {
    const { url } = await serve(format, ({ response, body, number }) =>
      response.setHeader('etag', number > 2 ? '"two"' : '"one"').end(body),
    );
    await expect(totalOf(url)).rejects.toMatchObject({ code: 'FAILED_READ_FILE.FILE_CHANGED', params: { path: url } });
  });

  test('a server without ranges is asked once', async () => {
    const served = await serve(format, ({ response }) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(files[format], { level: 0 })),
    );
    expect([await totalOf(served.url), served.requests]).toEqual([TOTAL, 1]);
  });

  test('a server that stalls does not hold up an abort', async () => {
    const stop = new AbortController();
    const { url } = await serve(format, ({ response, body, number }) =>
      number > 2 ? stop.abort() : response.end(body),
    );
    await expect(totalOf(url, { signal: stop.signal })).rejects.toThrow(/abort|cancel/i);
  });
});

test('a connection that always drops ends in an error that names the file', async () => {
  const { url } = await serve('parquet', (each) => (each.number > 2 ? breakOff(each) : each.response.end(each.body)));
  await expect(totalOf(url)).rejects.toMatchObject({ code: 'STORE_REQUEST_FAILED', params: { path: url } });
});

test("a URL's password and query are sent, but never shown", async () => {
  const { url } = await serve('parquet', ({ request, response, body }) => {
    const isAllowed = request.url.endsWith('?key=oak') && request.headers.authorization === `Basic ${btoa('me:elm@')}`;
    (isAllowed ? response : response.writeHead(403)).end(body);
  });
  const secret = `${url.replace('//', '//me:elm%40@')}?key=oak`;
  expect(await totalOf(secret)).toBe(TOTAL);
  const shown = [await quern.read.load(secret).explain(), await totalOf(`${secret}s`).catch(inspect)];
  for (const text of shown) expect([text.includes(url), /oak|elm/.test(text)]).toEqual([true, false]);
});

test('SQL text reaches only URLs under its roots', async () => {
  const served = await serve('parquet');
  const { origin } = new URL(served.url);
  const confined = new Quern({ threads: 1, files: [`${origin}/open`] });
  const count = (path) => confined.sql(`SELECT * FROM '${origin}/${path}'`).count();
  for (const path of ['a.parquet', 'opener/a.parquet', 'open/../a.parquet', 'open/%2E%2e%2Fa.parquet']) {
    await expect(count(path)).rejects.toMatchObject({ code: 'FILE_ACCESS_DENIED' });
  }
  expect(served.requests).toBe(0);
  expect(await count('open/a.parquet?v=1')).toBe(ROWS);
  await confined.close();
});

test('the web is not written to', async () => {
  const { url } = await serve('csv');
  await expect(quern.sql('SELECT 1 AS n').write.csv(url)).rejects.toMatchObject({ code: 'UNSUPPORTED_WRITE_TARGET' });
});

test.each(['orc/stripes.orc', 'arrow/zstd.arrow', 'xlsx/sales.xlsx'])('%s reads as it does from disk', async (name) => {
  const [path, format] = [fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url)), name.split('.')[1]];
  files[format] = readFileSync(path);
  const { url } = await serve(format);
  expect(await quern.read.load(url).collect()).toEqual(await quern.read.load(path).collect());
});
