import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { expandDistinctAggregates } from './expand-distinct-aggregates.ts';

test('groups by the argument first', () =>
  assertRewrites(expandDistinctAggregates, {
    before: 'SELECT k, count(DISTINCT x) FROM a GROUP BY k',
    after: [
      'Aggregate keys=[k] [count(x) AS count(DISTINCT x)]',
      '  Aggregate keys=[k, x] []',
      '    Scan a [k, x, s, f]',
    ],
  }));

test('repeats rows for several arguments', () =>
  assertRewrites(expandDistinctAggregates, {
    before: 'SELECT count(DISTINCT x), count(DISTINCT s) FROM a',
    after: [
      'Aggregate keys=[] [count(x) FILTER (WHERE (distinct_set = 0)) AS count(DISTINCT x), count(s) FILTER (WHERE (distinct_set = 1)) AS count(DISTINCT s)]',
      '  Aggregate keys=[distinct_set, x, s] []',
      '    Expand [distinct_set, x, s] projections=2',
      '      Scan a [k, x#2, s#2, f]',
    ],
  }));

test('leaves an aggregate that ignores repeats', () =>
  assertUnchanged(expandDistinctAggregates, 'SELECT max(DISTINCT x) FROM a'));
