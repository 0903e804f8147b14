import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect, promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { AwsClient } from 'aws4fetch';
import { Quern } from 'quern';
import { readWhole, storeOf } from '../../sources/stores/index.ts';
import { builtProgram } from '../support/run-program.ts';
import { startHttp } from '../support/servers/http.ts';
import { type S3Server, startS3, WEED, WEED_REMEDY } from '../support/servers/s3.ts';
import { isAvailable } from '../support/servers/server.ts';

const SECRET = 'oak/and+elm-secret';
const withS3 = isAvailable(WEED, 'SeaweedFS', WEED_REMEDY) ? describe : describe.skip;
const folder = mkdtempSync(join(tmpdir(), 'quern-stores-'));
// Threads would not see Jest's copy of the environment, so they are tested through the command.
const quern = new Quern({ threads: 1, files: ['s3://lake/open'] });
let server: S3Server;

beforeAll(async () => {
  server = WEED && (await startS3(SECRET));
}, 60_000);
beforeEach(() => void Object.assign(process.env, server?.env));
afterAll(async () => {
  await Promise.all([quern.close(), server?.stop()]);
  rmSync(folder, { recursive: true });
});

const put = async (path, contents) => (await storeOf(path)).put(path, Buffer.from(contents));
const pathsUnder = async (path) => (await (await storeOf(path)).list(path)).map((file) => file.path);
const numbers = (count) => quern.sql(`SELECT id, CAST(id % 3 AS INT) AS k FROM range(${count})`);

/** Passes requests on to the server, unless `intercept` answers them, or has `forward` drop the answer. */
async function throughProxy(intercept, action) {
  const proxy = await startHttp((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const relay = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    intercept(incoming, outgoing, (receive = relay) =>
      incoming.pipe(request(server.env.AWS_ENDPOINT_URL_S3 + url, { method, headers }, receive)),
    );
  });
  process.env.AWS_ENDPOINT_URL_S3 = proxy.url;
  await action().finally(proxy.stop);
  Object.assign(process.env, server.env);
}

function testStore(root) {
  test('puts, lists, reads and deletes', async () => {
    const store = await storeOf(root);
    const [odd, plain] = [`${root}/a/x=1%2F2 +&é'.txt`, `${root}/a/z`];
    await Promise.all([put(odd, 'abcdef'), put(plain, ''), put(`${root}/ab`, 'beside')]);
    const files = await store.list(`${root}/a`);
    expect(files).toEqual([await store.stat(odd), await store.stat(plain)]);
    const part = Buffer.alloc(3);
    await store.read(files[0], part, 2);
    expect([`${part}`, files[1].size]).toEqual(['cde', 0]);
    await put(odd, 'ABCDEF');
    await expect(readWhole(files[0])).rejects.toMatchObject({ code: 'FAILED_READ_FILE.FILE_CHANGED' });
    for (const path of [odd, odd]) await store.delete(path);
    expect([await store.stat(odd), await store.list(`${root}/none`)]).toEqual([undefined, []]);
  });

  test('lets one of many racing writers win', async () => {
    const [store, path] = [await storeOf(root), `${root}/race`];
    const won = await Promise.all([...'01234567'].map((digit) => store.putIfAbsent(path, Buffer.from(digit))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(`${await readWhole(await store.stat(path))}`).toBe(`${won.indexOf(true)}`);
  });

  test('holds a large file', async () => {
    const [store, path, contents] = [await storeOf(root), `${root}/large`, randomBytes(17 << 20)];
    expect([await store.putIfAbsent(path, contents), await store.putIfAbsent(path, contents)]).toEqual([true, false]);
    expect(contents.equals(await readWhole(await store.stat(path)))).toBe(true);
  });
}

describe('the local store', () => testStore(folder));

withS3('S3', () => {
  testStore('s3://lake/store');

  test('a partitioned dataset is written, added to, and read on threads', async () => {
    await numbers(300_000).write.partitionBy('k').parquet('s3://lake/numbers');
    await numbers(3).write.mode('append').partitionBy('k').parquet('s3://lake/numbers');
    const text = "SELECT count(*) AS n, max(id) AS top FROM 's3://lake/numbers' WHERE k > 0";
    const args = [builtProgram('cli'), 'sql', text, '--format', 'csv', '--threads', '2'];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env: process.env });
    expect(stdout).toBe('n,top\n200002,299999\n');
  });

  test('only a single object is overwritten', async () => {
    await numbers(2).write.parquet('s3://lake/modes');
    const again = numbers(5).write;
    await expect(again.mode('overwrite').parquet('s3://lake/modes')).rejects.toThrow('warehouse table');
    await expect(again.parquet('s3://lake/modes')).rejects.toMatchObject({ code: 'PATH_ALREADY_EXISTS' });
    await expect(again.mode('append').csv('s3://lake/modes')).rejects.toMatchObject({
      code: 'DATASET_LAYOUT_MISMATCH',
    });
    await again.mode('ignore').parquet('s3://lake/modes');
    expect(await quern.read.parquet('s3://lake/modes').count()).toBe(2);

    await again.csv('s3://lake/one.csv');
    await expect(again.mode('append').csv('s3://lake/one.csv')).rejects.toMatchObject({ code: 'PATH_ALREADY_EXISTS' });
    await quern.read.csv('s3://lake/one.csv').where('id > 1').write.mode('overwrite').csv('s3://lake/one.csv');
    expect(await quern.read.csv('s3://lake/one.csv').count()).toBe(3);
  });

  test.each(['json', 'arrow', 'avro'])('%s is written and read', async (format) => {
    await numbers(5000).write.format(format).partitionBy('k').save(`s3://lake/as-${format}`);
    const totals = quern.read
      .load(`s3://lake/as-${format}`)
      .filter('k = 1')
      .selectExpr('count(*) AS n', 'max(id) AS last');
    expect(await totals.collect()).toEqual([{ n: 1667, last: 4999 }]);
  });

  test('globs, gzip and the roots of SQL text work as on disk', async () => {
    const files = { 'a.csv': 'n\n1', 'b/c.csv.gz': gzipSync('n\n2'), _SUCCESS: '', 'notes.md': 'x' };
    for (const [name, contents] of Object.entries(files)) await put(`s3://lake/open/${name}`, contents);
    expect(await quern.sql("SELECT n FROM 's3://lake/open/**/*.csv*'").collect()).toEqual([{ n: 1 }, { n: 2 }]);
    for (const path of ['s3://lake/opener.csv', 's3://lake/open?r.csv', 's3://lake/open/../one.csv']) {
      await expect(quern.sql(`SELECT * FROM '${path}'`).collect()).rejects.toMatchObject({
        code: 'FILE_ACCESS_DENIED',
      });
    }
    await expect(quern.read.csv('s3://lake/none').collect()).rejects.toMatchObject({ code: 'PATH_NOT_FOUND' });
  });

  test('errors hold no credentials', async () => {
    process.env.AWS_SECRET_ACCESS_KEY = `${SECRET}2`;
    for (const path of ['s3://lake/numbers/', `s3://QUERNTESTKEY:${SECRET}@lake/numbers`]) {
      const error = await quern.read
        .parquet(path)
        .count()
        .catch((caught) => caught);
      expect(error.message).toContain('s3://lake/numbers');
      expect(inspect(error, { depth: 9 })).not.toMatch(/elm-secret|QUERNTESTKEY/);
    }
  });

  test('a listing goes on past its first page', async () => {
    const paths = [...'abcde'].map((name) => `s3://lake/many/${name}`);
    await Promise.all(paths.map((path) => put(path, '')));
    const client = new AwsClient({ accessKeyId: server.env.AWS_ACCESS_KEY_ID, secretAccessKey: SECRET, service: 's3' });
    let pages = 0;
    async function inPairs({ url }, outgoing) {
      pages++;
      outgoing.end(await (await client.fetch(`${server.env.AWS_ENDPOINT_URL_S3}${url}&max-keys=2`)).text());
    }
    await throughProxy(inPairs, async () => expect(await pathsUnder('s3://lake/many')).toEqual(paths));
    expect(pages).toBe(3);
  });

  test('a conditional write whose answer is lost still knows that it won', async () => {
    let requests = 0;
    await throughProxy(
      (_, outgoing, forward) => forward(requests++ === 0 ? () => outgoing.destroy() : undefined),
      async () => expect(await (await storeOf('s3://lake')).putIfAbsent('s3://lake/lost', Buffer.from('a'))).toBe(true),
    );
    expect(requests).toBe(3);
  });

  test('a failed write takes its objects back', async () => {
    await throughProxy(
      ({ method, url }, outgoing, forward) =>
        method === 'PUT' && url.includes('k%3D2') ? outgoing.writeHead(403).end() : forward(),
      () => expect(numbers(9).write.partitionBy('k').parquet('s3://lake/failed')).rejects.toThrow('403'),
    );
    expect(await pathsUnder('s3://lake/failed')).toEqual([]);
  });
});
