import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { factorDisjunctions } from './factor-disjunctions.ts';

test('takes out what all branches share', () =>
  assertRewrites(factorDisjunctions, {
    before: 'SELECT * FROM a WHERE (k = 1 AND x = 2) OR (k = 1 AND x = 3)',
    after: 'SELECT * FROM a WHERE k = 1 AND (x = 2 OR x = 3)',
  }));

test('leaves a condition that can fail behind its guards', () =>
  assertUnchanged(
    factorDisjunctions,
    'SELECT * FROM a WHERE (k = 1 AND CAST(s AS INT) > 0) OR (k = 2 AND CAST(s AS INT) > 0)',
  ));
