import { inspect } from 'node:util';
import { Redis } from 'ioredis';
import { Quern, redisHashes } from 'quern';
import { checkConnector } from 'quern/testing';
import { KIT_OPTIONS, SAMPLE } from '../connectors/sample.ts';
import { REDIS_SERVER, startRedis } from '../support/servers/redis.ts';
import { isAvailable, type Server } from '../support/servers/server.ts';

const PASSWORD = 'hunter2/@secret';
const suite = isAvailable(REDIS_SERVER, 'Redis', 'apt-get install redis-server') ? describe : describe.skip;

suite('Redis hashes', () => {
  let server: Server;
  let client: Redis;
  const quern = new Quern({ threads: 1, timestamps: 'string' });
  const hashes = (prefix: string, schema: string, url = server.url) => redisHashes(url, { prefix, key: 'id', schema });
  const many = (url?: string) => quern.from(hashes('many:', 'id INT, n INT', url));

  beforeAll(async () => {
    server = await startRedis(PASSWORD);
    client = new Redis(server.url);
    await client.eval("for n = 1, 5000 do redis.call('HSET', 'many:' .. n, 'n', 2 * n) end", 0);
    await client.set('many:0', 'not a hash');
  });
  afterAll(() => client.quit().finally(server.stop));

  test('are read back, and pass the kit', async () => {
    const rows = await quern.sql(SAMPLE).collect();
    for (const { id, ...fields } of rows)
      await client.hset(`s[*]:${id}`, Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)));
    await client.hset('s*:1', 'k', 1);
    const schema = 'id INT, k INT, s STRING, d DOUBLE, m DECIMAL(10,2), day DATE, at TIMESTAMP, flag BOOLEAN';
    expect(await quern.from(hashes('s[*]:', schema)).orderBy('id').collect()).toEqual(rows);
    await checkConnector((each) => each.from(hashes('s[*]:', schema)), KIT_OPTIONS);
    await checkConnector((each) => each.from(hashes('s[*]:', 'id STRING')), KIT_OPTIONS);
  });

  test('are fetched by key, for a condition and for a join', async () => {
    await client.config('RESETSTAT');
    expect(await many().filter('id IN (0, 7, 7, 9999)').collect()).toEqual([{ id: 7, n: 14 }]);
    const joined = quern.sql`SELECT sum(n) AS n FROM VALUES (1), (2), (2) AS v(id) LEFT JOIN ${many()} USING (id)`;
    expect(await joined.collect()).toEqual([{ n: 10 }]);
    const commands = await client.info('commandstats');
    expect(commands).toContain('cmdstat_hmget:calls=5,');
    expect(commands).not.toContain('cmdstat_scan');
    expect(await many().count()).toBe(5000);
  });

  test.each([
    ['word:', '1', 'ten', "The field `n` of the Redis hash 'word:1' is 'ten'"],
    ['padded:', '007', '1', "The key of the Redis hash 'padded:007'"],
  ])('name what does not fit: %s', async (prefix, id, n, message) => {
    await client.hset(prefix + id, { n });
    await expect(quern.from(hashes(prefix, 'id INT, n INT')).collect()).rejects.toThrow(message);
  });

  test('give an error, and no short result, when the connection drops', async () => {
    const source = hashes('many:', 'id INT');
    async function* rows(context) {
      for await (const page of source.rows(context)) {
        yield page;
        await client.client('KILL', 'TYPE', 'normal');
      }
    }
    await expect(quern.from({ ...source, rows }).count()).rejects.toThrow(/DATABASE_FAILED.*Reading redis\(.*many:/);
  });

  test('never show the password', async () => {
    const refused = await many(server.url.replace('secret', 'wrong'))
      .count()
      .catch((error) => error);
    expect(refused.message).toContain('WRONGPASS');
    const shown = inspect([refused, await many().explain('extended'), many(), hashes('a', 'id INT')], { depth: 9 });
    expect(shown).not.toContain('hunter2');
    await expect(many(`${server.url}/99`).count()).rejects.toThrow('DB index');
  });
});
