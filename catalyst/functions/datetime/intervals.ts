/** Making intervals, and arithmetic on them. */

import { defineError } from '../../../core/errors.ts';
import { boundsOf } from '../../../core/storage.ts';
import {
  CalendarInterval,
  type DataType,
  Double,
  dayTime,
  decimal,
  Int,
  isFloating,
  sqlTypeName,
  yearMonth,
} from '../../../core/types.ts';
import { MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE } from '../../../core/values/calendar.ts';
import { divideHalfUp, powerOfTen } from '../../../core/values/decimal.ts';
import { type CalendarIntervalValue, calendarInterval } from '../../../core/values/interval-parse.ts';
import type { Value } from '../../../core/values/value.ts';
import type { Label } from '../../../core/wasm/gen.ts';
import type { CallShape, CallSite } from '../../codegen/call-site.ts';
import { divideWhole, multiplyWhole, rescaleWhole } from '../../codegen/decimals.ts';
import type { HostFunction } from '../../codegen/host-call.ts';
import type { Payload } from '../../codegen/sql-value.ts';
import type { Whole } from '../../codegen/whole.ts';
import { castTo } from '../../expressions/coercion.ts';
import { intLiteral, literal } from '../../expressions/expression.ts';
import { call, orNull } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { arithmeticOverflow, intervalOverflow, intervalOverflowInOperator } from '../errors.ts';
import { scaleOf } from '../scalar/decimal-types.ts';
import { Any, arg, Numeric, type Parameter, type Signature } from '../signature.ts';

const dividedByZero = defineError(
  'INTERVAL_DIVIDED_BY_ZERO',
  () => 'An interval is divided by zero. Use `try_divide` to get NULL for a divisor of zero.',
);

/** `size` as a value of an interval type; `undefined` stands for one that is not finite. */
function checked(size: bigint | undefined, type: DataType, operation: string, error = intervalOverflow): Value {
  const { min, max } = boundsOf(type);
  if (size === undefined || size < min || size > max) throw error({ operation, type: sqlTypeName(type) });
  return type.kind === 'year_month' ? Number(size) : size;
}

function checkedCalendar(months: bigint, days: bigint, micros: bigint): CalendarIntervalValue {
  const interval = calendarInterval(months, days, micros);
  if (!interval) throw arithmeticOverflow({ operation: 'The result', type: 'INTERVAL' });
  return interval;
}

const roundHalfUp = (value: number): bigint | undefined =>
  Number.isFinite(value) ? BigInt(Math.sign(value) * Math.round(Math.abs(value))) : undefined;

/** Months and days are cut to whole ones, and only the days pass their fraction on. */
function scaleCalendar([months, days, micros]: CalendarIntervalValue, scale: (part: number) => number): Value {
  const scaledDays = scale(days);
  const rest = scale(Number(micros)) + Number(MICROS_PER_DAY) * (scaledDays % 1);
  const parts = [Math.trunc(scale(months)), Math.trunc(scaledDays), Math.round(rest)];
  if (!parts.every(Number.isFinite)) throw arithmeticOverflow({ operation: 'The result', type: 'INTERVAL' });
  return checkedCalendar(BigInt(parts[0]), BigInt(parts[1]), BigInt(parts[2]));
}

const scaling: Signature = {
  args: [arg('interval', Any), arg('factor', Numeric)],
  coerce: ([interval, factor]) => [interval, interval.type.kind === 'interval' ? castTo(factor, Double) : factor],
  returns: ([{ type }]) => (type.kind === 'year_month' ? yearMonth() : type.kind === 'day_time' ? dayTime() : type),
};

function scaler({ type, argTypes: [, factorType] }: CallShape, divides: boolean): HostFunction {
  const one = powerOfTen(scaleOf(factorType));
  const [operation, error] = divides ? ['The quotient', intervalOverflowInOperator] : ['The product', intervalOverflow];
  return (interval: number | bigint | CalendarIntervalValue, factor: number | bigint) => {
    if (divides && Number(factor) === 0) throw dividedByZero({});
    const scale = (part: number): number => (divides ? part / Number(factor) : part * Number(factor));
    if (typeof interval === 'object') return scaleCalendar(interval, scale);
    if (isFloating(factorType)) return checked(roundHalfUp(scale(Number(interval))), type, operation);
    const [times, over] = divides ? [one, BigInt(factor)] : [BigInt(factor), one];
    return checked(divideHalfUp(BigInt(interval) * times, over), type, operation, error);
  };
}

function emitScaled(site: CallSite, interval: Whole, factor: Whole, divides: boolean): Payload {
  const [, factorType] = site.argTypes;
  const scale = scaler(site, divides);
  if (isFloating(factorType)) return site.host(scale).payload;
  const bounds = boundsOf(site.type);
  const staged = (unusual: Label): Whole => {
    if (divides) unusual.jumpIf(factor.isZero());
    const result = divides
      ? divideWhole(rescaleWhole(interval, 0, scaleOf(factorType), unusual), factor, 'halfUp', unusual)
      : rescaleWhole(multiplyWhole(interval, factor, unusual), scaleOf(factorType), 0, unusual);
    return result.within(bounds, unusual);
  };
  return site.usually(staged, scale).assume(bounds);
}

export const multiplyInterval = defineScalar({
  name: 'multiply_interval',
  signature: scaling,
  emit: (site, interval: Whole, factor: Whole) => emitScaled(site, interval, factor, false),
});

export const divideInterval = defineScalar({
  name: 'divide_interval',
  signature: scaling,
  emit: (site, interval: Whole, factor: Whole) => emitScaled(site, interval, factor, true),
});

export const addIntervals = defineScalar({
  name: 'add_intervals',
  signature: { args: [arg('left', CalendarInterval), arg('right', CalendarInterval)], returns: CalendarInterval },
  impl: (a: CalendarIntervalValue, b: CalendarIntervalValue) =>
    checkedCalendar(BigInt(a[0] + b[0]), BigInt(a[1] + b[1]), a[2] + b[2]),
});

export const negateInterval = defineScalar({
  name: 'negate_interval',
  signature: { args: [arg('interval', CalendarInterval)], returns: CalendarInterval },
  impl: ([months, days, micros]: CalendarIntervalValue) => checkedCalendar(-BigInt(months), -BigInt(days), -micros),
});

const counts = (...names: string[]): Parameter[] => names.map((name) => arg(name, Int, { default: intLiteral(0) }));
const SECONDS = arg('secs', decimal(18, 6), { default: literal(0n, decimal(18, 6)) });

const microsOf = (hours: number, minutes: number, micros: bigint): bigint =>
  BigInt(hours) * MICROS_PER_HOUR + BigInt(minutes) * MICROS_PER_MINUTE + micros;

export const makeInterval = defineScalar({
  name: 'make_interval',
  signature: {
    args: [...counts('years', 'months', 'weeks', 'days', 'hours', 'mins'), SECONDS],
    returns: CalendarInterval,
  },
  impl: (years: number, months: number, weeks: number, days: number, hours: number, minutes: number, micros: bigint) =>
    checkedCalendar(BigInt(12 * years + months), BigInt(7 * weeks + days), microsOf(hours, minutes, micros)),
  doc: 'A calendar interval, which keeps its months, days and time apart.',
  examples: [{ args: [1, 2, 1, 1, 3], gives: 'P1Y2M8DT3H' }],
});

export const tryMakeInterval = defineScalar({
  name: 'try_make_interval',
  signature: makeInterval.signature,
  rewrite: (args) => orNull(call('make_interval', ...args)),
  doc: 'Like `make_interval`, but gives NULL for an interval that is too long.',
  examples: [{ args: [2147483647], gives: null }],
});

export const makeDtInterval = defineScalar({
  name: 'make_dt_interval',
  signature: { args: [...counts('days', 'hours', 'mins'), SECONDS], returns: dayTime() },
  impl: (days: number, hours: number, minutes: number, micros: bigint) =>
    checked(microsOf(24 * days + hours, minutes, micros), dayTime(), '`make_dt_interval`'),
  doc: 'An interval of days and time.',
  examples: [{ args: [1, 2, 30], gives: 'P1DT2H30M' }],
});

export const makeYmInterval = defineScalar({
  name: 'make_ym_interval',
  signature: { args: counts('years', 'months'), returns: yearMonth() },
  impl: (years: number, months: number) => checked(BigInt(12 * years + months), yearMonth(), '`make_ym_interval`'),
  doc: 'An interval of years and months.',
  examples: [{ args: [1, 14], gives: 'P2Y2M' }],
});
