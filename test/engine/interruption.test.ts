import { setTimeout } from 'node:timers/promises';
import { Quern } from 'quern';

const DIGITS = `(VALUES ${Array.from({ length: 100 }, (_, i) => `(${i})`)})`;
const NUMBERS = `SELECT a.col1 * 10000 + b.col1 * 100 + c.col1 AS n FROM ${DIGITS} a, ${DIGITS} b, ${DIGITS} c WHERE a.col1 < 40`;
const WIDE = "n || ' is a row that takes up a good deal of room, once it has been written out as text in full'";

describe.each([1, 3])('with %i threads', (threads) => {
  // Chunks this long do not fit when their rows are wide.
  const quern = new Quern({ threads, memoryLimit: '24MB', batchSize: 32_768 });
  let cached = 0;
  beforeAll(async () => {
    await quern.execute(`CACHE TABLE numbers AS ${NUMBERS}`);
    await setTimeout(200);
    cached = memoryInUse();
  });
  afterAll(() => quern.close());

  const run = (sql: string, signal?: AbortSignal) => quern.sql(sql).collect({ rowMode: 'array', signal });

  const memoryInUse = () => Atomics.load(Reflect.get(quern, 'session').engine.scheduler.memoryInUse, 0);

  /** Other threads give their blocks back when a message tells them to. */
  async function expectNoMemoryInUse(): Promise<void> {
    for (let tries = 0; tries < 500 && memoryInUse() > cached; tries++) await setTimeout(10);
    expect(memoryInUse()).toBeLessThanOrEqual(cached);
  }

  async function expectRecovery(interrupt: () => Promise<void>): Promise<void> {
    await interrupt();
    await expectNoMemoryInUse();
    expect(await run('SELECT count(DISTINCT n % 50000) FROM numbers')).toEqual([[50_000]]);
  }

  test.each([
    ['one huge group', `SELECT collect_list(${WIDE}) FROM numbers`],
    [
      'a join on one key',
      `WITH w AS (SELECT ${WIDE} AS s, n < 0 AS k FROM numbers) SELECT 1 FROM w a JOIN w b ON a.k = b.k AND a.s < b.s`,
    ],
  ])('%s stops at the memory limit, and gives its memory back', (_, sql) =>
    expectRecovery(() =>
      expect(run(sql).then(() => 'finished')).rejects.toMatchObject({ code: 'MEMORY_LIMIT_EXCEEDED' }),
    ),
  );

  test.each([
    ['a join that gives many rows', 'SELECT max(a.n - b.n) FROM numbers a, numbers b'],
    ['a join that gives none', 'SELECT count(*) FROM numbers a JOIN numbers b ON a.n + b.n < 0'],
    ['a join on one key', 'SELECT count(*) FROM numbers a JOIN numbers b ON a.n % 1 = b.n % 1 AND a.n + b.n < 0'],
    ['an anti join', 'SELECT count(*) FROM numbers a ANTI JOIN numbers b ON a.n + b.n < 0'],
  ])('%s can be cancelled', (_, sql) =>
    expectRecovery(() => expect(run(sql, AbortSignal.timeout(40))).rejects.toMatchObject({ name: 'TimeoutError' })),
  );

  test('a signal that has already fired starts nothing', () => {
    const reason = new Error('Stop');
    return expect(run('SELECT 1', AbortSignal.abort(reason))).rejects.toBe(reason);
  });

  test('an error in one row ends the query, and no other', () =>
    expectRecovery(async () => {
      const [failing, sound] = [run('SELECT sum(1 / (n - 399999)) FROM numbers'), run('SELECT max(n) FROM numbers')];
      await expect(failing).rejects.toMatchObject({ code: 'DIVIDE_BY_ZERO' });
      expect(await sound).toEqual([[399_999]]);
    }));
});
