import {
  CalendarDate,
  type DataType,
  dayTime,
  Int,
  isDatetime,
  isIntegral,
  sqlTypeName,
  Timestamp,
} from '../../../core/types.ts';
import { addMonths as addMonthsToDays, MICROS_PER_DAY, splitMicros } from '../../../core/values/calendar.ts';
import type { TimeZone } from '../../../core/values/time-zone.ts';
import type { CallShape, Failure } from '../../codegen/call-site.ts';
import type { Whole } from '../../codegen/whole.ts';
import { castTo, unify } from '../../expressions/coercion.ts';
import type { Expression } from '../../expressions/expression.ts';
import { call, typedCall } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { arithmeticOverflow } from '../errors.ts';
import { Any, arg, firstArgumentType } from '../signature.ts';

const outOfRange =
  (type: DataType): Failure =>
  () =>
    arithmeticOverflow({ operation: 'Date arithmetic', type: sqlTypeName(type) });

const asTimestamp = (value: Expression): Expression => (value.type.kind === 'date' ? castTo(value, Timestamp) : value);

/** What `left + right` means when one side is a date or timestamp. */
export function addDatetime(left: Expression, right: Expression): Expression | undefined {
  if (!isDatetime(left.type)) return isDatetime(right.type) ? addDatetime(right, left) : undefined;
  const isDate = left.type.kind === 'date';
  const amount = right.type;
  if (amount.kind === 'year_month')
    return call(
      isDate ? 'add_months' : 'timestamp_add_months',
      left,
      typedCall('cast', Int, castTo(right, { ...amount, to: 'month' })),
    );
  if (amount.kind === 'day_time' && isDate && amount.to === 'day') return call('date_add', left, castTo(right, Int));
  if (amount.kind === 'day_time') return call('timestamp_add_micros', asTimestamp(left), right);
  return isDate && (isIntegral(amount) || amount.kind === 'void') ? call('date_add', left, right) : undefined;
}

/** What `left - right` means when `left` is a date or timestamp. */
export function subtractDatetime(left: Expression, right: Expression): Expression | undefined {
  if (!isDatetime(left.type)) return undefined;
  if (!isDatetime(right.type))
    return addDatetime(left, call('negative', right.type.kind === 'void' ? castTo(right, Int) : right));
  const [end, start] = unify('-', [left, right]);
  if (end.type.kind === 'date') return castTo(call('datediff', end, start), dayTime('day', 'day'));
  return call('timestamp_difference', end, start);
}

export const dateAdd = defineScalar({
  name: 'date_add',
  signature: { args: [arg('date', CalendarDate), arg('days', Int)], returns: CalendarDate },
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
  impl(date: number, months: number) {
    const days = addMonthsToDays(date, months);
    if ((days | 0) !== days) throw outOfRange(CalendarDate)();
    return days;
  },
  doc: "The date `months` months after `date`, or that month's last day if it is shorter.",
  examples: [{ args: ['2023-01-31', 1], gives: '2023-02-28' }],
});

/** The zone in which a timestamp argument has its wall-clock time; none for TIMESTAMP_NTZ. */
const zoneOf = ({ argTypes, zone }: CallShape): TimeZone | undefined =>
  argTypes[0].kind === 'timestamp' ? zone : undefined;

function moveWallClock(shape: CallShape, timestamp: bigint, move: (local: bigint) => bigint, elapsed = 0n): bigint {
  const zone = zoneOf(shape);
  const moved = (zone ? zone.toInstant(move(zone.toLocal(timestamp))) : move(timestamp)) + elapsed;
  if (BigInt.asIntN(64, moved) !== moved) throw outOfRange(shape.type)();
  return moved;
}

const timestampAndAmount = { args: [arg('timestamp', Any), arg('amount', Any)], returns: firstArgumentType };

export const timestampAddMonths = defineScalar({
  name: 'timestamp_add_months',
  signature: timestampAndAmount,
  prepare: (shape) => (timestamp: bigint, months: number) =>
    moveWallClock(shape, timestamp, (local) => {
      const { days, timeOfDay } = splitMicros(local);
      return BigInt(addMonthsToDays(days, months)) * MICROS_PER_DAY + timeOfDay;
    }),
});

const changesOffset = (shape: CallShape): boolean =>
  zoneOf(shape) !== undefined && shape.zone.fixedOffset === undefined;

/** Whole days move the wall clock, and the rest is elapsed time. */
export const timestampAddMicros = defineScalar({
  name: 'timestamp_add_micros',
  signature: timestampAndAmount,
  emit(site, timestamp: Whole, micros: Whole) {
    if (!changesOffset(site)) return site.checked(timestamp.add(micros), outOfRange(site.type));
    return site.host((start: bigint, amount: bigint) => {
      const elapsed = amount % MICROS_PER_DAY;
      return amount === elapsed
        ? start + elapsed
        : moveWallClock(site, start, (local) => local + amount - elapsed, elapsed);
    }).payload;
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
