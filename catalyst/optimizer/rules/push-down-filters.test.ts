import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { pushDownFilters } from './push-down-filters.ts';

test('splits a condition between the sides of a join', () =>
  assertRewrites(pushDownFilters, {
    before: 'SELECT * FROM a, b WHERE k = j AND x > 1 AND y > 2',
    after: 'SELECT * FROM (SELECT * FROM a WHERE x > 1) JOIN (SELECT * FROM b WHERE y > 2) ON k = j',
  }));

test('moves a condition on keys below an aggregate', () =>
  assertRewrites(pushDownFilters, {
    before: 'SELECT k, count(*) FROM a GROUP BY k HAVING k > 1',
    after: 'SELECT k, count(*) FROM a WHERE k > 1 GROUP BY k',
  }));

test('stays above the optional side of an outer join', () =>
  assertUnchanged(pushDownFilters, 'SELECT * FROM a LEFT JOIN b ON k = j WHERE y IS NULL'));

test('stays above an aggregate without keys', () =>
  assertUnchanged(pushDownFilters, 'SELECT count(*) FROM a HAVING 1 = 0'));

test('stays above a limit', () =>
  assertUnchanged(pushDownFilters, 'SELECT * FROM (SELECT * FROM a LIMIT 3) WHERE k > 1'));

test('keeps a condition that can fail behind its guard', () =>
  assertUnchanged(pushDownFilters, 'SELECT s FROM a GROUP BY s HAVING count(*) > 1 AND CAST(s AS INT) > 1'));
