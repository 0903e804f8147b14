import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { inferFromEqualities } from './infer-from-equalities.ts';

test('carries a condition across a join key', () =>
  assertRewrites(inferFromEqualities, {
    before: 'SELECT * FROM (SELECT * FROM a WHERE k > 5) JOIN b ON k = j',
    after: 'SELECT * FROM (SELECT * FROM a WHERE k > 5) JOIN (SELECT * FROM b WHERE j > 5) ON k = j',
  }));

test('leaves a side whose unmatched rows are kept', () =>
  assertUnchanged(inferFromEqualities, 'SELECT * FROM (SELECT * FROM a WHERE k > 5) RIGHT JOIN b ON k = j'));

test('leaves doubles, since the two zeros are equal', () =>
  assertUnchanged(
    inferFromEqualities,
    "SELECT * FROM (SELECT * FROM a WHERE CAST(f AS STRING) = '0.0') JOIN b ON f = g",
  ));
