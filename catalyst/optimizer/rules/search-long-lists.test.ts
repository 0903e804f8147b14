import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { searchLongLists } from './search-long-lists.ts';

test('sorts a long list of literals', () =>
  assertRewrites(searchLongLists, {
    before: 'SELECT * FROM a WHERE k IN (13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)',
    after: ['Filter in_sorted(k, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13])', '  Scan a [k, x, s, f]'],
  }));

test('leaves a short list', () => assertUnchanged(searchLongLists, 'SELECT * FROM a WHERE k IN (3, 2, 1)'));

test('leaves a list with a column in it', () =>
  assertUnchanged(searchLongLists, 'SELECT * FROM a WHERE k IN (x, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)'));
