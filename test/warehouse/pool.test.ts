import { operatorsOf } from '../support/profiles.ts';
import { LocalPool } from '../support/servers/pool.ts';
import { REDIS_SERVER } from '../support/servers/redis.ts';
import { isAvailable } from '../support/servers/server.ts';
import { scratchFolders, sessionOf } from './support.ts';

const newFolder = scratchFolders();

(isAvailable(REDIS_SERVER, 'Redis', 'apt-get install redis-server') ? test : test.skip)(
  'workers write and read buckets, stored or cached, and move only a side that has none',
  async () => {
    const [pool, warehouse] = [await LocalPool.start(2), newFolder()];
    const run = sessionOf({
      warehouse,
      cluster: pool.url,
      sharedPaths: [warehouse],
      pool: { taskRows: 1000, localityWait: 60_000 },
      joinMethod: 'shuffle_hash',
    });
    const local = sessionOf({ warehouse });
    try {
      await run(`CREATE TABLE plain AS SELECT id % 9000 k, id v FROM range(30000);
        CREATE TABLE a CLUSTERED BY (k) INTO 8 BUCKETS AS TABLE plain;
        CREATE TABLE b CLUSTERED BY (k) INTO 4 BUCKETS AS TABLE plain;
        CACHE TABLE c CLUSTERED BY (k) INTO 4 BUCKETS AS TABLE plain`);
      for (const [query, exchanges] of [
        ['SELECT k, count(*) FROM a GROUP BY k', 0],
        ['SELECT * FROM a JOIN b USING (k)', 0],
        ['SELECT * FROM a JOIN c USING (k)', 0],
        ['SELECT * FROM a JOIN plain USING (k)', 1],
      ] as const) {
        const { root, tasks } = await run.quern.sql(query).profile();
        expect(operatorsOf(root).filter(({ description }) => /Exchange|partial/.test(description))).toHaveLength(
          exchanges,
        );
        expect([query, tasks.filter(({ worker }) => worker === undefined)]).toEqual([query, []]);
        const digest = `SELECT count(*), sum(hash(*)) FROM (${query})`;
        expect(await run(digest)).toEqual(
          await local(`WITH a AS (TABLE plain), b AS (TABLE plain), c AS (TABLE plain) ${digest}`),
        );
      }
      const workersOf = async (query: string) => {
        const { tasks } = await run.quern.sql(query).profile();
        return tasks.map(({ worker, rows }) => `${worker} ${rows}`).sort();
      };
      const localities = new Set<string>();
      run.quern.poolEvents.subscribe((event) => event.kind === 'taskStarted' && localities.add(event.locality));
      const byKey = 'SELECT k, count(*) FROM c GROUP BY k';
      expect(await workersOf(byKey)).toEqual(await workersOf(byKey));
      expect([...localities]).toEqual(['node']);

      const lookUp = await run.quern.sql('SELECT v FROM a WHERE k = 5').profile();
      expect(lookUp.tasks).toEqual([expect.objectContaining({ rows: 4, thread: 0 })]);
      expect(lookUp.tasks[0].worker).toBeUndefined();
    } finally {
      await run.quern.close();
      await pool.stop();
    }
  },
  60_000,
);
