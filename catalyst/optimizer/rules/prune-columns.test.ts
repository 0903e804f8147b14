import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { pruneColumns } from './prune-columns.ts';

test('reads and computes only what is used', () =>
  assertRewrites(pruneColumns, {
    before: 'SELECT k FROM (SELECT k, x + 1 FROM a WHERE f > 0D)',
    after: ['Filter (f > 0.0)', '  Scan a [k, f]'],
  }));

test('keeps grouping keys that are not selected', () =>
  assertUnchanged(pruneColumns, 'SELECT count(*) FROM remote GROUP BY r, u'));
