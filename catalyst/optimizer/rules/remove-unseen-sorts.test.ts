import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { removeUnseenSorts } from './remove-unseen-sorts.ts';

test('drops a sort under an aggregate', () =>
  assertRewrites(removeUnseenSorts, {
    before: 'SELECT max(k) FROM (SELECT * FROM a ORDER BY x)',
    after: 'SELECT max(k) FROM a',
  }));

test('keeps a sort that an aggregate depends on', () =>
  assertUnchanged(removeUnseenSorts, 'SELECT first(k) FROM (SELECT * FROM a ORDER BY x)'));

test('keeps a sort under a limit', () =>
  assertUnchanged(removeUnseenSorts, 'SELECT max(k) FROM (SELECT * FROM a ORDER BY x LIMIT 3)'));
