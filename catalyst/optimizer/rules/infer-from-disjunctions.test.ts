import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { inferFromDisjunctions } from './infer-from-disjunctions.ts';

test('filters a side by what each branch asks of it', () =>
  assertRewrites(inferFromDisjunctions, {
    before: 'SELECT * FROM a JOIN b ON (k = 1 AND j = x) OR (k = 2 AND y = x)',
    after: 'SELECT * FROM (SELECT * FROM a WHERE k = 1 OR k = 2) JOIN b ON (k = 1 AND j = x) OR (k = 2 AND y = x)',
  }));

test('leaves a side whose unmatched rows are kept', () =>
  assertUnchanged(inferFromDisjunctions, 'SELECT * FROM a LEFT JOIN b ON (k = 1 AND j = x) OR (k = 2 AND y = x)'));

test('needs something from every branch', () =>
  assertUnchanged(inferFromDisjunctions, 'SELECT * FROM a JOIN b ON (k = 1 AND j = x) OR y = x'));
