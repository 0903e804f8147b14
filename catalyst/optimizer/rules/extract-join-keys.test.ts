import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { extractJoinKeys } from './extract-join-keys.ts';

test('computes a key below the join', () =>
  assertRewrites(extractJoinKeys, {
    before: 'SELECT * FROM a JOIN b ON k + 1 = j',
    after: ['Join inner ((k + 1) = j)', '  Project [(k + 1)]', '    Scan a [k, x, s, f]', '  Scan b [j, y, t, g]'],
  }));

test('leaves an operand that needs both sides', () =>
  assertUnchanged(extractJoinKeys, 'SELECT * FROM a JOIN b ON k + y = j'));
