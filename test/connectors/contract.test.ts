import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { jest } from '@jest/globals';
import { Quern, QuernError } from 'quern';
import { CONTRACT_VERSION, defineFormat, Int, retryable, schemaOf } from 'quern/connector';
import { checkConnector } from 'quern/testing';
import { z } from 'zod';
import { scratchFiles } from '../support/scratch-files.ts';

const quern = new Quern({ threads: 1 });
afterAll(() => quern.close());

const numbered = (count: number) => Array.from({ length: count }, (_, n) => ({ n }));
const arrays = (frame) => frame.collect({ rowMode: 'array' });
const failure = (code: string, text = '') => ({ code, message: expect.stringContaining(text) });

describe('a schema and a generator', () => {
  test('make a source', async () => {
    const squares = quern.from({
      schema: z.object({ n: z.int(), square: z.int() }),
      async *rows() {
        for (let n = 0; n < 20_000; n++) yield { n, square: n * n };
      },
    });
    expect(await squares.filter((c) => c.n.gt(19_998)).collect()).toEqual([{ n: 19_999, square: 399_960_001 }]);
    expect(await squares.count()).toBe(20_000);
  });

  test('are asked for columns and fields by name, with values as in a row', async () => {
    const rows = jest.fn(() => [{ p: { home: { city: 'Oslo' } } }]);
    const schema = 'day DATE, price DECIMAL(5,2), p STRUCT<name STRING, home STRUCT<city STRING, zip INT>>';
    const people = quern.from({ schema, rows, pushdown: () => 'exact' });
    const query = quern.sql`SELECT p.home.city FROM ${people} WHERE day = '2024-02-29' AND price < 1.50 LIMIT 3`;
    expect(await query.collect()).toEqual([{ city: 'Oslo' }]);
    expect(rows.mock.calls[0][0]).toMatchObject({
      columns: ['p'],
      fields: [{ column: 'p', path: ['home', 'city'] }],
      filters: [
        { column: 'day', value: '2024-02-29' },
        { column: 'price', op: '<', value: '1.50' },
      ],
      limit: 3,
    });
  });

  test('may be endless, and are ended with the query', async () => {
    let isEnded = false;
    function* rows() {
      try {
        for (let n = 0; ; n++) yield { n };
      } finally {
        isEnded = true;
      }
    }
    expect(await quern.from({ schema: 'n INT', rows }).filter('n % 7 = 6').take(2)).toEqual([{ n: 6 }, { n: 13 }]);
    expect(isEnded).toBe(true);
  });

  test.each([
    ['ends early', { rows: ({ signal }) => once(signal, 'abort').then(() => []) }],
    ['ignores it', { rows: () => new Promise(() => {}) }],
    [
      'scans columns, and ends early',
      {
        async *scan({ signal }) {
          yield* await once(signal, 'abort').then(() => []);
        },
      },
    ],
  ])('give no result after an abort, if the source %s', async (_, parts) => {
    const counting = quern.from({ schema: schemaOf({ n: Int }), ...parts }).count({ signal: AbortSignal.timeout(50) });
    await expect(counting).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  test.each([
    [{ rows: async () => [{ n: 'one' }] }, failure('VALUE_TYPE_MISMATCH', "In a row of feed, `n`: 'one'")],
    [{ rows: () => [7] }, failure('INVALID_ROW', 'feed gave 7')],
    [{ rows: () => JSON.parse('{') }, failure('SOURCE_FAILED', 'Reading feed')],
    [{ rows: () => [], requires: ['m'] }, failure('INVALID_ARGUMENT', 'feed has no column `m`')],
    [{ rows: () => [], contract: CONTRACT_VERSION + 1 }, failure('CONNECTOR_VERSION_MISMATCH', 'feed')],
    [{}, failure('INVALID_ARGUMENT', '`rows` or `scan`')],
  ])('get a clear error: %#', async (parts, error) => {
    await expect(quern.from(() => ({ name: 'feed', schema: 'n INT', ...parts })).collect()).rejects.toMatchObject(
      error,
    );
  });
});

describe('aggregates', () => {
  const sales = Array.from({ length: 30 }, (_, n) => ({ k: n % 4 ? `k${n % 3}` : null, n: n % 5 ? n : null }));
  // Each row is given as a group of its own, which leaves the merging to Quern.
  const source = {
    name: 'sales',
    schema: 'k STRING, n DECIMAL(4,1)',
    rows: () => sales,
    aggregate: ({ aggregates }) => ({
      rows: () =>
        sales.map((row) => {
          const result = ({ name, column }) => (name === 'count' ? Number(row[column] !== null) : row[column]);
          return { ...row, ...Object.fromEntries(aggregates.map((each) => [each.as, result(each)])) };
        }),
    }),
  };

  test('are offered, and merged', async () => {
    const plan = await quern.sql`SELECT k, count(*), avg(n) FROM ${quern.from(source)} GROUP BY k`.explain();
    expect(plan).toMatch(/Scan sales grouped \[k, count\(\*\)\S*, sum\(n\)\S*, count\(n\)/);
    await checkConnector((each) => each.from(source), { queries: 40 });
  });

  test('of no rows give one row', async () => {
    const empty = quern.from({ ...source, aggregate: () => ({ rows: () => [] }) });
    expect(await arrays(quern.sql`SELECT count(*), max(n) FROM ${empty}`)).toEqual([[0, null]]);
  });
});

describe('a required filter', () => {
  const prices = quern.from({
    name: 'prices',
    schema: 'id INT, price INT',
    statistics: { rowCount: 4 },
    requires: ['id'],
    lookups: [{ column: 'id', batchSize: 2 }],
    pushdown: ({ kind, column }) => (kind === 'in' && column === 'id' ? 'exact' : 'unsupported'),
    rows: ({ filters: [{ values }] }) => values.map((id) => ({ id, price: 10 * id })),
  });

  test('is met by a condition, or by the keys of a join', async () => {
    expect(await arrays(quern.sql`SELECT price FROM ${prices} WHERE id IN (1, 3)`)).toEqual([[10], [30]]);
    const orders = quern.createDataFrame(numbered(100), 'n INT');
    for (const join of ['JOIN', 'LEFT JOIN']) {
      orders.createOrReplaceTempView('orders');
      prices.createOrReplaceTempView('prices');
      expect(await arrays(quern.sql(`SELECT sum(price) FROM orders ${join} prices ON n = id`))).toEqual([[49_500]]);
    }
  });

  test.each(['true', 'price = 10', 'id > 1'])('is not met by %s', async (condition) => {
    await expect(prices.filter(condition).count()).rejects.toMatchObject(failure('REQUIRED_FILTER_MISSING', '`id`'));
  });
});

describe('a source that can be read once', () => {
  function queue() {
    const left = numbered(5).values();
    return quern.from({ name: 'queue', schema: 'n INT', readsOnce: true, rows: () => left });
  }

  test('streams if it is read once, and refuses a second query', async () => {
    const rows = queue();
    expect(await rows.explain()).toContain('Scan queue');
    expect(await rows.count()).toBe(5);
    await expect(rows.count()).rejects.toMatchObject(failure('SOURCE_ALREADY_READ', 'queue'));
  });

  test.each([
    ['SELECT count(*) FROM q a JOIN q b ON a.n < b.n', 10],
    ['SELECT count(*) FROM q WHERE n > (SELECT avg(n) FROM q)', 2],
    ['WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT q.n FROM r JOIN q ON q.n = r.n + 1) SELECT max(n) FROM r', 4],
  ])('is spooled for %s', async (text, answer) => {
    queue().createOrReplaceTempView('q');
    expect(await arrays(quern.sql(text))).toEqual([[answer]]);
  });

  test('is spooled for a restart', async () => {
    const files = scratchFiles('csv');
    const late = quern.read.csv(files.save(`m\n${'1\n'.repeat(50)}1.5\n`), { sampleRows: 5, header: true });
    const query = quern.sql`SELECT /*+ BROADCAST(q) */ count(*) FROM ${queue()} q JOIN ${late} ON n < m`;
    expect(await arrays(query).finally(files.remove)).toEqual([[52]]);
  });
});

describe('a retryable error', () => {
  /** Six pages of two rows. It fails just before each row of `faults`, once for each time that it is listed. */
  const flaky = (faults: number[], { resumes = true, delay = 0 } = {}) =>
    quern.from({
      name: 'flaky',
      schema: 'n INT',
      *rows({ cursor = 0, checkpoint }) {
        for (let n = cursor; n < 12; n += 2) {
          if (resumes) checkpoint(n);
          for (const row of [n, n + 1]) {
            if (faults[0] === row) throw retryable(new Error(`busy at ${faults.shift()}`), delay);
            yield row % 2 ? [{ n: row }] : { n: row };
          }
        }
      },
    });

  test.each([
    ['before any row', [0, 0, 0], { resumes: false }],
    ['at and between checkpoints, many times', [0, 1, 2, 3, 3, 4, 7, 8, 11], {}],
    ['with no checkpoints', [6], { resumes: false }],
  ])('%s leaves each row once', async (_, faults, options) => {
    expect(await flaky(faults, options).collect()).toEqual(numbered(12));
    expect(faults).toEqual([]);
  });

  test.each([
    [[4, 4, 4, 4, 4], {}, 'Reading flaky failed: busy at 4 (it was tried 5 times)'],
    [[6, 8], { resumes: false }, 'cannot go on'],
    [[0], { delay: 3_600_000 }, 'a wait of over 60 s'],
  ])('is given up on: %j', async (faults, options, text) => {
    await expect(flaky(faults, options).collect()).rejects.toMatchObject(failure('SOURCE_FAILED', text));
  });

  test('is waited for, until the query is aborted', async () => {
    const waiting = flaky([0], { delay: 50_000 }).collect({ signal: AbortSignal.timeout(100) });
    await expect(waiting).rejects.toMatchObject({ name: 'TimeoutError' });
  });
});

test('a catalog is attached', async () => {
  const table = ([name]) => ({ schema: 'name STRING', rows: () => [{ name }] });
  await quern.attach('crm', { tableNames: () => ['leads', 'deals'], table });
  expect(await arrays(quern.sql('SELECT * FROM crm.leads, crm.deals'))).toEqual([['leads', 'deals']]);
});

test('a format is read by name, with its options checked', async () => {
  const series = defineFormat({
    options: z.object({ size: z.coerce.number().int() }),
    read: ({ options }) => ({ schema: 'n INT', rows: () => numbered(options.size) }),
  });
  const reader = new Quern({ formats: { series } }).read.format('Series');
  expect(await reader.option('SIZE', '3').load().count()).toBe(3);
  await expect(reader.option('sise', 3).load().count()).rejects.toMatchObject(failure('INVALID_ARGUMENT', '`size`'));
  await expect(reader.option('size', 'x').load().count()).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', 'not valid'),
  );
});

test('a connector may bring its own copy of the package', async () => {
  const folder = mkdtempSync(resolve('dist/copy-'));
  cpSync('dist/bundle', folder, { recursive: true });
  const other = await import(join(folder, 'connector.js')).finally(() => rmSync(folder, { recursive: true }));
  expect(other.QuernError).not.toBe(QuernError);
  const faults = [other.retryable(new Error('busy'))];
  const schema = other.schemaOf({ s: other.Text });
  function* scan() {
    if (faults.length > 0) throw faults.pop();
    yield other.batchOfColumns(1, [other.columnOf(other.Text, ['oak'])]);
  }
  const frame = quern.from({ schema, scan });
  expect(await frame.filter("s = 'oak'").collect()).toEqual([{ s: 'oak' }]);
  faults.push(other.defineError('QUOTA', () => 'Over quota.')({}));
  await expect(frame.collect()).rejects.toMatchObject({ code: 'QUOTA' });
});
