import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { pushIntoSources } from './push-into-sources.ts';

test('hands over what the source applies exactly', () =>
  assertRewrites(pushIntoSources, {
    before: "SELECT * FROM remote WHERE r > 1 AND upper(u) = 'OAK'",
    after: ["Filter (upper(u) = 'OAK')", '  Scan remote [r, u] pushed=[r > 1]'],
  }));

test('checks a loosened condition again', () =>
  assertRewrites(pushIntoSources, {
    before: "SELECT * FROM remote WHERE u LIKE 'o%k'",
    after: ["Filter like(u, 'o%k', '\\')", "  Scan remote [r, u] pushed=[startswith(u, 'o')]"],
  }));

test('offers no part of a disjunction', () =>
  assertUnchanged(pushIntoSources, "SELECT * FROM remote WHERE r > 1 OR upper(u) = 'OAK'"));

test('offers no negation', () => assertUnchanged(pushIntoSources, 'SELECT * FROM remote WHERE NOT (r <=> 3)'));
