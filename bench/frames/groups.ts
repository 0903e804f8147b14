import { avg, corr, count, countDistinct, desc, max, min, stddevSamp, sum } from 'quern';
import type { Frames } from './tables.ts';

const largestCount =
  (...keys: ('kind' | 'day' | 'person' | 'email')[]): Frames[string] =>
  ({ events }) =>
    events
      .groupBy(...keys)
      .count()
      .agg((c) => ({ groups: count('*'), largest: max(c.count) }));

const largestTotal =
  (key: 'person' | 'sparse' | 'uuid'): Frames[string] =>
  ({ events }) =>
    events
      .groupBy(key)
      .agg((c) => ({ total: sum(c.amount) }))
      .agg((c) => ({ groups: count('*'), largest: max(c.total) }));

export const groups: Frames = {
  'distinct-grouped': ({ events }) =>
    events
      .groupBy('kind')
      .agg((c) => ({ people: countDistinct(c.person), days: countDistinct(c.day), total: sum(c.amount) })),

  'distinct-int': ({ events }) => events.agg((c) => ({ people: countDistinct(c.sparse) })),

  'distinct-text': ({ events }) => events.agg((c) => ({ people: countDistinct(c.email) })),

  doubles: ({ events }) =>
    events
      .filter((c) => c.price.gt(100.5))
      .groupBy('small')
      .agg((c) => ({
        spread: stddevSamp(c.price),
        correlation: corr(c.price, c.amount),
        total: sum(c.price.multiply(c.price).divide(c.amount.plus(1))),
      })),

  'group-int-high': largestTotal('person'),

  'group-int-low': ({ events }) =>
    events.groupBy('small').agg((c) => ({ rows: count('*'), total: sum(c.amount), mean: avg(c.price) })),

  'group-mixed-high': largestCount('kind', 'day', 'person'),

  'group-mixed-low': ({ events }) =>
    events.groupBy('kind', 'small').agg((c) => ({ rows: count('*'), total: sum(c.price) })),

  'group-skewed': ({ events }) => events.groupBy('skewed').count().orderBy(desc('count'), 'skewed').limit(10),

  'group-sparse': largestTotal('sparse'),

  'group-text-high': largestCount('email'),

  'group-text-low': ({ events }) =>
    events.groupBy('kind').agg((c) => ({ rows: count('*'), least: min(c.price), most: max(c.price) })),

  'group-uuid': largestTotal('uuid'),

  rollup: ({ events }) => events.rollup('kind', 'small').sum('amount'),
};
