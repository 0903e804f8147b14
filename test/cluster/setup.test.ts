import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { Quern } from 'quern';
import { LocalPool } from '../support/servers/pool.ts';
import { startRedis } from '../support/servers/redis.ts';
import { freePort } from '../support/servers/server.ts';
import { scriptedTable } from './scripted.ts';
import { Driver, describeWithRedis, eventually, usePool } from './support.ts';

const IMPATIENT = { pool: { patience: 200 } };

test('`cluster` must be a URL', () => {
  expect(() => new Quern({ cluster: 'localhost:6379' })).toThrow(/INVALID_ARGUMENT.*redis:\/\/localhost/);
});

describeWithRedis('setting a pool up', () => {
  const context = usePool(0, { password: 'hunter2' });
  const failureOn = (cluster: string) =>
    context
      .driver({ ...IMPATIENT, cluster })
      .rows('SELECT 1')
      .catch((error) => error);

  test('a missing Redis, a wrong password and a missing worker are told apart, and no password is shown', async () => {
    const urls = [
      `redis://:hunter2@127.0.0.1:${await freePort()}`,
      context.pool.url.replace('hunter2', 'hunter3'),
      context.pool.url,
    ];
    const errors = await Promise.all(urls.map(failureOn));
    expect(errors).toMatchObject([
      { code: 'REDIS_UNAVAILABLE', message: expect.stringContaining('ECONNREFUSED') },
      { code: 'REDIS_UNAVAILABLE', message: expect.stringContaining('WRONGPASS') },
      { code: 'NO_WORKER' },
    ]);
    expect(errors.join()).not.toContain('hunter');
  });

  test('processes of other versions refuse each other by name', async () => {
    const connection = new Redis(context.pool.url);
    await connection.sadd('quern:workers', 'elder');
    await connection.set('quern:workers:elder', JSON.stringify({ id: 'elder', protocol: '0.1' }));
    expect(await failureOn(context.pool.url)).toMatchObject({ code: 'PROTOCOL_MISMATCH', params: { worker: 'elder' } });

    const worker = await context.pool.addWorker();
    const queue = new Queue(`tasks-${worker.id}`, { connection, prefix: 'quern' });
    await queue.add('task', { nonsense: true });
    await queue.add('task', {
      protocol: '0.1',
      driver: 'old-driver',
      address: worker.address,
      attempt: crypto.randomUUID(),
    });
    await eventually(() => expect(worker.log).toMatch(/INVALID_MESSAGE.*PROTOCOL_MISMATCH.*old-driver speaks 0\.1/s));
    await queue.close();
    connection.disconnect();
  });

  test('a worker refuses a module that a partition names, if it has not loaded it', async () => {
    const driver = context.driver({ sharedPaths: [context.folder] });
    if (context.pool.workers.length === 0) await context.pool.addWorker();
    const partition = {
      module: 'data:text/javascript,export function* scan() {}',
      inner: {},
      stored: [0],
      fields: [],
      values: [],
    };
    const table = {
      ...scriptedTable(1, 1),
      module: 'quern:sources/files/partitioned-scan.ts',
      partitions: () => [partition],
    };
    await expect(driver.quern.from(table).collect()).rejects.toMatchObject({ code: 'MODULE_NOT_LOADED' });
  });

  test("the columns that a new worker makes for itself are not taken for a new driver's", async () => {
    if (context.pool.workers.length === 0) await context.pool.addWorker();
    const program = `import { Quern } from 'quern';
      const quern = new Quern({ cluster: '${context.pool.url}' });
      console.log(await quern.sql('SELECT id FROM range(10) ORDER BY id % 4 DESC, id LIMIT 2').collect());`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program]);
    expect(stdout).toBe('[ { id: 3 }, { id: 7 } ]\n');
  });

  test('with TLS, Redis and blocks are reached only through certificates that are trusted', async () => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(context.folder, name));
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pool -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    // Redis may run as another user.
    for (const path of [context.folder, key]) chmodSync(path, 0o755);
    const port = String(await freePort());
    const files = ['--tls-cert-file', cert, '--tls-key-file', key, '--tls-ca-cert-file', cert];
    const pool = new LocalPool(await startRedis(undefined, ['--tls-port', port, ...files]));
    const cluster = `rediss://127.0.0.1:${port}`;
    const tls = { key: readFileSync(key), cert: readFileSync(cert), ca: readFileSync(cert) };
    const driver = new Driver({ cluster, pool: { tls } });
    try {
      const { address } = await pool.addWorker(['--tls-key', key, '--tls-cert', cert, '--tls-ca', cert], {
        redis: cluster,
      });
      expect(await driver.rows('FROM range(2)')).toEqual([[0], [1]]);
      await expect(fetch(address)).rejects.toMatchObject({ cause: { code: 'DEPTH_ZERO_SELF_SIGNED_CERT' } });
      expect(await failureOn(cluster)).toMatchObject({ code: 'REDIS_UNAVAILABLE' });
    } finally {
      await driver.quern.close();
      await pool.stop();
    }
  });
});
