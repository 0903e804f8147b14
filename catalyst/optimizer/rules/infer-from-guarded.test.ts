import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { inferFromGuarded } from './infer-from-guarded.ts';

test('filters a side by the form of its condition that cannot fail', () =>
  assertRewrites(inferFromGuarded, {
    before: 'SELECT * FROM a JOIN b ON k = j AND 7 % k > 1',
    after:
      'SELECT * FROM (SELECT * FROM a WHERE try_mod(7, k) > 1 OR try_mod(7, k) IS NULL) JOIN b ON k = j AND 7 % k > 1',
  }));

test('leaves a side whose unmatched rows are kept', () =>
  assertUnchanged(inferFromGuarded, 'SELECT * FROM a LEFT JOIN b ON k = j AND 7 % k > 1'));
