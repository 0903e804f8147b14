/** The fields of dates, timestamps and intervals. */
import { defineError } from '../../../core/errors.ts';
import { boundsOf } from '../../../core/storage.ts';
import {
  CalendarDate,
  type DataType,
  Double,
  decimal,
  Int,
  sqlTypeName,
  Text,
  TimestampNtz,
  TinyInt,
} from '../../../core/types.ts';
import {
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
} from '../../../core/values/calendar.ts';
import type { CalendarIntervalValue } from '../../../core/values/interval-parse.ts';
import { unitsOf } from '../../../core/values/interval-text.ts';
import type { I32, I64 } from '../../../core/wasm/binary.ts';
import type { Staged } from '../../../core/wasm/staged.ts';
import { civilFromDays, floorModulo, startOfYear, weekdayOf } from '../../codegen/calendar.ts';
import { evaluateConstant } from '../../codegen/constant.ts';
import { Whole } from '../../codegen/whole.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, intLiteral, literal, textLiteral } from '../../expressions/expression.ts';
import { call, typedCall } from '../call.ts';
import { defineScalar, type ScalarFunction, sql } from '../definition.ts';
import { Any, arg, isConstant, type Signature } from '../signature.ts';
import { AnyTimestamp } from './arithmetic.ts';
import { isInterval } from './operators.ts';

type DatePart = (days: Staged<I64>) => Staged<I32>;

const OF_DATE = [arg('date', CalendarDate)];

function defineDatePart([name, ...aliases]: string[], doc: string, part: DatePart, ofLeapDay: number): ScalarFunction {
  return defineScalar({
    name,
    aliases,
    signature: { args: OF_DATE, returns: Int },
    safe: true,
    costly: true,
    emit: (_, date: Whole) => Whole.ofInt(part(date.low)),
    doc,
    examples: [{ args: ['2024-02-29'], gives: ofLeapDay }],
  });
}

const daysIntoYear: DatePart = (days) => days.sub(startOfYear(days)).wrap();

/** An ISO week belongs to the year of its Thursday. */
const thursdayOf = (days: Staged<I64>): Staged<I64> => days.sub(weekdayOf(days)).add(3);

export const year = defineDatePart(['year'], 'The year of `date`.', (days) => civilFromDays(days).year, 2024);
export const quarter = defineDatePart(
  ['quarter'],
  'The quarter of `date`, from 1 to 4.',
  (days) => civilFromDays(days).month.add(2).divU(3),
  1,
);
export const month = defineDatePart(
  ['month'],
  'The month of `date`, from 1 to 12.',
  (days) => civilFromDays(days).month,
  2,
);
export const day = defineDatePart(
  ['day', 'dayofmonth'],
  'The day of the month of `date`.',
  (days) => civilFromDays(days).day,
  29,
);
export const dayOfYear = defineDatePart(
  ['dayofyear'],
  'The day of the year of `date`, from 1 to 366.',
  (days) => daysIntoYear(days).add(1),
  60,
);
export const dayOfWeek = defineDatePart(
  ['dayofweek'],
  'The day of the week, from 1 for Sunday to 7 for Saturday.',
  (days) => weekdayOf(days.add(1)).wrap().add(1),
  5,
);
export const weekday = defineDatePart(
  ['weekday'],
  'The day of the week, from 0 for Monday to 6 for Sunday.',
  (days) => weekdayOf(days).wrap(),
  3,
);
export const weekOfYear = defineDatePart(
  ['weekofyear'],
  'The ISO 8601 week of `date`, from 1 to 53.',
  (days) => daysIntoYear(thursdayOf(days)).divU(7).add(1),
  9,
);

export const yearOfWeek = defineScalar({
  name: 'year_of_week',
  signature: { args: OF_DATE, returns: Int },
  safe: true,
  emit: (_, date: Whole) => Whole.ofInt(civilFromDays(thursdayOf(date.low)).year),
});

const defineName = (name: string, what: string, pattern: string, ofLeapDay: string): ScalarFunction =>
  defineScalar({
    name,
    signature: { args: OF_DATE, returns: Text },
    rewrite: ([date]) => call('date_format', castTo(date, TimestampNtz), textLiteral(pattern)),
    doc: `The first three letters of the English name of the ${what} of \`date\`.`,
    examples: [{ args: ['2024-02-29'], gives: ofLeapDay }],
  });

export const dayName = defineName('dayname', 'weekday', 'EEE', 'Thu');
export const monthName = defineName('monthname', 'month', 'MMM', 'Feb');

const SECONDS = decimal(8, 6);

const ofWallClock = (returns: DataType): Signature => ({
  args: [arg('timestamp', AnyTimestamp)],
  coerce: ([timestamp]) => [castTo(timestamp, TimestampNtz)],
  returns,
});

const unitsWithin =
  (period: bigint, unit: bigint) =>
  (_: unknown, local: Whole): Whole =>
    Whole.of(floorModulo(local.low, period).divU(unit), { min: 0n, max: period / unit });

const defineTimePart = (name: string, period: bigint, unit: bigint, gives: number): ScalarFunction =>
  defineScalar({
    name,
    signature: ofWallClock(Int),
    safe: true,
    emit: unitsWithin(period, unit),
    doc: `The ${name} of \`timestamp\`, from 0 to ${period / unit - 1n}.`,
    examples: [{ args: ['1969-12-31 13:05:09.5'], gives }],
  });

export const hour = defineTimePart('hour', MICROS_PER_DAY, MICROS_PER_HOUR, 13);
export const minute = defineTimePart('minute', MICROS_PER_HOUR, MICROS_PER_MINUTE, 5);
export const second = defineTimePart('second', MICROS_PER_MINUTE, MICROS_PER_SECOND, 9);

export const secondWithFraction = defineScalar({
  name: 'second_with_fraction',
  signature: ofWallClock(SECONDS),
  safe: true,
  emit: unitsWithin(MICROS_PER_MINUTE, 1n),
});

interface IntervalField {
  readonly type: DataType;
  /** In months or microseconds. */
  readonly unit: bigint;
  readonly period?: bigint;
}

const INTERVAL_FIELDS: Record<string, IntervalField> = {
  year: { type: Int, unit: 12n },
  month: { type: TinyInt, unit: 1n, period: 12n },
  day: { type: Int, unit: MICROS_PER_DAY },
  hour: { type: TinyInt, unit: MICROS_PER_HOUR, period: MICROS_PER_DAY },
  minute: { type: TinyInt, unit: MICROS_PER_MINUTE, period: MICROS_PER_HOUR },
  second_with_fraction: { type: SECONDS, unit: 1n, period: MICROS_PER_MINUTE },
};

export const intervalField = defineScalar({
  name: 'interval_field',
  signature: { args: [arg('field', Text, { constant: true }), arg('interval', Any)] },
  emit(site, _: unknown, interval: Whole) {
    const field = site.constants[0] as string;
    const { unit, period } = INTERVAL_FIELDS[field];
    if (site.argTypes[1].kind !== 'interval')
      return Whole.of((period ? interval.low.rem(period) : interval.low).div(unit), boundsOf(site.type));
    return site.host((_: string, [months, days, micros]: CalendarIntervalValue) => {
      const size = field === 'year' || field === 'month' ? BigInt(months) : micros;
      return (period ? size % period : size) / unit + BigInt(field === 'day' ? days : 0);
    }).payload;
  },
});

const invalidField = defineError(
  'INVALID_EXTRACT_FIELD',
  (p: { field: string; type: string }) => `${p.type} has no field '${p.field}' to extract.`,
);

const fieldNotConstant = defineError('NON_FOLDABLE_ARGUMENT', () => 'The field to extract must be a constant.');

/** The function for each field, and the field's spellings. */
const FIELDS: Record<string, string[]> = {
  year: ['year', 'years', 'y', 'yr', 'yrs'],
  year_of_week: ['yearofweek'],
  quarter: ['quarter', 'qtr'],
  month: ['month', 'months', 'mon', 'mons'],
  weekofyear: ['week', 'weeks', 'w'],
  day: ['day', 'days', 'd'],
  dayofweek: ['dayofweek', 'dow'],
  weekday: ['dayofweek_iso', 'dow_iso'],
  dayofyear: ['doy'],
  hour: ['hour', 'hours', 'h', 'hr', 'hrs'],
  minute: ['minute', 'minutes', 'm', 'min', 'mins'],
  second_with_fraction: ['second', 'seconds', 's', 'sec', 'secs'],
};

function hasField(type: DataType, part: string): boolean {
  const units: string[] | undefined =
    type.kind === 'day_time' ? unitsOf(type) : type.kind === 'year_month' ? [type.from, type.to] : undefined;
  return part in INTERVAL_FIELDS && (units?.includes(FIELDS[part][0]) ?? true);
}

function extractField(field: string, source: Expression): Expression {
  const part = Object.keys(FIELDS).find((candidate) => FIELDS[candidate].includes(field.toLowerCase()));
  if (!part || (isInterval(source.type) && !hasField(source.type, part)))
    throw invalidField({ field, type: sqlTypeName(source.type) });
  if (isInterval(source.type))
    return typedCall('interval_field', INTERVAL_FIELDS[part].type, textLiteral(part), source);
  return part === 'weekday' ? call('+', call(part, source), intLiteral(1)) : call(part, source);
}

export const extract = defineScalar({
  name: 'extract',
  aliases: ['date_part', 'datepart'],
  signature: { args: [arg('field', Text, { specialize: true }), arg('source', Any)] },
  rewrite([name, source], { timeZone }) {
    if (!isConstant(name)) throw fieldNotConstant({});
    const field = evaluateConstant(name, timeZone);
    return field === null ? literal(null, Double) : extractField(field as string, source);
  },
  doc: 'One field of a date, timestamp or interval, also written `extract(field FROM source)`.',
  examples: [
    { args: ['year', '2024-02-29'], gives: 2024 },
    { args: ['second', sql("INTERVAL '-1:02.5' MINUTE TO SECOND")], gives: '-2.500000' },
  ],
});
