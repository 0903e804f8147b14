/** Faults in pushdown that other engines have shipped. */
import { Quern } from 'quern';
import { checkConnector } from 'quern/testing';

const quern = new Quern({ threads: 1 });
afterAll(() => quern.close());

const TESTS = { '=': (a, b) => a === b, '<>': (a, b) => a !== b, '>': (a, b) => a > b };

/** Applies the comparisons on `column` that it knows, and any limit, and says how many rows it has in all. */
const source = (schema: string, all: object[], column: string, { answer = 'exact', fold = (value) => value } = {}) => ({
  schema,
  statistics: { rowCount: all.length },
  pushdown: (filter) => (filter.column === column && filter.op in TESTS ? answer : 'unsupported'),
  rows: ({ filters, limit }) =>
    all
      .filter((row) =>
        filters.every(({ op, value }) => row[column] !== null && TESTS[op](fold(row[column]), fold(value))),
      )
      .slice(0, limit),
});

const withValues = (name: string, values: unknown[]) => values.map((value) => ({ [name]: value }));

function answer(table, text: string) {
  quern.from(table).createOrReplaceTempView('t');
  return quern.sql(text).collect({ rowMode: 'array' });
}

test('negating a loosened or null-safe filter', async () => {
  const rows = [
    { k: 1, s: 'p' },
    { k: 1, s: 'q' },
    { k: 2, s: 'p' },
  ];
  const pairs = source('k INT, s STRING', rows, 'k');
  expect(await answer(pairs, "SELECT k || s FROM t WHERE NOT (k = 1 AND upper(s) = 'P')")).toEqual([['1q'], ['2p']]);
  const numbers = source('x INT', withValues('x', [3, 4, null]), 'x');
  expect(await answer(numbers, 'SELECT x FROM t WHERE NOT (x <=> 3)')).toEqual([[4], [null]]);
});

test('remote collation differs', async () => {
  const fold = (text: string) => text.toLowerCase();
  const blind = source('s STRING', withValues('s', ['oak', 'OAK']), 's', { answer: 'inexact', fold });
  const careful = { ...blind, pushdown: ({ op }) => (op === '=' ? 'inexact' : 'unsupported') };
  expect(await answer(careful, "SELECT s FROM t WHERE s <> 'oak'")).toEqual([['OAK']]);
  expect(await answer(careful, "SELECT s FROM t WHERE s = 'oak'")).toEqual([['oak']]);
  // Checking again cannot restore a row, so the kit must tell an author who relies on that.
  await expect(checkConnector((each) => each.from(blind))).rejects.toMatchObject({ code: 'CONNECTOR_CHECK_FAILED' });
});

test.each(['exact', 'inexact'])('row count or limit applied before the pushed filter, which is %s', async (claim) => {
  const all = withValues('x', [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  const exact = source('x INT', all, 'x', { answer: claim });
  const table = claim === 'exact' ? exact : { ...exact, rows: ({ limit }) => all.slice(0, limit) };
  expect(await answer(table, 'SELECT count(*) FROM t WHERE x > 7')).toEqual([[3]]);
  expect(await answer(table, 'SELECT x FROM t WHERE x > 7 LIMIT 2')).toEqual([[8], [9]]);
});

test('scan reuse ignores pushed filters', async () => {
  const text = `SELECT k, count(*) FROM t WHERE k = 1 GROUP BY k
    UNION ALL SELECT k, count(*) FROM t WHERE k = 2 GROUP BY k ORDER BY k`;
  expect(await answer(source('k INT', withValues('k', [1, 2]), 'k'), text)).toEqual([
    [1, 1],
    [2, 1],
  ]);
});

describe('the kit finds a source that', () => {
  const all = withValues('x', [5, null, 3, 8, 1, 9, null, 2, 7, 4, 6, 12, 11, 10]);
  const sound = source('x INT', all, 'x');
  test.each([
    ['ignores a filter', { rows: () => all }, 'Extra rows'],
    ['limits before it filters', { rows: (c) => source('', all.slice(0, c.limit), 'x').rows(c) }, 'rows, not'],
    ['takes a top-N unsorted', { sortsBy: () => true, rows: (c) => sound.rows(c).slice(0, c.topN?.count) }, 'ORDER BY'],
    ['loses groups', { aggregate: () => ({ rows: () => [] }) }, 'Missing rows'],
    [
      'cannot look up keys',
      { lookups: [{ column: 'x', batchSize: 2 }], statistics: undefined, pushdown: undefined, rows: () => all },
      'JOIN',
    ],
  ])('%s', async (_, flaw, text) => {
    const checking = checkConnector((each) => each.from({ ...sound, ...flaw }));
    await expect(checking).rejects.toMatchObject({
      code: 'CONNECTOR_CHECK_FAILED',
      message: expect.stringContaining(text),
    });
  });
});
