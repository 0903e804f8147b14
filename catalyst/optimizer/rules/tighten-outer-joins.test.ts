import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { tightenOuterJoins } from './tighten-outer-joins.ts';

test('makes a left join inner', () =>
  assertRewrites(tightenOuterJoins, {
    before: 'SELECT * FROM a LEFT JOIN b ON k = j WHERE y > 0',
    after: 'SELECT * FROM a JOIN b ON k = j WHERE y > 0',
  }));

test('makes a full join one-sided', () =>
  assertRewrites(tightenOuterJoins, {
    before: 'SELECT * FROM a FULL JOIN b ON k = j WHERE x > 0',
    after: 'SELECT * FROM a LEFT JOIN b ON k = j WHERE x > 0',
  }));

test('leaves a condition that NULL can pass', () =>
  assertUnchanged(tightenOuterJoins, 'SELECT * FROM a LEFT JOIN b ON k = j WHERE coalesce(y, 0) = 0'));
