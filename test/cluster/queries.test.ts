import { execFile, spawn } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Redis } from 'ioredis';
import { Quern } from 'quern';
import { range } from '../../core/collections.ts';
import { QUERN_COMMAND } from '../support/servers/pool.ts';
import { SCRIPTED_URL, scriptedTable } from './scripted.ts';
import { describeWithRedis, eventually, LOAD, usePool } from './support.ts';

const run = promisify(execFile);

describeWithRedis('a healthy pool', () => {
  const context = usePool(2, {
    password: 'p@ss word',
    args: (i) => [...LOAD, '--name', `host${i}`, '--rack', `rack${i}`],
  });
  const status = async (...args: string[]) =>
    (await run(process.execPath, [QUERN_COMMAND, 'cluster', 'status', '--redis', context.pool.url, ...args])).stdout;
  let redis: Redis;
  beforeAll(() => {
    redis = new Redis(context.pool.url);
  });
  afterAll(() => redis.disconnect());

  const workerRecords = async () =>
    Promise.all(context.pool.workers.map(async ({ id }) => JSON.parse(String(await redis.get(`quern:workers:${id}`)))));

  const expectNothingHeld = () =>
    eventually(async () => {
      for (const record of await workerRecords())
        expect(record).toMatchObject({ attempts: [], queries: 0, memoryInUse: 0 });
      expect((await redis.keys('*')).filter((key) => /drivers|:[0-9a-f-]{36}/.test(key))).toEqual([]);
    });

  const T = "(SELECT id, nullif(id % 1000, 7) AS k, 'row ' || id AS s, array(id) AS a FROM range(300000))";

  test.each([
    ['a shuffle', `SELECT count(*), sum(hash(x.s, y.a, x.k)) FROM ${T} x FULL JOIN ${T} y ON x.id = y.id + 5`],
    ['a skewed join', `SELECT sum(hash(x.s, y.id)) FROM ${T} x JOIN range(300000) y ON if(x.k < 900, 0, x.id) = y.id`],
    ['a sort by ranges', `SELECT id FROM ${T} ORDER BY k DESC, s`],
    [
      'a union',
      `SELECT k, count(*) FROM (SELECT k FROM ${T} UNION ALL SELECT DISTINCT id % 77 FROM ${T}) GROUP BY k ORDER BY k`,
    ],
    ['no rows', `SELECT k, count(*) FROM ${T} WHERE s = 'none' GROUP BY k`],
  ])('%s gives what one thread gives', async (_, sql) => {
    const driver = context.driver({ joinMethod: 'shuffle_hash' });
    const expected = await new Quern({ threads: 1 }).sql(sql).collect({ rowMode: 'array' });
    expect(JSON.stringify(await driver.rows(sql)) === JSON.stringify(expected)).toBe(true);
    expect(driver.seen('taskFinished').length).toBeGreaterThan(0);
  });

  test('a stage has a task a thread, and more as it grows; a small table is broadcast by the driver', async () => {
    const driver = context.driver({ pool: { taskRows: 1000 } });
    const tasksOf = async (sql: string) => {
      driver.events = [];
      await driver.rows(sql);
      return driver.seen('stageOnWorkers').map(({ tasks }) => tasks);
    };
    expect(await tasksOf('SELECT sum(id) FROM range(800000)')).toEqual([2]);
    expect(await tasksOf('SELECT sum(id) FROM range(2400000)')).toEqual([6]);
    const joinTo = (rows: number) =>
      `SELECT /*+ BROADCAST(b) */ count(*) FROM range(800000) JOIN range(${rows}) b USING (id)`;
    expect(await tasksOf(joinTo(20_000))).toHaveLength(1);
    expect(await tasksOf(joinTo(30_000))).toHaveLength(2);
    const pairs = '(SELECT x.id FROM range(5000) x JOIN range(500) y ON x.id > y.id)';
    expect(
      await tasksOf(`SELECT /*+ BROADCAST(b) */ count(*) FROM range(800000) JOIN ${pairs} b USING (id)`),
    ).toHaveLength(2);
  });

  test("the driver's arrays and functions join with the workers' rows, as a stream too", async () => {
    const driver = context.driver({ joinMethod: 'shuffle_hash' });
    const { quern } = driver;
    quern.udf.scalar('twice', { args: ['BIGINT'], returns: 'BIGINT' }, (n) => 2 * Number(n));
    quern.createDataFrame([{ k: 1 }, { k: 2 }]).createOrReplaceTempView('wanted');
    const rows = [];
    for await (const row of quern.sql(
      `SELECT k, twice(count(*)) AS n FROM ${T} JOIN wanted USING (k) GROUP BY k ORDER BY k`,
    ))
      rows.push(row);
    expect(rows).toEqual([1, 2].map((k) => ({ k, n: 600 })));
    expect(driver.seen('stageOnWorkers')).not.toEqual([]);
  });

  test('workers read and write only under shared paths, and follow no link out of them', async () => {
    const [shared, own] = ['shared', 'shared-not'].map((name) => join(context.folder, name));
    for (const folder of [shared, own]) mkdirSync(folder);
    symlinkSync(own, join(shared, 'link'));
    const driver = context.driver({ sharedPaths: [shared] });
    for (const [folder, isShared] of [
      [shared, true],
      [own, false],
      [join(shared, 'link'), false],
    ] as const) {
      driver.events = [];
      const path = join(folder, 'ids/');
      await driver.quern
        .sql('SELECT id, id % 2 AS odd FROM range(1000)')
        .write.mode('overwrite')
        .partitionBy('odd')
        .parquet(path);
      expect(await driver.quern.read.parquet(path).collect()).toHaveLength(1000);
      expect(driver.seen('stageOnWorkers')).toHaveLength(isShared ? 2 : 0);
    }
  });

  test('a module that no worker has loaded is run by the driver', async () => {
    const driver = context.driver();
    const path = join(context.folder, 'other.mjs');
    writeFileSync(path, `export { scan } from '${SCRIPTED_URL}';`);
    const rows = await driver.quern
      .from({ ...scriptedTable(1, 1), module: `file://${path}` })
      .select('pid')
      .collect();
    expect(rows).toEqual([{ pid: process.pid }]);
    expect(driver.seen('stageOnDriver')[0].reason).toMatch(/no worker has loaded all of other.mjs/);
  });

  test('a function runs on the workers that have loaded its module', async () => {
    const driver = context.driver();
    await driver.quern.udf.load('process_id', { args: ['bigint'], returns: 'int' }, new URL(SCRIPTED_URL));
    const [[pid]] = await driver.rows('SELECT process_id(id) FROM range(1)');
    expect(context.pool.workers.map((worker) => worker.pid)).toContain(pid);
  });

  test('an error that would recur fails the query at once, with its own code', async () => {
    const driver = context.driver();
    await expect(driver.rows('SELECT sum(1 div (id - 7)) FROM range(100)')).rejects.toMatchObject({
      code: 'DIVIDE_BY_ZERO',
    });
    expect(driver.seen('taskFailed')).toHaveLength(1);
  });

  test.each([
    ['node', ['host0', 'host1'], {}],
    ['rack', ['disk0', 'disk1'], { disk0: 'rack0', disk1: 'rack1' }],
  ])('tasks wait for a worker on their %s', async (locality, hosts, racks) => {
    const driver = context.driver({ pool: { racks, localityWait: 60_000 } });
    const table = { ...scriptedTable(4, 10), hostsOf: ({ first }) => [hosts[first < 30 ? 1 : 0]] };
    await driver.quern.from(table).collect();
    const firsts = driver
      .seen('taskStarted')
      .filter(({ cause }) => cause === 'first')
      .sort((a, b) => a.task - b.task);
    expect(firsts.map((event) => [event.worker.slice(0, 5), event.locality])).toEqual(
      [1, 1, 1, 0].map((i) => [`host${i}`, locality]),
    );
  });

  test('a task that has waited long enough goes to any worker', async () => {
    const driver = context.driver({ pool: { localityWait: 20 } });
    await driver.quern.from({ ...scriptedTable(4, 10, { delay: 150 }), hostsOf: () => ['host0'] }).collect();
    expect(
      driver
        .seen('taskStarted')
        .slice(0, 2)
        .map(({ locality }) => locality),
    ).toEqual(['node', 'any']);
  });

  test('a cached table stays on the workers that made it, until it is uncached', async () => {
    const driver = context.driver({ pool: { localityWait: 60_000 } });
    driver.quern.from(scriptedTable(4, 1000)).createOrReplaceTempView('source');
    await driver.quern.execute('CACHE TABLE kept AS SELECT * FROM source');
    driver.events = [];
    expect(await driver.rows('SELECT count(*), sum(id) FROM kept')).toEqual([[4000, 7_998_000]]);
    const firsts = driver.seen('taskStarted').filter(({ stage, cause }) => stage === 1 && cause === 'first');
    expect(new Set(firsts.map(({ locality }) => locality))).toEqual(new Set(['node']));
    let streamed = 0;
    for await (const { id } of driver.quern.table('kept')) streamed += Number(id === streamed);
    expect(streamed).toBe(4000);
    await driver.quern.execute("CACHE TABLE wide AS SELECT id, 'row ' || id s, -id negated FROM kept");
    const picked = [];
    for await (const row of driver.quern.sql("SELECT negated FROM wide WHERE s = 'row 3999'")) picked.push(row);
    expect(picked).toEqual([{ negated: -3999 }]);
    await driver.quern.execute('UNCACHE TABLE wide');
    await driver.quern.execute('UNCACHE TABLE kept');
    await expectNothingHeld();
  });

  test('profiles name the workers, and progress reaches its end', async () => {
    const fractions: number[] = [];
    const { tasks } = await context
      .driver()
      .quern.from(scriptedTable(4, 10))
      .profile({ onProgress: ({ fraction }) => fractions.push(fraction) });
    expect(tasks).toMatchObject(range(4).map(() => ({ worker: expect.stringMatching(/^host/), retries: 0, rows: 10 })));
    expect(fractions.at(-1)).toBe(1);
  });

  test('forty queries at once, from two drivers, all finish', async () => {
    const drivers = [context.driver(), context.driver()];
    const results = await Promise.all(
      range(40).map((i) => drivers[i % 2].rows(`SELECT count(DISTINCT id % ${i + 1}) FROM range(1000)`)),
    );
    expect(results).toEqual(range(40).map((i) => [[i + 1]]));
  });

  test("a short query is not kept waiting by another driver's long one", async () => {
    const [greedy, other] = [context.driver(), context.driver()];
    const aborter = new AbortController();
    const many = Promise.allSettled(
      range(50).map(() => greedy.quern.from(scriptedTable(4, 10, { delay: 50 })).collect(aborter)),
    );
    await greedy.next('taskFinished');
    await other.rows('SELECT max(id) FROM range(100)');
    expect(greedy.seen('taskFinished').length).toBeLessThan(100);
    aborter.abort();
    await many;
  });

  test('the status shows a running query, Redis never sees its source, and cancelling frees all', async () => {
    const driver = context.driver();
    const monitor = await redis.monitor();
    const commands: string[] = [];
    monitor.on('monitor', (_, args) => commands.push(args.join(' ')));
    const aborter = new AbortController();
    const table = scriptedTable(4, 10, { waitsFor: join(context.folder, 'never'), secret: 'open-sesame' });
    const outcome = driver.quern
      .from(table)
      .collect(aborter)
      .catch((error) => error);
    const { query, worker } = await driver.next('taskStarted');
    await eventually(async () => expect(await status()).toMatch(new RegExp(`Tasks[^]*${query}.*${worker}`)));

    const { address } = context.pool.worker(worker);
    const response = await fetch(`${address}/blocks`, {
      method: 'POST',
      headers: { authorization: `Bearer ${query}` },
    });
    expect([new URL(address).hostname, response.status]).toEqual(['127.0.0.1', 401]);

    aborter.abort();
    expect(await outcome).toMatchObject({ name: 'AbortError' });
    await expectNothingHeld();
    monitor.disconnect();
    expect(commands.join()).toContain('"attempt"');
    expect(commands.join()).not.toContain('open-sesame');
  });

  test("a confined query's time limit stops a worker's loop that never pauses", async () => {
    const confined = context.driver().quern.child({ confine: { timeout: 1000 } });
    const sql = `SELECT aggregate(a, 0L, (s, x) -> aggregate(a, s, (u, y) -> u + y))
      FROM (SELECT sequence(id, 900000) AS a FROM range(1))`;
    await expect(confined.sql(sql).collect()).rejects.toMatchObject({ code: 'TIME_LIMIT_EXCEEDED' });
    await expectNothingHeld();
  });

  const program = (body: string) => [
    '--input-type=module',
    '-e',
    `import { Quern } from 'quern'; const quern = new Quern({ cluster: '${context.pool.url}' }); ${body}`,
  ];

  test('a driver with a cache and an unfinished iterator lets its process end', async () => {
    const { stdout } = await run(
      process.execPath,
      program(
        "const ids = quern.sql('FROM range(5)').cache(); await ids.toLocalIterator().next(); console.log(await ids.count());",
      ),
    );
    expect(stdout).toBe('5\n');
  });

  test('the death of a driver stops its tasks, and frees its keys and blocks', async () => {
    const child = spawn(
      process.execPath,
      program("await quern.sql('SELECT sum(hash(id)) FROM range(100000000000000)').collect();"),
    );
    await eventually(async () => expect(await redis.scard('quern:drivers')).toBe(1)).finally(() =>
      child.kill('SIGKILL'),
    );
    await expectNothingHeld();
  });
});
