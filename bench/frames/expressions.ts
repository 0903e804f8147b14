import {
  arrayContains,
  coalesce,
  concat,
  count,
  countIf,
  dateTrunc,
  length,
  max,
  month,
  regexpExtract,
  regexpReplace,
  substring,
  sum,
  upper,
  year,
} from 'quern';
import type { Frames } from './tables.ts';

export const expressions: Frames = {
  'date-parts': ({ events }) => events.groupBy((c) => ({ year: year(c.day), month: month(c.day) })).count(),

  'date-truncate': ({ events }) =>
    events
      .groupBy((c) => ({ hour: dateTrunc('hour', c.moment) }))
      .count()
      .agg((c) => ({ hours: count('*'), busiest: max(c.count) })),

  'like-contains': ({ events }) => events.filter((c) => c.note.like('%late%parcel%')).agg({ rows: count('*') }),

  'like-suffix': ({ events }) => events.filter((c) => c.email.like('%7@example.org')).agg({ rows: count('*') }),

  'nested-array': ({ events }) => events.filter((c) => arrayContains(c.tags, 7)).agg({ rows: count('*') }),

  'nested-struct': ({ events }) =>
    events
      .groupBy((c) => ({ zone: c.place.getField('zone') }))
      .agg((c) => ({ floors: sum(c.place.getField('floor')) })),

  nulls: ({ events }) =>
    events.agg((c) => ({
      present: count(c.rare),
      total: sum(c.rare),
      filled: sum(coalesce(c.rare, c.small)),
      missing: countIf(c.rare.isNull()),
    })),

  'regex-extract': ({ events }) =>
    events.groupBy((c) => ({ domain: regexpExtract(c.email, '@([a-z]+)[.]([a-z]+)', 2) })).count(),

  'regex-replace': ({ events }) => events.agg((c) => ({ letters: sum(length(regexpReplace(c.note, '^[a-z]+ ', ''))) })),

  'text-pieces': ({ events }) =>
    events
      .groupBy((c) => ({ start: upper(substring(c.note, 1, 3)) }))
      .agg((c) => ({ letters: sum(length(concat(c.email, c.kind))) })),
};
