import { scratchFolders, sessionOf } from './support.ts';

const newFolder = scratchFolders();

const ROWS = `SELECT int(id * 7919 % 5000) k, id v, 'row ' || id % 977 s, int(id % 3) p FROM range(:count)`;
const rows = (count: number): string => ROWS.replace(':count', String(count));

describe.each(['memory', 'a warehouse'])('in %s', (place) => {
  const open = (options = {}) => sessionOf({ ...options, ...(place !== 'memory' && { warehouse: newFolder() }) });

  test('bucketed tables are grouped and joined in place on threads, with the answers of plain ones', async () => {
    const run = open({ threads: 2 });
    await run(`CREATE TEMP VIEW plain AS ${rows(160_000)}`);
    await run('CREATE TABLE a CLUSTERED BY (k) SORTED BY (k) INTO 6 BUCKETS AS TABLE plain');
    await run.quern.sql('SELECT k, v FROM plain WHERE v < 20000').write.bucketBy(3, 'K').saveAsTable('b');
    const [grouped, joined] = [
      'SELECT k, count(*) n, max(s) FROM a GROUP BY k',
      'SELECT s, b.v n FROM a JOIN b USING (k)',
    ];
    for (const query of [grouped, joined]) {
      expect(await run.quern.sql(query).explain()).not.toMatch(/Exchange|partial/);
      const digest = `SELECT count(*), sum(hash(*)) FROM (${query})`;
      expect(await run(digest)).toEqual(
        await run(`WITH a AS (TABLE plain), b AS (SELECT k, v FROM plain WHERE v < 20000) ${digest}`),
      );
    }
    expect(await run('SELECT count(*) FROM a WHERE k = 77')).toEqual(['32']);
    expect(await run.quern.sql('SELECT * FROM a WHERE k = 77').explain()).toContain('buckets=1/6');
    await run.quern.close();
  });

  test('a second write ends the order of the buckets, and OPTIMIZE brings it back', async () => {
    const run = open();
    const query = 'SELECT k, count(*) FROM t GROUP BY k';
    const streams = async () => (await run.quern.sql(query).explain()).includes('StreamingAggregate');
    await run(`CREATE TABLE t CLUSTERED BY (k) SORTED BY (k DESC) INTO 2 BUCKETS AS ${rows(10_000)}`);
    expect(await streams()).toBe(true);
    await run(`INSERT INTO t ${rows(10_000)}`);
    expect(await streams()).toBe(false);
    const expected = (await run(query)).sort();
    await run('OPTIMIZE t');
    expect(await streams()).toBe(true);
    expect((await run(query)).sort()).toEqual(expected);
  });

  test('a query takes the projection that suits it, if that has its columns', async () => {
    const run = open({ threads: 2 });
    await run(`CREATE TABLE t AS ${rows(300_000)};
      CREATE PROJECTION by_key ON t (v, k) ORDER BY k UNSEGMENTED;
      CREATE PROJECTION spread ON t (s, k) SEGMENTED BY HASH(s) INTO 4 BUCKETS`);
    const planOf = (query: string) => run.quern.sql(query).explain();
    expect(await planOf('SELECT v FROM t WHERE k = 5')).toContain('Scan t projection by_key');
    expect(await run('SELECT count(*), sum(v) FROM t WHERE k = 5')).toEqual(
      await run(`SELECT count(*), sum(v) FROM (${rows(300_000)}) WHERE k = 5`),
    );
    expect(await planOf('SELECT v FROM t ORDER BY k')).not.toContain('Sort');
    expect(await planOf('SELECT rank() OVER (PARTITION BY s ORDER BY k) FROM t')).toMatch(
      /Window.*\s+Scan t projection spread/,
    );
    expect(await planOf('SELECT p FROM t WHERE k = 5')).not.toContain('projection');
    await run('DROP PROJECTION by_key ON t');
    expect(await planOf('SELECT v FROM t WHERE k = 5')).not.toContain('projection');
    await run.quern.close();
  });

  test('every write keeps a projection in step, even with rows that are random', async () => {
    const run = open();
    await run(
      `CREATE TABLE t (x DOUBLE, note STRING, p INT) PARTITIONED BY (p); CREATE PROJECTION up ON t (x) ORDER BY x`,
    );
    for (const statement of [
      'INSERT INTO t SELECT rand(), NULL, id % 2 FROM range(50); INSERT INTO t SELECT rand(), NULL, 2 FROM range(9); OPTIMIZE t',
      'INSERT OVERWRITE t PARTITION (p = 1) SELECT rand(), NULL FROM range(7)',
      'INSERT INTO t SELECT * FROM t WHERE x > 1',
      'ALTER TABLE t ADD COLUMNS (extra INT DEFAULT 1)',
      'ALTER TABLE t DROP PARTITION (p = 0); OPTIMIZE t',
    ]) {
      await run(statement);
      expect(await run.quern.sql('SELECT x FROM t ORDER BY x').explain()).toContain('projection up');
      expect(await run('SELECT x FROM t ORDER BY x')).toEqual(await run('SELECT x FROM t ORDER BY x, note'));
    }
    expect(await run('SELECT count(*) FROM t')).toEqual(['16']);
    expect(await run('TRUNCATE TABLE t; SELECT x FROM t ORDER BY x')).toEqual([]);
  });

  test.each([
    ['CREATE TABLE u (a INT) CLUSTERED BY (b) INTO 2 BUCKETS', 'COLUMN_NOT_DEFINED_IN_TABLE'],
    ['CREATE TABLE u (a INT) CLUSTERED BY (a) INTO 0 BUCKETS', 'INVALID_BUCKET_COUNT'],
    ['CREATE TABLE u (a MAP<INT, INT>) CLUSTERED BY (a) INTO 2 BUCKETS', 'DATATYPE_MISMATCH.HASH_MAP_TYPE'],
    ['CREATE PROJECTION p ON t (a) ORDER BY b', 'COLUMN_NOT_DEFINED_IN_TABLE'],
    ['CREATE PROJECTION p ON t; CREATE PROJECTION P ON t', 'PROJECTION_ALREADY_EXISTS'],
    ['DROP PROJECTION p ON t', 'PROJECTION_NOT_FOUND'],
  ])('%s is refused', async (statement, code) => {
    await expect(open()(`CREATE TABLE t (a INT, b INT); ${statement}`)).rejects.toMatchObject({ code });
  });

  test.each(['CHAR(3)', 'VARCHAR(3)'])('a partition of %s is found by the value as it is stored', async (type) => {
    const run = open();
    await run(`CREATE TABLE t (v INT, p ${type}) PARTITIONED BY (p); INSERT INTO t VALUES (1, 'a'), (2, 'bcd');
      INSERT OVERWRITE t PARTITION (p = 'a') VALUES (3); INSERT OVERWRITE t PARTITION (p = 'bcd  ') VALUES (4);
      TRUNCATE TABLE t PARTITION (p = 'bcde')`);
    expect(await run('SELECT v FROM t ORDER BY v')).toEqual(['3', '4']);
    expect(await run("ALTER TABLE t DROP PARTITION (p = 'a'); SELECT v FROM t")).toEqual(['4']);
  });

  test('saveAsTable follows its mode, and appends by name', async () => {
    const run = open();
    const { write } = run.quern.sql("SELECT 1 a, 'x' b");
    expect(await write.mode('append').bucketBy(2, 'a').saveAsTable('t')).toEqual({ rowCount: 1 });
    await expect(write.saveAsTable('t')).rejects.toMatchObject({ code: 'TABLE_OR_VIEW_ALREADY_EXISTS' });
    await expect(write.mode('append').bucketBy(3, 'a').saveAsTable('t')).rejects.toMatchObject({
      code: 'TABLE_LAYOUT_MISMATCH',
    });
    expect(await write.mode('ignore').saveAsTable('t')).toEqual({ rowCount: 0 });
    await run.quern.sql("SELECT 'y' b, 2 a").write.mode('append').saveAsTable('t');
    await run.quern.sql('SELECT a + 1 c, b FROM t').write.mode('overwrite').saveAsTable('default.t');
    expect(await run('SELECT * FROM t ORDER BY c')).toEqual(['2 | "x"', '3 | "y"']);
    await expect(write.bucketBy(2, 'a').save(newFolder())).rejects.toThrow('saveAsTable');
  });
});

test('a cached table can be bucketed', async () => {
  const run = sessionOf({ threads: 2 });
  await run(`CACHE TABLE c CLUSTERED BY (s) INTO 8 BUCKETS AS ${rows(50_000)}`);
  const query = 'SELECT s, sum(v) FROM c GROUP BY s';
  expect(await run.quern.sql(query).explain()).not.toMatch(/Exchange|partial/);
  expect((await run(query)).sort()).toEqual((await run(`WITH c AS (${rows(50_000)}) ${query}`)).sort());
  await run.quern.close();
});
