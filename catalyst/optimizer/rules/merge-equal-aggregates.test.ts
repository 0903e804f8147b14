import { assertRewrites, assertUnchanged } from '../../../test/support/plans.ts';
import { foldConstants } from './fold-constants.ts';
import { mergeEqualAggregates } from './merge-equal-aggregates.ts';

test('computes aggregates that have become equal once', () =>
  assertRewrites(mergeEqualAggregates, {
    given: [foldConstants],
    before: 'SELECT sum(k + (1 + 1)) AS p, sum(k + 2) AS q FROM a',
    after: [
      'Project [sum((k + (1 + 1))) AS sum((k + 2))]',
      '  Aggregate keys=[] [sum((k + 2)) AS sum((k + (1 + 1)))]',
      '    Scan a [k, x, s, f]',
    ],
  }));

test('tells aggregates apart by their filters', () =>
  assertUnchanged(mergeEqualAggregates, 'SELECT sum(k), sum(k) FILTER (WHERE x > 0), sum(DISTINCT k) FROM a'));
