import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { pruneNestedFields } from './prune-nested-fields.ts';

test('names the fields that are used', () =>
  assertRewrites(pruneNestedFields, {
    before: 'SELECT n FROM nested WHERE p.home.city = p.name',
    after: ['Filter (p.home.city = p.name)', '  Scan nested [n, p] fields=[p.home.city, p.name]'],
  }));

test.each([
  'SELECT p, p.name FROM nested',
  'SELECT p.name FROM nested ORDER BY p',
  'SELECT p.name FROM nested GROUP BY p',
  'SELECT p.name, to_json(p) FROM nested',
])('keeps a struct that is used whole: %s', (sql) => assertUnchanged(pruneNestedFields, sql));
