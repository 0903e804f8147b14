import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { simplifyLogic } from './simplify-logic.ts';

test('pushes NOT inwards', () =>
  assertRewrites(simplifyLogic, {
    before: 'SELECT * FROM a WHERE NOT (k > 1 OR x IS NULL)',
    after: 'SELECT * FROM a WHERE k <= 1 AND x IS NOT NULL',
  }));

test('drops repeats and neutral operands', () =>
  assertRewrites(simplifyLogic, {
    before: 'SELECT * FROM a WHERE k > 1 AND true AND k > 1',
    after: 'SELECT * FROM a WHERE k > 1',
  }));

test('keeps a contradiction that can be NULL', () => assertUnchanged(simplifyLogic, 'SELECT k > 1 AND k <= 1 FROM a'));
