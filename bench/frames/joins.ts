import { count, desc, sum } from 'quern';
import type { Frames } from './tables.ts';

export const joins: Frames = {
  'join-anti': ({ events, receipts }) =>
    events.join(receipts, (e, r) => r.ticket.eq(e.ticket).and(r.amount.gt(500)), 'anti').agg({ rows: count('*') }),

  'join-dense': ({ events, people }) =>
    events
      .join(people, (e, p) => e.person.eq(p.id))
      .groupBy('city')
      .agg((c) => ({ total: sum(c.amount) }))
      .orderBy(desc('total'), 'city')
      .limit(10),

  'join-large': ({ events, receipts }) =>
    events.join(receipts, ['ticket']).agg((c) => ({ rows: count('*'), owed: sum(c.amount.minus(c.amount_1)) })),

  'join-outer': ({ events, people }) =>
    events
      .join(people, (e, p) => e.rare.eq(p.id).and(p.age.gt(40)), 'left')
      .agg((c) => ({ rows: count('*'), matched: count(c.age) })),

  'join-range': ({ events, bands }) =>
    events
      .join(bands, (e, b) => e.price.geq(b.low).and(e.price.lt(b.high)))
      .groupBy((c) => ({ digit: c.id_1.mod(10) }))
      .count(),

  'join-skewed': ({ events, people }) =>
    events.join(people, (e, p) => e.skewed.eq(p.id)).agg((c) => ({ rows: count('*'), years: sum(c.age) })),

  'join-sparse': ({ events, people }) =>
    events.join(people, ['sparse']).agg((c) => ({ rows: count('*'), total: sum(c.amount.plus(c.age)) })),

  'join-text': ({ events, people }) =>
    events.join(people, ['email']).agg((c) => ({ rows: count('*'), years: sum(c.age) })),

  'join-uuid': ({ events, people }) =>
    events.join(people, ['uuid']).agg((c) => ({ rows: count('*'), years: sum(c.age) })),
};

export const sets: Frames = {
  'set-except': ({ events, people }) =>
    events
      .select('person', 'small')
      .except(people.select((c) => ({ person: c.id, small: c.age })))
      .agg({ rows: count('*') }),

  'set-intersect': ({ events, people }) =>
    events
      .filter((c) => c.small.lt(10))
      .select('email')
      .intersect(people.filter((c) => c.age.lt(50)).select('email'))
      .agg({ rows: count('*') }),

  'set-union': ({ events, receipts }) =>
    events
      .select('ticket')
      .union(receipts.select('ticket'))
      .distinct()
      .agg({ rows: count('*') }),
};
