import { abs, count, desc, lag, max, rank, rowNumber, sum, Window } from 'quern';
import type { Frames } from './tables.ts';

const checksumOfOrder =
  (...keys: ('id' | 'email' | 'ticket')[]): Frames[string] =>
  ({ events }) =>
    events
      .select((c) => ({ id: c.id, place: rowNumber().over(Window.orderBy(...keys)) }))
      .agg((c) => ({ checksum: sum(c.id.multiply(c.place.mod(7))) }));

export const sorts: Frames = {
  'sort-full': checksumOfOrder('ticket'),

  'sort-full-text': checksumOfOrder('email', 'id'),

  'top-double': ({ events }) => events.select('id', 'kind', 'price').orderBy(desc('price'), 'id').limit(100),

  'top-offset': ({ events }) => events.orderBy('ticket').select('id').offset(900).limit(5),

  'top-text': ({ events }) => events.select('id', 'note').orderBy('note', 'id').limit(100),
};

export const windows: Frames = {
  'window-lag': ({ events }) =>
    events
      .select((c) => ({ step: c.amount.minus(lag(c.amount).over(Window.partitionBy(c.person).orderBy(c.id))) }))
      .agg((c) => ({ distance: sum(abs(c.step)) })),

  'window-rank': ({ events }) =>
    events
      .select((c) => ({ amount: c.amount, place: rank().over(Window.partitionBy(c.person).orderBy(c.price.desc())) }))
      .filter((c) => c.place.leq(2))
      .agg((c) => ({ rows: count('*'), total: sum(c.amount) })),

  'window-running': ({ events }) =>
    events
      .select((c) => ({ total: sum(c.amount).over(Window.partitionBy(c.small).orderBy(c.id)) }))
      .agg((c) => ({ largest: max(c.total) })),

  'window-sliding': ({ events }) =>
    events
      .select((c) => ({ most: max(c.amount).over(Window.partitionBy(c.day).orderBy(c.id).rowsBetween(-20, 0)) }))
      .agg((c) => ({ total: sum(c.most) })),
};
