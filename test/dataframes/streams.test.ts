import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { col, count, Quern, window } from 'quern';
import { firstValueFrom, lastValueFrom, Subject, toArray } from 'rxjs';

const quern = new Quern({ threads: 1 });
const SCHEMA = 'at TIMESTAMP, shop INT, total DECIMAL(10,2)';
const sale = (second: number, shop = 1, total = '1.00') => ({ at: new Date(1000 * second), shop, total });
const allUpdates = (frame) => lastValueFrom(frame.updates().pipe(toArray()));
quern
  .createDataFrame([
    { shop: 1, city: 'Oslo' },
    { shop: 2, city: 'Bergen' },
  ])
  .createOrReplaceTempView('shops');

function over(events, text: string, options: object = { watermark: '5 seconds' }) {
  quern.createStream(events, SCHEMA, options).createOrReplaceTempView('sales');
  return quern.sql(text);
}

async function* inBatches(batches) {
  for (const batch of batches) yield* await setTimeout(3, batch);
}

test('filters, projections and joins give new rows', async () => {
  const events = inBatches([
    [sale(1), sale(2, 3)],
    [sale(3, 2, '9.50'), sale(4, 2, '0.00')],
  ]);
  const updates = await allUpdates(
    over(events, 'SELECT city, total FROM sales JOIN shops USING (shop) WHERE total > 0'),
  );
  expect(updates.flatMap(({ rows }) => rows)).toEqual([
    { city: 'Oslo', total: '1.00' },
    { city: 'Bergen', total: '9.50' },
  ]);
});

test('a window is updated until the watermark passes it, and later events are handed back', async () => {
  const [events, late, seen] = [new Subject(), [], []];
  const sales = quern.createStream(events, SCHEMA, { watermark: '5 seconds', onLate: (event) => late.push(event) });
  const updates = sales
    .groupBy(window(col('at'), '10 seconds'))
    .agg({ n: count('*') })
    .updates();
  const subscription = updates.subscribe(({ window: { start }, rows, isFinal }) =>
    seen.push([start / 1000, rows[0].n, isFinal]),
  );
  const until = async (holds) => {
    while (!holds()) await setTimeout(1);
  };
  await until(() => events.observed);
  for (const [second, total] of [
    [1, 1],
    [14, 2],
    [9, 3],
    [15, 5],
    [8, 5],
    [16, 6],
  ]) {
    events.next(sale(second));
    await until(() => seen.length === total);
  }
  expect(seen).toEqual([
    [0, 1, false],
    [10, 1, false],
    [0, 2, false],
    [0, 2, true],
    [10, 2, false],
    [10, 3, false],
  ]);
  expect(late).toEqual([sale(8)]);
  subscription.unsubscribe();
  await until(() => !events.observed);
});

test.each([
  'SELECT window.start, shop, count(*), sum(total), avg(total), max(string(total)) FROM sales GROUP BY window(at, :w), shop',
  'SELECT window, count(DISTINCT shop), count(DISTINCT total), median(total) FROM sales GROUP BY window(at, :w)',
  'SELECT window.end, city, collect_list(total) FROM sales JOIN shops USING (shop) GROUP BY window(at, :w), city HAVING count(*) > 1',
  "SELECT window, shop, count(*) FROM sales GROUP BY window(at, :w, '4 seconds', '1 second'), shop",
  'SELECT DISTINCT window(at, :w), shop FROM sales WHERE shop IN (SELECT shop FROM shops)',
])('final updates are the rows of the same query over a table: %s', async (template) => {
  const text = template.replace(':w', "'10 seconds'");
  const sales = fc.tuple(fc.nat(29), fc.constantFrom(1, 2, 3, null), fc.constantFrom('1.00', '2.50', null));
  const batches = fc.array(
    fc.array(
      sales.map((parts) => sale(...parts)),
      { minLength: 3 },
    ),
    { minLength: 2, maxLength: 3 },
  );
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  for (const events of fc.sample(batches, { seed: 6, numRuns: 2 })) {
    const updates = await allUpdates(over(inBatches(events), text, { watermark: '1 minute' }));
    quern.createDataFrame(events.flat(), SCHEMA).createOrReplaceTempView('sales');
    expect(sorted(updates.flatMap(({ rows, isFinal }) => (isFinal ? rows : [])))).toEqual(
      sorted(await quern.sql(text).collect()),
    );
  }
});

test('an endless iterator is read only a little ahead, and is closed', async () => {
  let made = 0;
  const closed = new Promise((resolve) => {
    function* events() {
      try {
        for (;;) yield sale(made++);
      } finally {
        resolve(made);
      }
    }
    firstValueFrom(over(events(), 'TABLE sales').updates());
  });
  expect(await closed).toBeLessThan(150_000);
});

test('the events before a failure are delivered', async () => {
  function* events() {
    yield sale(1);
    throw new Error('lost');
  }
  const rows = [];
  await expect(
    over(events(), 'TABLE sales')
      .updates()
      .forEach((update) => void rows.push(...update.rows)),
  ).rejects.toThrow('lost');
  expect(rows).toEqual([sale(1)]);
});

test.each([
  ['SELECT * FROM sales ORDER BY at', 'ORDER BY'],
  ['SELECT * FROM sales LIMIT 3', 'LIMIT'],
  ['SELECT shop, count(*) FROM sales GROUP BY shop', 'window(time'],
  ['SELECT * FROM shops LEFT JOIN sales USING (shop)', 'left join'],
  ['SELECT * FROM shops LEFT ANTI JOIN sales USING (shop)', 'anti join'],
  ['SELECT * FROM sales a JOIN sales b USING (shop)', 'once'],
  ['SELECT * FROM sales WHERE total > (SELECT avg(total) FROM sales)', 'subquery'],
  ['SELECT rank() OVER (ORDER BY at) FROM sales', 'OVER'],
  ['TABLE shops', 'one stream'],
  ["SELECT count(*) FROM sales GROUP BY window(at, '1 second')", 'watermark'],
])('%s says why it cannot stream', async (text, reason) => {
  await expect(allUpdates(over([], text, {}))).rejects.toMatchObject({
    code: 'UNSUPPORTED_STREAMING_OPERATION',
    message: expect.stringContaining(reason),
  });
});

test('a stream cannot be collected', () =>
  expect(over([], 'TABLE sales').collect()).rejects.toThrow('UNBOUNDED_SOURCE'));
