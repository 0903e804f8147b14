import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { pushDownLimits } from './push-down-limits.ts';

test('goes below a projection', () =>
  assertRewrites(pushDownLimits, {
    before: 'SELECT k + 1 AS n FROM a LIMIT 3',
    after: ['Project [(k + 1) AS n]', '  Limit count=3', '    Scan a [k, x, s, f] limit=3'],
  }));

test('tells a sort how many rows it must keep, with the offset', () =>
  assertRewrites(pushDownLimits, {
    before: 'SELECT * FROM a ORDER BY k LIMIT 3 OFFSET 2',
    after: ['Limit count=3 offset=2', '  Sort [k] limit=5', '    Scan a [k, x, s, f]'],
  }));

test('stops at a filter', () => assertUnchanged(pushDownLimits, 'SELECT * FROM a WHERE k > 1 LIMIT 3'));
