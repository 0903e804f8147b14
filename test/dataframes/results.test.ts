import { setTimeout } from 'node:timers/promises';
import { Quern } from 'quern';
import { firstValueFrom, from, lastValueFrom, take, throwError, toArray } from 'rxjs';

const quern = new Quern({ threads: 1 });
const ROWS = [
  { id: 1, name: 'a', big: 2n ** 62n + 1n, tags: ['x'] },
  { id: 2, name: null, big: 2n ** 61n, tags: [] },
];
const endless = () => quern.sql('SELECT id FROM range(100000000000)');

test('results come as columns, as Arrow and as an Observable', async () => {
  const frame = quern.createDataFrame(ROWS);
  expect(await frame.toColumns()).toEqual({
    id: [1, 2],
    name: ['a', null],
    big: ROWS.map((row) => row.big),
    tags: [['x'], []],
  });
  expect(await lastValueFrom(frame.toObservable().pipe(toArray()))).toEqual(ROWS);
  const table = await frame.toArrow();
  expect([...table.getChild('big')]).toEqual(ROWS.map((row) => row.big));
  expect([...table.getChild('name')]).toEqual(['a', null]);
  expect([...table.getChild('tags').get(0)]).toEqual(['x']);
});

test('Arrow tables have all batches, or none', async () => {
  const table = await quern.sql('SELECT id FROM range(100000)').toArrow();
  expect([table.numRows, table.getChild('id').get(99_999)]).toEqual([100_000, 99_999n]);
  const empty = await quern.sql('SELECT id FROM range(0)').toArrow();
  expect([empty.numRows, empty.schema.names]).toEqual([0, ['id']]);
});

test('unsubscribing ends the query and closes its source', async () => {
  const closed = new Promise((close) => {
    const source = quern.from({
      schema: [],
      close,
      *scan() {
        for (;;) yield { rowCount: 1000 };
      },
    });
    source.selectExpr('1 AS n').toObservable().pipe(take(3)).subscribe();
  });
  await expect(closed).resolves.toBeUndefined();
});

test.each([
  ['collect', (frame, options) => frame.collect(options)],
  ['toColumns', (frame, options) => frame.toColumns(options)],
  ['toArrow', (frame, options) => frame.toArrow(options)],
  ['toObservable', (frame, options) => firstValueFrom(frame.toObservable(options))],
  ['toBatches', (frame, options) => frame.toBatches(options).next()],
  ['count', (frame, options) => frame.count(options)],
])('%s reports progress and can be aborted', async (_, act) => {
  const aborter = new AbortController();
  const options = { signal: aborter.signal, onProgress: () => aborter.abort(new Error('enough')) };
  await expect(act(endless().filter('hash(id) = 1 AND hash(id + 1) = 1'), options)).rejects.toThrow('enough');
});

test('progress rises to 1, and a throw from its callback fails the query', async () => {
  const fractions = [];
  await quern
    .sql('SELECT id % 3, count(*) FROM range(500000) GROUP BY 1')
    .collect({ onProgress: ({ fraction }) => fractions.push(fraction) });
  expect([fractions[0], fractions.at(-1)]).toEqual([0, 1]);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  let reports = 0;
  const onProgress = () => {
    if (++reports === 2) throw new Error('no bar');
  };
  await expect(endless().selectExpr('max(hash(id))').collect({ onProgress })).rejects.toThrow('no bar');
});

test.each([
  ['a Set', () => new Set(ROWS)],
  ['an iterator', () => ROWS.values()],
  ['an Observable', () => from(ROWS)],
  [
    'an async generator',
    async function* () {
      for (const row of ROWS) yield await setTimeout(1, row);
    },
  ],
])('rows come from %s, for any number of queries', async (_, feed) => {
  const frame = quern.createDataFrame(feed());
  expect(await Promise.all([frame.collect(), frame.count()])).toEqual([ROWS, 2]);
  expect(await frame.collect()).toEqual(ROWS);
});

test('a source that fails, stalls or gives no objects says so', async () => {
  await expect(quern.createDataFrame(throwError(() => new Error('lost'))).collect()).rejects.toThrow('lost');
  await expect(quern.createDataFrame(from([{ a: 1 }, null])).collect()).rejects.toThrow(
    'Element 1 of the array is null',
  );
  await expect(quern.createDataFrame(new Set([{ a: 1 }, null])).collect()).rejects.toThrow('INVALID_ROW');
  expect(() => quern.createDataFrame('text')).toThrow('INVALID_ARGUMENT');
  const stalled = quern.createDataFrame(from(new Promise(() => {})));
  await expect(stalled.collect({ signal: AbortSignal.timeout(10) })).rejects.toMatchObject({ name: 'TimeoutError' });
});

test.each([
  ['a field', { n: 1, s: 'a', extra: true }, { n: 1, s: 'a', extra: true }],
  ['a fraction', { n: 1.5, s: 'a' }, { n: 1.5, s: 'a' }],
  ['a bigint', { n: 2n ** 60n + 1n, s: 'a' }, { n: 2n ** 60n + 1n, s: 'a' }],
  ['a NULL', { n: 1, s: null }, { n: 1, s: null }],
  ['a gap', { s: 'a' }, { n: null, s: 'a' }],
  ['another field in the place of one', { n: 1, t: 'a' }, { n: 1, s: null, t: 'a' }],
])('%s in the last of many objects is kept', async (_, last, expected) => {
  const rows = [...Array.from({ length: 20_000 }, () => ({ n: 0, s: 'x' })), last];
  expect((await quern.createDataFrame(rows).collect()).at(-1)).toEqual(expected);
});

test.each([1, 4, 3000, 1e9])('text that changes every %i rows goes in and out whole', async (period) => {
  const rows = Array.from({ length: 40_000 }, (_, i) => ({
    s: i % 999 ? `é${Math.floor(i / period)}` : null,
    even: i % 2 === 0,
  }));
  expect(JSON.stringify(await quern.createDataFrame(rows).collect()) === JSON.stringify(rows)).toBe(true);
});
