/** Moving dates and timestamps, and measuring between them. */

import { defineError } from '../../../core/errors.ts';
import {
  Bool,
  CalendarDate,
  type DataType,
  Double,
  dayTime,
  Int,
  isDatetime,
  isIntegral,
  isTimestamp,
  Long,
  sqlTypeName,
  Text,
  Timestamp,
  TimestampNtz,
} from '../../../core/types.ts';
import {
  addMonths as addMonthsToDays,
  civilFromDays,
  daysInMonth,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  splitMicros,
  WEEKDAY_NAMES,
  weekdayOf,
} from '../../../core/values/calendar.ts';
import type { CalendarIntervalValue, IntervalPart } from '../../../core/values/interval-parse.ts';
import type { TimeZone } from '../../../core/values/time-zone.ts';
import * as staged from '../../codegen/calendar.ts';
import type { CallShape, Failure } from '../../codegen/call-site.ts';
import { Whole } from '../../codegen/whole.ts';
import { castTo } from '../../expressions/coercion.ts';
import { TRUE } from '../../expressions/expression.ts';
import { defineScalar } from '../definition.ts';
import { arithmeticOverflow } from '../errors.ts';
import { Any, arg, family, firstArgumentType, type TypeFamily } from '../signature.ts';
import { findUnit, invalidUnit } from './units.ts';

export const outOfRange =
  (type: DataType): Failure =>
  () =>
    arithmeticOverflow({ operation: 'Date arithmetic', type: sqlTypeName(type) });

/** Either kind of timestamp. Dates and text become TIMESTAMP. */
export const AnyTimestamp: TypeFamily = {
  name: 'a timestamp',
  convert: (type) =>
    isTimestamp(type)
      ? type
      : isDatetime(type) || type.kind === 'string' || type.kind === 'void'
        ? Timestamp
        : undefined,
};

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

/** The zone in which a timestamp has its wall-clock time; none for TIMESTAMP_NTZ. */
const zoneOf = (type: DataType, zone: TimeZone): TimeZone | undefined => (type.kind === 'timestamp' ? zone : undefined);

/** Months and days move the wall clock, and the rest is elapsed time. */
function addInterval(shape: CallShape, timestamp: bigint, [months, days, elapsed]: CalendarIntervalValue): bigint {
  let moved = timestamp;
  if (months !== 0 || days !== 0) {
    const zone = zoneOf(shape.type, shape.zone);
    const start = splitMicros(zone?.toLocal(timestamp) ?? timestamp);
    const local = BigInt(addMonthsToDays(start.days, months) + days) * MICROS_PER_DAY + start.timeOfDay;
    moved = zone?.toInstant(local, zone.offsetAt(timestamp)) ?? local;
  }
  moved += elapsed;
  if (BigInt.asIntN(64, moved) !== moved) throw outOfRange(shape.type)();
  return moved;
}

const addMicros = (shape: CallShape, timestamp: bigint, micros: bigint): bigint =>
  addInterval(shape, timestamp, [0, Number(micros / MICROS_PER_DAY), micros % MICROS_PER_DAY]);

const timestampAndAmount = { args: [arg('timestamp', AnyTimestamp), arg('amount', Any)], returns: firstArgumentType };

export const timestampAddMonths = defineScalar({
  name: 'timestamp_add_months',
  signature: timestampAndAmount,
  prepare: (shape) => (timestamp: bigint, months: number) => addInterval(shape, timestamp, [months, 0, 0n]),
});

export const timestampAddInterval = defineScalar({
  name: 'timestamp_add_interval',
  signature: timestampAndAmount,
  prepare: (shape) => (timestamp: bigint, interval: CalendarIntervalValue) => addInterval(shape, timestamp, interval),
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

const changesOffset = (shape: CallShape): boolean =>
  shape.argTypes[0].kind === 'timestamp' && shape.zone.fixedOffset === undefined;

export const timestampAddMicros = defineScalar({
  name: 'timestamp_add_micros',
  signature: timestampAndAmount,
  emit(site, timestamp: Whole, micros: Whole) {
    if (!changesOffset(site)) return site.checked(timestamp.add(micros), outOfRange(site.type));
    return site.host((start: bigint, amount: bigint) => addMicros(site, start, amount)).payload;
  },
});

/** The difference between the wall-clock times. */
export const timestampDifference = defineScalar({
  name: 'timestamp_difference',
  signature: { args: [arg('end', Any), arg('start', Any)], returns: dayTime() },
  emit: (site, end: Whole, start: Whole) =>
    changesOffset(site)
      ? site.host((a: bigint, b: bigint) => site.zone.toLocal(a) - site.zone.toLocal(b)).payload
      : site.checked(end.sub(start), outOfRange(site.type)),
});

function unitOf({ constants: [name] }: CallShape): IntervalPart {
  const unit = findUnit(String(name));
  if (!unit) throw invalidUnit({ unit: String(name) });
  return unit;
}

const datetimeOverflow = defineError(
  'DATETIME_OVERFLOW',
  (p: { quantity: string; unit: string }) =>
    `Adding ${p.quantity} ${p.unit} gives a time outside the range of timestamps.`,
);

const UNIT = arg('unit', Text, { constant: true });

export const timestampAdd = defineScalar({
  name: 'timestamp_add',
  signature: { args: [UNIT, arg('quantity', Long), arg('timestamp', AnyTimestamp)], returns: ([, , { type }]) => type },
  prepare(shape) {
    const { type, size } = unitOf(shape);
    return (unit: string, quantity: bigint, timestamp: bigint) => {
      const amount = quantity * size;
      try {
        return type.kind === 'day_time'
          ? addMicros(shape, timestamp, amount)
          : addInterval(shape, timestamp, [Number(amount), 0, 0n]);
      } catch (cause) {
        throw datetimeOverflow({ quantity: String(quantity), unit }, { cause });
      }
    };
  },
  doc: 'Moves `timestamp` by `quantity` units. SQL also spells it `timestampadd(MONTH, 1, t)`.',
  examples: [{ args: ['quarter', 1, '2024-01-31'], gives: new Date('2024-04-30T00:00Z') }],
});

/** The months between the months of two wall-clock times, and what is needed to count part of one. */
function monthsApart(start: bigint, end: bigint) {
  const [from, to] = [start, end]
    .map(splitMicros)
    .map(({ days, timeOfDay }) => ({ ...civilFromDays(days), timeOfDay }));
  return { from, to, months: 12 * (to.year - from.year) + to.month - from.month };
}

function wholeMonths(start: bigint, end: bigint): bigint {
  const [from, to] = [splitMicros(start), splitMicros(end)];
  // A last day that is not complete does not count.
  const isPartial = end > start ? to.timeOfDay < from.timeOfDay : to.timeOfDay > from.timeOfDay;
  const lastDay = isPartial ? end + (end > start ? -MICROS_PER_DAY : MICROS_PER_DAY) : end;
  const apart = monthsApart(start, lastDay);
  return BigInt(Math.trunc((32 * apart.months + apart.to.day - apart.from.day) / 32));
}

export const timestampDiff = defineScalar({
  name: 'timestamp_diff',
  signature: {
    args: [UNIT, arg('start', AnyTimestamp), arg('end', AnyTimestamp)],
    coerce: ([unit, ...times]) => [unit, ...times.map((time) => castTo(time, TimestampNtz))],
    returns: Long,
  },
  prepare(shape) {
    const { type, size } = unitOf(shape);
    return (_: string, start: bigint, end: bigint) =>
      (type.kind === 'day_time' ? end - start : wholeMonths(start, end)) / size;
  },
  doc: 'The whole units from `start` to `end` on the wall clock. SQL also spells it `timestampdiff(MONTH, a, b)`.',
  examples: [{ args: ['month', '2024-01-15 12:00', '2024-03-15 11:00'], gives: 1 }],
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
      const { from, to, months } = monthsApart(zone.toLocal(start), zone.toLocal(end));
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
