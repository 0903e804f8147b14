/** Cutting dates and timestamps back to the start of a unit. */
import { CalendarDate, type DataType, Text, Timestamp } from '../../../core/types.ts';
import { MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND } from '../../../core/values/calendar.ts';
import type { I64 } from '../../../core/wasm/binary.ts';
import type { Staged } from '../../../core/wasm/staged.ts';
import { civilFromDays, firstOfMonth, floorModulo, monthsOf, startOfYear, weekdayOf } from '../../codegen/calendar.ts';
import { Whole } from '../../codegen/whole.ts';
import { shiftByZone } from '../../codegen/zones.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, literal, textLiteral } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { arg } from '../signature.ts';
import { outOfRange } from './arithmetic.ts';

const DATE_UNITS: Record<string, (days: Staged<I64>) => Staged<I64>> = {
  year: startOfYear,
  quarter(days) {
    const date = civilFromDays(days);
    return firstOfMonth(monthsOf({ ...date, month: date.month.sub(date.month.sub(1).remU(3)) }));
  },
  month: (days) => days.sub(civilFromDays(days).day.sub(1).extend()),
  week: (days) => days.sub(weekdayOf(days)),
};

const TIME_UNITS: Record<string, bigint> = {
  hour: MICROS_PER_HOUR,
  minute: MICROS_PER_MINUTE,
  second: MICROS_PER_SECOND,
  millisecond: 1000n,
  microsecond: 1n,
};

const SHORT_NAMES = new Map([
  ['yyyy', 'year'],
  ['yy', 'year'],
  ['mon', 'month'],
  ['mm', 'month'],
  ['dd', 'day'],
]);

const fullName = (unit: string): string => SHORT_NAMES.get(unit.toLowerCase()) ?? unit.toLowerCase();

const UNIT = arg('unit', Text, { constant: true });

export const truncationUnit = defineScalar({
  name: 'truncation_unit',
  signature: { args: [arg('unit', Text)], returns: Text },
  impl: fullName,
});

export const truncateDate = defineScalar({
  name: 'truncate_date',
  signature: { args: [arg('date', CalendarDate), UNIT], returns: CalendarDate },
  costly: true,
  emit: (site, date: Whole) =>
    site.checked(Whole.of(DATE_UNITS[site.constants[1] as string](date.low)), outOfRange(site.type)),
});

export const truncateTime = defineScalar({
  name: 'truncate_time',
  signature: { args: [arg('timestamp', Timestamp), UNIT], returns: Timestamp },
  emit(site, timestamp: Whole) {
    const excess = floorModulo(shiftByZone(site, timestamp, 'toLocal').low, TIME_UNITS[site.constants[1] as string]);
    return site.checked(timestamp.sub(Whole.of(excess)), outOfRange(site.type));
  },
});

/** The truncation for the unit that `unit` names, or NULL if it names none of `units`. */
function byUnit(unit: Expression, units: string[], type: DataType, truncate: (unit: string) => Expression): Expression {
  if (unit.kind !== 'literal') {
    const name = call('truncation_unit', unit);
    return call('when', ...units.flatMap((each) => [call('=', name, textLiteral(each)), truncate(each)]));
  }
  const name = fullName(String(unit.value));
  return units.includes(name) ? truncate(name) : literal(null, type);
}

export const trunc = defineScalar({
  name: 'trunc',
  signature: { args: [arg('date', CalendarDate), arg('unit', Text)], returns: CalendarDate },
  rewrite: ([date, unit]) =>
    byUnit(unit, Object.keys(DATE_UNITS), CalendarDate, (name) => call('truncate_date', date, textLiteral(name))),
  doc: 'The first day of the year, quarter, month or week of `date`. Any other `unit` gives NULL.',
  examples: [
    { args: ['2024-05-17', 'quarter'], gives: '2024-04-01' },
    { args: ['2024-05-17', 'hour'], gives: null },
  ],
});

export const dateTrunc = defineScalar({
  name: 'date_trunc',
  signature: { args: [arg('unit', Text, { specialize: true }), arg('timestamp', Timestamp)], returns: Timestamp },
  rewrite: ([unit, timestamp]) =>
    byUnit(unit, [...Object.keys(DATE_UNITS), 'day', ...Object.keys(TIME_UNITS)], Timestamp, (name) => {
      if (name in TIME_UNITS) return call('truncate_time', timestamp, textLiteral(name));
      const date = castTo(timestamp, CalendarDate);
      return castTo(name === 'day' ? date : call('truncate_date', date, textLiteral(name)), Timestamp);
    }),
  doc: 'The start of the `unit`, from year to microsecond, in which `timestamp` lies. An unknown unit gives NULL.',
  examples: [
    { args: ['week', '2024-05-17 10:20'], gives: new Date('2024-05-13T00:00Z') },
    { args: ['HOUR', '1969-05-17 10:20'], gives: new Date('1969-05-17T10:00Z') },
  ],
});
