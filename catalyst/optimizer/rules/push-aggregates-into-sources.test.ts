import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { pushAggregatesIntoSources } from './push-aggregates-into-sources.ts';
import { pushIntoSources } from './push-into-sources.ts';

const given = [pushIntoSources];

test('merges the groups that the source gives', () =>
  assertRewrites(pushAggregatesIntoSources, {
    given,
    before: 'SELECT u, max(r) FROM remote WHERE r > 1 GROUP BY u',
    after: [
      'Project [max(r) AS max(r)#2]',
      '  Aggregate keys=[u] [max(max(r)#3) AS max(r)]',
      '    Scan remote grouped [u, max(r)#3] pushed=[r > 1]',
    ],
  }));

test.each([
  "SELECT max(r) FROM remote WHERE upper(u) = 'OAK'",
  'SELECT count(DISTINCT r) FROM remote',
  'SELECT sum(r + 1) FROM remote',
  'SELECT count(*) FILTER (WHERE r > 1) FROM remote',
  'SELECT max(k) FROM a',
])('declines %s', (sql) => assertUnchanged(pushAggregatesIntoSources, sql, { given }));
