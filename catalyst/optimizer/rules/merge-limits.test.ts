import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { mergeLimits } from './merge-limits.ts';

test('keeps the smaller count', () =>
  assertRewrites(mergeLimits, {
    before: 'SELECT * FROM (SELECT * FROM a LIMIT 3) LIMIT 8',
    after: 'SELECT * FROM a LIMIT 3',
  }));

test('adds up offsets', () =>
  assertRewrites(mergeLimits, {
    before: 'SELECT * FROM (SELECT * FROM a LIMIT 5 OFFSET 1) LIMIT 8 OFFSET 2',
    after: 'SELECT * FROM a LIMIT 3 OFFSET 3',
  }));

test('stops at a filter', () =>
  assertUnchanged(mergeLimits, 'SELECT * FROM (SELECT * FROM a LIMIT 8) WHERE k > 1 LIMIT 3'));
