import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { foldConstants } from './fold-constants.ts';

test('computes a call on literals', () =>
  assertRewrites(foldConstants, { before: 'SELECT * FROM a WHERE k > 1 + 2', after: 'SELECT * FROM a WHERE k > 3' }));

test('leaves a call that fails, since no row may reach it', () =>
  assertUnchanged(foldConstants, 'SELECT * FROM a WHERE k > 2147483647 + 1'));
