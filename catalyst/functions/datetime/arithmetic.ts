/** Moving timestamps, and measuring between them. */

import { defineError } from '../../../core/errors.ts';
import { boundsOf } from '../../../core/storage.ts';
import {
  type DataType,
  dayTime,
  Int,
  isDatetime,
  isTimestamp,
  Long,
  sqlTypeName,
  Text,
  Timestamp,
  TimestampNtz,
} from '../../../core/types.ts';
import { addMonths as addMonthsToDays, MICROS_PER_DAY, splitMicros } from '../../../core/values/calendar.ts';
import type { AnsiIntervalType, CalendarIntervalValue, IntervalPart } from '../../../core/values/interval-parse.ts';
import type { TimeZone } from '../../../core/values/time-zone.ts';
import type { I64 } from '../../../core/wasm/binary.ts';
import type { Label } from '../../../core/wasm/gen.ts';
import type { Staged } from '../../../core/wasm/staged.ts';
import * as staged from '../../codegen/calendar.ts';
import type { CallShape, CallSite, Failure } from '../../codegen/call-site.ts';
import { Whole } from '../../codegen/whole.ts';
import { shiftByZone } from '../../codegen/zones.ts';
import { castTo } from '../../expressions/coercion.ts';
import type { Expression } from '../../expressions/expression.ts';
import { defineScalar } from '../definition.ts';
import { arithmeticOverflow } from '../errors.ts';
import { Any, arg, firstArgumentType, type TypeFamily } from '../signature.ts';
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

const changesOffset = (type: DataType, zone: TimeZone): boolean =>
  type.kind === 'timestamp' && zone.fixedOffset === undefined;

/** Adds months or microseconds. Jumps to `unusual` on an overflow, and where the whole days lead to another offset of the zone. */
function stagedAdd(
  site: CallSite,
  timestamp: Whole,
  amount: Whole,
  kind: AnsiIntervalType['kind'],
  unusual: Label,
): Whole {
  const toLocal = (instant: Whole): Whole =>
    site.type.kind === 'timestamp' ? shiftByZone(site, instant, 'toLocal').narrow(unusual) : instant;
  const local = toLocal(timestamp);
  let elapsed = amount;
  if (kind === 'year_month') {
    const days = staged.floorDivide(local.low, MICROS_PER_DAY);
    const moved = staged.addMonths(days, amount.within(boundsOf(Int), unusual).low);
    elapsed = Whole.of(moved.sub(days)).mul(Whole.constant(site.g, MICROS_PER_DAY), unusual);
  }
  const result = timestamp.add(elapsed.narrow(unusual)).narrow(unusual);
  if (changesOffset(site.type, site.zone)) {
    const wholeDays = elapsed.low.sub(elapsed.low.rem(MICROS_PER_DAY));
    unusual.jumpIf(
      toLocal(Whole.of(timestamp.low.add(wholeDays)))
        .low.sub(local.low)
        .ne(wholeDays),
    );
  }
  return result;
}

const timestampAndAmount = { args: [arg('timestamp', AnyTimestamp), arg('amount', Any)], returns: firstArgumentType };

export const timestampAddMonths = defineScalar({
  name: 'timestamp_add_months',
  signature: timestampAndAmount,
  emit: (site, timestamp: Whole, months: Whole) =>
    site.usually(
      (unusual) => stagedAdd(site, timestamp, months, 'year_month', unusual),
      (start: bigint, count: number) => addInterval(site, start, [count, 0, 0n]),
    ),
});

export const timestampAddInterval = defineScalar({
  name: 'timestamp_add_interval',
  signature: timestampAndAmount,
  prepare: (shape) => (timestamp: bigint, interval: CalendarIntervalValue) => addInterval(shape, timestamp, interval),
});

export const timestampAddMicros = defineScalar({
  name: 'timestamp_add_micros',
  signature: timestampAndAmount,
  emit: (site, timestamp: Whole, micros: Whole) =>
    site.usually(
      (unusual) => stagedAdd(site, timestamp, micros, 'day_time', unusual),
      (start: bigint, amount: bigint) => addMicros(site, start, amount),
    ),
});

const onWallClock = (times: readonly Expression[]): Expression[] => times.map((time) => castTo(time, TimestampNtz));

/** The difference between the wall-clock times. */
export const timestampDifference = defineScalar({
  name: 'timestamp_difference',
  signature: { args: [arg('end', Any), arg('start', Any)], coerce: onWallClock, returns: dayTime() },
  emit: (site, end: Whole, start: Whole) => site.checked(end.sub(start), outOfRange(site.type)),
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
  emit(site, _: unknown, count: Whole, start: Whole) {
    const { type, size } = unitOf(site);
    const add = (unit: string, quantity: bigint, timestamp: bigint): bigint => {
      const amount = quantity * size;
      try {
        return type.kind === 'day_time'
          ? addMicros(site, timestamp, amount)
          : addInterval(site, timestamp, [Number(amount), 0, 0n]);
      } catch (cause) {
        throw datetimeOverflow({ quantity: String(quantity), unit }, { cause });
      }
    };
    return site.usually(
      (unusual) => stagedAdd(site, start, count.mul(Whole.constant(site.g, size), unusual), type.kind, unusual),
      add,
    );
  },
  doc: 'Moves `timestamp` by `quantity` units. SQL also spells it `timestampadd(MONTH, 1, t)`.',
  examples: [{ args: ['quarter', 1, '2024-01-31'], gives: new Date('2024-04-30T00:00Z') }],
});

/** A last month counts only if its day and time have been reached. */
function wholeMonths(start: Staged<I64>, end: Staged<I64>): Staged<I64> {
  const [from, to] = [start, end].map((local) => {
    const days = staged.floorDivide(local, MICROS_PER_DAY);
    const date = staged.civilFromDays(days);
    return { months: staged.monthsOf(date), inMonth: local.sub(days.sub(date.day.extend()).mul(MICROS_PER_DAY)) };
  });
  const months = to.months.sub(from.months);
  const fallsShort = months.gt(0).and(to.inMonth.lt(from.inMonth));
  const overshoots = months.lt(0).and(to.inMonth.gt(from.inMonth));
  return months.add(overshoots.sub(fallsShort).extend());
}

export const timestampDiff = defineScalar({
  name: 'timestamp_diff',
  signature: {
    args: [UNIT, arg('start', AnyTimestamp), arg('end', AnyTimestamp)],
    coerce: ([unit, ...times]) => [unit, ...onWallClock(times)],
    returns: Long,
  },
  emit(site, _: unknown, start: Whole, end: Whole) {
    const { type, size } = unitOf(site);
    if (type.kind === 'year_month') return Whole.of(wholeMonths(start.low, end.low).div(size));
    return Whole.of(site.checked(end.sub(start), outOfRange(site.type)).low.div(size));
  },
  doc: 'The whole units from `start` to `end` on the wall clock. SQL also spells it `timestampdiff(MONTH, a, b)`.',
  examples: [{ args: ['month', '2024-01-15 12:00', '2024-03-15 11:00'], gives: 1 }],
});
