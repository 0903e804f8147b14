import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { attachHints } from './attach-hints.ts';

test('leaves no hint node behind, also in a subquery', () =>
  assertRewrites(attachHints, {
    before:
      'SELECT /*+ MERGE(b) */ k FROM a JOIN b ON k = j WHERE EXISTS (SELECT /*+ BROADCAST(remote) */ r FROM remote)',
    after: 'SELECT k FROM a JOIN b ON k = j WHERE EXISTS (SELECT r FROM remote)',
  }));

test('changes nothing without hints', () => assertUnchanged(attachHints, 'SELECT k FROM a JOIN b ON k = j'));
