/** Moving dates, and measuring between them. */

import { defineError } from '../../../core/errors.ts';
import { Bool, CalendarDate, Double, Int, isIntegral, Text, Timestamp } from '../../../core/types.ts';
import {
  addMonths as addMonthsToDays,
  civilFromDays,
  daysInMonth,
  MICROS_PER_SECOND,
  splitMicros,
  WEEKDAY_NAMES,
  weekdayOf,
} from '../../../core/values/calendar.ts';
import type { CalendarIntervalValue } from '../../../core/values/interval-parse.ts';
import * as staged from '../../codegen/calendar.ts';
import { Whole } from '../../codegen/whole.ts';
import { TRUE } from '../../expressions/expression.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg, family } from '../signature.ts';
import { outOfRange } from './arithmetic.ts';

export const dateAdd = defineScalar({
  name: 'date_add',
  aliases: ['dateadd'],
  signature: {
    args: [arg('date', CalendarDate), arg('days', family('an integer', isIntegral, Int))],
    returns: CalendarDate,
  },
  emit: (site, date: Whole, days: Whole) => site.checked(date.add(days), outOfRange(site.type)),
  doc: 'The date `days` days after `date`.',
  examples: [{ args: ['2023-12-31', 1], gives: '2024-01-01' }],
});

export const dateSub = defineScalar({
  name: 'date_sub',
  signature: dateAdd.signature,
  emit: (site, date: Whole, days: Whole) => site.checked(date.sub(days), outOfRange(site.type)),
  doc: 'The date `days` days before `date`.',
  examples: [{ args: ['2024-03-01', 1], gives: '2024-02-29' }],
});

export const datediff = defineScalar({
  name: 'datediff',
  aliases: ['date_diff'],
  signature: { args: [arg('end', CalendarDate), arg('start', CalendarDate)], returns: Int },
  emit: (site, end: Whole, start: Whole) => site.checked(end.sub(start), outOfRange(site.type)),
  doc: 'The number of days from `start` to `end`.',
  examples: [{ args: ['2024-03-01', '2024-02-01'], gives: 29 }],
});

export const addMonths = defineScalar({
  name: 'add_months',
  signature: { args: [arg('date', CalendarDate), arg('months', Int)], returns: CalendarDate },
  emit: (site, date: Whole, months: Whole) =>
    site.checked(Whole.of(staged.addMonths(date.low, months.low)), outOfRange(site.type)),
  doc: "The date `months` months after `date`, or that month's last day if it is shorter.",
  examples: [{ args: ['2023-01-31', 1], gives: '2023-02-28' }],
});

const intervalHasTime = defineError(
  'INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION',
  () => 'An interval with hours, minutes or seconds cannot be added to a date. Cast the date to a timestamp first.',
);

export const dateAddInterval = defineScalar({
  name: 'date_add_interval',
  signature: { args: [arg('date', CalendarDate), arg('interval', Any)], returns: CalendarDate },
  impl(date: number, [months, days, micros]: CalendarIntervalValue) {
    if (micros !== 0n) throw intervalHasTime({});
    const moved = addMonthsToDays(date, months) + days;
    if ((moved | 0) !== moved) throw outOfRange(CalendarDate)();
    return moved;
  },
});

const SECONDS_PER_DAY = 86_400;

export const monthsBetween = defineScalar({
  name: 'months_between',
  signature: {
    args: [arg('end', Timestamp), arg('start', Timestamp), arg('roundOff', Bool, { default: TRUE })],
    returns: Double,
  },
  prepare:
    ({ zone }) =>
    (end: bigint, start: bigint, rounds: boolean) => {
      const [from, to] = [start, end]
        .map((instant) => splitMicros(zone.toLocal(instant)))
        .map(({ days, timeOfDay }) => ({ timeOfDay, ...civilFromDays(days) }));
      const months = 12 * (to.year - from.year) + to.month - from.month;
      if (from.day === to.day || [from, to].every(({ year, month, day }) => day === daysInMonth(year, month)))
        return months;
      const elapsed = (instant: bigint, timeOfDay: bigint): number =>
        Number((instant - zone.toInstant(zone.toLocal(instant) - timeOfDay)) / MICROS_PER_SECOND);
      const seconds =
        (to.day - from.day) * SECONDS_PER_DAY + elapsed(end, to.timeOfDay) - elapsed(start, from.timeOfDay);
      const exact = months + seconds / (31 * SECONDS_PER_DAY);
      return rounds ? Math.round(exact * 1e8) / 1e8 : exact;
    },
  doc: 'The months from `start` to `end`, where a part of a month counts in 31sts. It is rounded to 8 digits unless `roundOff` is false.',
  examples: [
    { args: ['2024-03-31', '2024-02-29'], gives: 1 },
    { args: ['2024-03-02', '2024-02-01'], gives: 1.03225806 },
  ],
});

export const lastDay = defineScalar({
  name: 'last_day',
  signature: { args: [arg('date', CalendarDate)], returns: CalendarDate },
  emit(site, date: Whole) {
    const nextMonth = staged.monthsOf(staged.civilFromDays(date.low)).add(1);
    return site.checked(Whole.of(staged.firstOfMonth(nextMonth).sub(1)), outOfRange(site.type));
  },
  doc: 'The last day of the month of `date`.',
  examples: [{ args: ['2024-02-10'], gives: '2024-02-29' }],
});

const illegalDayOfWeek = defineError(
  'ILLEGAL_DAY_OF_WEEK',
  (p: { name: string }) => `'${p.name}' is not a day of the week.`,
);

export const nextDay = defineScalar({
  name: 'next_day',
  signature: { args: [arg('date', CalendarDate), arg('dayOfWeek', Text)], returns: CalendarDate },
  impl(date: number, name: string) {
    const lower = name.toLowerCase();
    const weekday = WEEKDAY_NAMES.findIndex(
      (day) => [2, 3, day.length].includes(name.length) && day.toLowerCase().startsWith(lower),
    );
    if (weekday < 0) throw illegalDayOfWeek({ name });
    return date + 1 + ((weekday - weekdayOf(date) + 6) % 7);
  },
  doc: 'The first date after `date` that falls on `dayOfWeek`, given as its name or its first two or three letters.',
  examples: [{ args: ['2024-02-29', 'thu'], gives: '2024-03-07' }],
});
