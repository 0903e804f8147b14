import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { removeEmptyInputs } from './remove-empty-inputs.ts';

test('drops a join with an empty side', () =>
  assertRewrites(removeEmptyInputs, {
    before: 'SELECT k FROM a JOIN (SELECT * FROM b LIMIT 0) ON k = j',
    after: ['Values [k, x, s, f, j, y, t, g] rows=0'],
  }));

test('keeps the row of an aggregate without keys', () =>
  assertRewrites(removeEmptyInputs, {
    before: 'SELECT count(*) FROM a WHERE false',
    after: ['Aggregate keys=[] [count(*)]', '  Values [k, x, s, f] rows=0'],
  }));

test('leaves a filter that rows may pass', () => assertUnchanged(removeEmptyInputs, 'SELECT * FROM a WHERE k > 1'));
