import { Quern } from 'quern';
import { operatorsOf } from '../support/profiles.ts';

const quern = new Quern({ threads: 2 });
afterAll(() => quern.close());

const ORDERS = 300_000;
const JOIN = `SELECT c.region, count(*) AS n FROM orders o JOIN customers c ON o.customer = c.id
  WHERE c.id % 10 = 0 GROUP BY c.region`;

beforeAll(async () => {
  await quern.execute(`CACHE TABLE orders AS SELECT id, id % 1000 AS customer FROM range(${ORDERS})`);
  await quern.execute('CACHE TABLE customers AS SELECT id, id % 4 AS region FROM range(1000)');
});

const explained = async (mode, sql = JOIN) => (await (await quern.execute(`EXPLAIN ${mode} ${sql}`)).first()).plan;

test.each(['extended', 'cost', 'rules'])('EXPLAIN %s is the same in SQL and as a method', async (mode) => {
  expect(await explained(mode)).toBe(await quern.sql(JOIN).explain(mode));
});

test('EXTENDED has the plan at each step', async () => {
  const text = await explained('EXTENDED');
  for (const mode of ['analyzed', 'optimized', 'physical']) expect(text).toContain(await quern.sql(JOIN).explain(mode));
});

test('COST lists the ways to join, and marks the one in the plan', async () => {
  const [plan, choices] = (await explained('COST')).split('== Join Choices ==');
  expect(plan).toMatch(/Scan cached orders .*\(rows≈300,000, cost≈[\d.]+ ms\)/);
  expect(choices.match(/^ {2}\* .*/gm)).toEqual([
    expect.stringContaining('BroadcastHashJoin probe=[cached orders] build=[cached customers]'),
  ]);
  expect(choices).toContain('BroadcastHashJoin probe=[cached customers] build=[cached orders]');
  expect(choices).toContain('ShuffleHashJoin');
});

test('RULES says which rule changed what', async () => {
  expect(await explained('RULES', 'SELECT id FROM customers WHERE id > 1 + 1')).toMatch(
    /== FoldConstants ==\n- Filter .*1 \+ 1.*\n- {3}Scan cached customers.*\n\+ Filter \(id > 2\)/,
  );
});

test('only ANALYZE runs the query', async () => {
  const failing = 'SELECT 1 / region FROM customers';
  for (const mode of ['', 'FORMATTED', 'EXTENDED', 'COST', 'RULES']) await explained(mode, failing);
  await expect(explained('ANALYZE', failing)).rejects.toMatchObject({ code: 'DIVIDE_BY_ZERO' });
  expect(await explained('ANALYZE')).toMatch(/HashJoin .*\(rows=30,000, estimated [\d,]+.*; time=[\d.]+ ms\)/);
});

test('an unknown mode is refused', () =>
  expect(quern.sql(JOIN).explain('fast')).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' }));

test('a profile counts each row once, on whichever thread it ran', async () => {
  const query = quern.sql('SELECT sum(o.id + c.region) FROM orders o JOIN customers c ON o.customer = c.id');
  let profile = await query.profile();
  // A worker takes part only once it has started.
  while (new Set(profile.tasks.map(({ thread }) => thread)).size < 2) profile = await query.profile();

  expect(JSON.parse(JSON.stringify(profile))).toEqual(profile);
  const operators = operatorsOf(profile.root);
  const named = (start) => operators.find(({ description }) => description.startsWith(start));
  expect(named('Scan cached orders')).toMatchObject({ rows: ORDERS, source: { columns: ['id', 'customer'] } });
  expect(named('Scan cached orders').source.bytes).toBeGreaterThanOrEqual(3 * ORDERS);
  expect(named('Exchange broadcast').rows).toBe(1000);
  expect(named('BroadcastHashJoin').rows).toBe(ORDERS);
  expect(profile.root.rows).toBe(1);

  const busy = profile.tasks.reduce((sum, { start, end }) => sum + end - start, 0);
  const charged = operators.reduce((sum, { time }) => sum + time, 0);
  expect(charged).toBeGreaterThan(0);
  expect(charged).toBeLessThanOrEqual(busy + 0.01);
});

test('an action gives its rows and its profile from one run', async () => {
  const profiles = [];
  const rows = await quern.sql('SELECT id FROM orders LIMIT 7').collect({ onProfile: (p) => profiles.push(p) });
  expect(rows).toHaveLength(7);
  expect(profiles.map(({ root }) => root.rows)).toEqual([7]);
});

test('a stage that is read twice is listed once', async () => {
  const sql = `WITH t AS (SELECT customer, sum(id) AS s FROM orders GROUP BY customer)
    SELECT * FROM t WHERE s = (SELECT max(s) FROM t)`;
  const operators = operatorsOf((await quern.sql(sql).profile()).root);
  expect(operators.filter(({ source }) => source)).toMatchObject([{ rows: ORDERS }]);
  expect(operators.filter(({ isReused }) => isReused)).toMatchObject([{ rows: 1000, children: [] }]);
});

test('a tiny table stays the build side, however few rows a join is expected to give', async () => {
  const sql = `SELECT * FROM orders o JOIN customers c ON o.customer = c.id JOIN range(25) r ON c.region + o.id = r.id
    WHERE o.id = 7`;
  const [first] = (await explained('COST', sql)).match(/^ {2}\* .*/m);
  expect(first).toContain('build=[range(0, 25, 1)]');
});
