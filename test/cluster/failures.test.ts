import { readdirSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { range } from '../../core/collections.ts';
import { SCRIPTED_URL, scriptedTable } from './scripted.ts';
import { type Driver, describeWithRedis, eventually, usePool } from './support.ts';

const isEachIdOnce = (rows: readonly unknown[][], count: number): boolean =>
  rows.length === count && new Set(rows.map(([id]) => id)).size === count;

describeWithRedis('a pool that fails', () => {
  const context = usePool(2);

  test('a worker that keeps failing is set aside, and each of its tasks runs again alone', async () => {
    const driver = context.driver();
    const [broken] = context.pool.workers;
    const table = scriptedTable(4, 10, { failsIn: broken.pid });
    driver.quern.from(table).createOrReplaceTempView('ids');
    for (let queries = 0; queries < 200 && driver.seen('workerSetAside').length === 0; queries++) {
      expect(isEachIdOnce(await driver.rows('FROM ids'), 40)).toBe(true);
    }
    expect(driver.seen('workerSetAside')).toMatchObject([{ worker: broken.id }]);
    expect(driver.seen('taskFailed')[0]).toMatchObject({ worker: broken.id, code: 'SOURCE_FAILED' });
    expect(driver.seen('taskFinished')).toHaveLength(4 * driver.seen('stageOnWorkers').length);
    driver.events = [];
    await driver.rows('FROM ids');
    expect(driver.seen('taskStarted').filter(({ worker }) => worker === broken.id)).toEqual([]);
  });

  test("a worker's thread that crashes is replaced", async () => {
    const driver = context.driver();
    const table = scriptedTable(1, 10, { exitsOnce: join(context.folder, 'exited') });
    expect((await driver.quern.from(table).profile()).tasks).toMatchObject([{ rows: 10, retries: 1 }]);
    expect(driver.seen('taskFailed')).toMatchObject([{ code: 'THREAD_LOST' }]);
  });

  test('a straggler gets a twin, and the first to finish counts', async () => {
    const driver = context.driver();
    const [slow, quick] = context.pool.workers;
    const rows = await driver.quern.from(scriptedTable(2, 10, { delay: 300, slowIn: slow.pid })).collect();
    expect(rows.map(({ id, pid }) => [id, pid])).toEqual(range(20).map((id) => [id, quick.pid]));
    expect(driver.seen('taskStarted').map(({ cause }) => cause)).toEqual(['first', 'first', 'speculation']);
  });

  /** Shuffles ids by `key` in stage 2, and kills a worker that made some once a task that reads them has finished. */
  async function shuffleAndKill(driver: Driver, key: string): Promise<string> {
    driver.quern.from(scriptedTable(4, 20_000)).createOrReplaceTempView('ids');
    const killed = driver
      .next('taskFinished', ({ stage }) => stage === 3)
      .then(({ worker: reader }) => {
        const makers = driver.seen('taskFinished').flatMap(({ stage, worker }) => (stage === 2 ? [worker] : []));
        const victim = makers.find((worker) => worker !== reader) ?? reader;
        return context.pool
          .worker(victim)
          .kill()
          .then(() => victim);
      });
    const rows = await driver.rows(`SELECT ids.id, r.id FROM ids LEFT JOIN range(1000) r ON ${key} = r.id`);
    expect(isEachIdOnce(rows, 80_000)).toBe(true);
    return killed;
  }

  test("only a lost worker's blocks are made again", async () => {
    const driver = context.driver({ joinMethod: 'shuffle_hash' });
    const victim = await shuffleAndKill(driver, 'ids.id');
    const recomputed = driver.seen('taskStarted').filter(({ cause }) => cause === 'recomputation');
    expect(recomputed).not.toEqual([]);
    for (const { stage, task } of recomputed) {
      const first = driver.seen('taskFinished').find((event) => event.stage === stage && event.task === task);
      expect(first?.worker).toBe(victim);
    }
    expect(driver.seen('stageRolledBack')).toEqual([]);
  });

  test('a random shuffle that is partly lost after a reader has finished gives each id once', async () => {
    const driver = context.driver({ joinMethod: 'shuffle_hash' });
    await shuffleAndKill(driver, 'coin');
    expect(driver.seen('stageRolledBack')[0]).toMatchObject({ stage: 3 });
  });

  test.each([
    ['is made again alone', 'id', 1],
    ['is cached anew if its rows come out differently', 'id, coin', 2],
  ])('the lost part of a cache %s', async (_, columns, fillings) => {
    const driver = context.driver();
    driver.quern.from(scriptedTable(4, 1000)).createOrReplaceTempView('ids');
    await driver.quern.execute(`CACHE TABLE kept AS SELECT ${columns} FROM ids`);
    const [{ worker }] = driver.seen('taskFinished');
    await context.pool.worker(worker).kill();
    expect(isEachIdOnce(await driver.rows('FROM kept'), 4000)).toBe(true);
    expect(new Set(driver.seen('outputLost').map((event) => event.worker))).toEqual(new Set([worker]));
    expect(driver.seen('stageOnWorkers')).toHaveLength(2 * fillings);
  });

  test('a writer that is paused past its lease, and resumes after its retry, commits nothing', async () => {
    const driver = context.driver();
    const folder = join(context.folder, 'written');
    await mkdir(folder);
    const commits: unknown[] = [];
    let paused = 0;
    await driver.quern.sql('FROM range(10)').write.to({
      module: SCRIPTED_URL,
      localPaths: [],
      begin: () => ({ folder }),
      write: (await import(SCRIPTED_URL)).write,
      async commit(_, receipts) {
        paused = Number(readFileSync(join(folder, 'paused'), 'utf8'));
        context.pool.workers.find(({ pid }) => pid === paused)?.signal('SIGCONT');
        await eventually(() => expect(readdirSync(folder)).toHaveLength(3));
        commits.push(...receipts);
      },
      abort() {},
    });
    expect(commits).toMatchObject([{ rows: 10, pid: context.pool.workers.find(({ pid }) => pid !== paused)?.pid }]);
  });

  test('a query outlives a Redis that restarts without its data', async () => {
    const driver = context.driver();
    const restarted = driver.next('taskFinished').then(() => context.pool.redis.restart({ keepsData: false }));
    expect(await driver.quern.from(scriptedTable(4, 10, { delay: 100 })).collect()).toHaveLength(40);
    await restarted;
  });

  test('a worker that is told to stop first serves the running query', async () => {
    const driver = context.driver();
    const exited = driver.next('taskFinished').then(({ worker }) => {
      context.pool.worker(worker).signal('SIGTERM');
      return context.pool.worker(worker).exited;
    });
    expect(await driver.quern.from(scriptedTable(4, 10, { delay: 400 })).collect()).toHaveLength(40);
    expect(await exited).toBe(0);
    expect([...driver.seen('taskFailed'), ...driver.seen('outputLost')]).toEqual([]);
  });
});
