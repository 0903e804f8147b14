import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { unwrapCasts } from './unwrap-casts.ts';

test('compares in the narrower type, with the literal on the right', () =>
  assertRewrites(unwrapCasts, { before: 'SELECT * FROM a WHERE 5L < k', after: 'SELECT * FROM a WHERE k > 5' }));

test('keeps the cast if the literal does not fit', () =>
  assertUnchanged(unwrapCasts, 'SELECT * FROM a WHERE k > 5000000000'));

test('keeps a cast that can lose digits', () =>
  assertUnchanged(unwrapCasts, 'SELECT * FROM a WHERE CAST(k AS FLOAT) = 5F'));
