import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { rewriteSubqueries } from './rewrite-subqueries.ts';

test('makes EXISTS a semi join', () =>
  assertRewrites(rewriteSubqueries, {
    before: 'SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE j = k)',
    after: 'SELECT * FROM a SEMI JOIN b ON j = k',
  }));

test('makes NOT IN an anti join that heeds NULLs', () =>
  assertRewrites(rewriteSubqueries, {
    before: 'SELECT * FROM a WHERE k NOT IN (SELECT j FROM b)',
    after: 'SELECT * FROM a ANTI JOIN b ON coalesce(k = j, true)',
  }));

test('leaves a plain join', () => assertUnchanged(rewriteSubqueries, 'SELECT * FROM a JOIN b ON j = k'));
