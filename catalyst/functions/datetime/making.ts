/** Dates and timestamps from their fields, and to and from counts since 1970. */

import { defineError } from '../../../core/errors.ts';
import { boundsOf } from '../../../core/storage.ts';
import {
  CalendarDate,
  type DataType,
  Double,
  decimal,
  Int,
  isFloating,
  isIntegral,
  Long,
  sqlTypeName,
  Text,
  Timestamp,
  TimestampNtz,
} from '../../../core/types.ts';
import {
  daysFromCivil,
  daysInMonth,
  MICROS_PER_DAY,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
} from '../../../core/values/calendar.ts';
import { powerOfTen } from '../../../core/values/decimal.ts';
import { TimeZone } from '../../../core/values/time-zone.ts';
import * as staged from '../../codegen/calendar.ts';
import type { CallShape } from '../../codegen/call-site.ts';
import { wallClockOf } from '../../codegen/datetime-reading.ts';
import { Whole } from '../../codegen/whole.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, literal } from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import { call, orNull, typedCall } from '../call.ts';
import { defineScalar, type ScalarFunction, sql } from '../definition.ts';
import { fromWritten } from '../scalar/cast-plain-text.ts';
import { scaleOf } from '../scalar/decimal-types.ts';
import { Any, acceptArgument, arg, family, Numeric, unexpectedInputType, wrongArgumentCount } from '../signature.ts';
import { outOfRange } from './arithmetic.ts';

const fieldOutOfBounds = defineError(
  'DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION',
  (p: { field: string; value: number; least: number; most: number }) =>
    `The ${p.field} must be from ${p.least} to ${p.most}, not ${p.value}.`,
);

const invalidFraction = defineError('INVALID_FRACTION_OF_SECOND', () => 'The 60th second cannot have a fraction.');

function checkField(field: string, value: number, least: number, most: number): void {
  if (value < least || value > most) throw fieldOutOfBounds({ field, value, least, most });
}

function checkedDate(year: number, month: number, day: number): number {
  checkField('year', year, -999_999_999, 999_999_999);
  checkField('month', month, 1, 12);
  checkField('day', day, 1, daysInMonth(year, month));
  const days = daysFromCivil(year, month, day);
  if ((days | 0) !== days) throw outOfRange(CalendarDate)();
  return days;
}

function checkedTimestamp(micros: bigint): bigint {
  if (BigInt.asIntN(64, micros) !== micros) throw outOfRange(Timestamp)();
  return micros;
}

const DATE_FIELDS = ['year', 'month', 'day'].map((name) => arg(name, Int));

export const makeDate = defineScalar({
  name: 'make_date',
  signature: { args: DATE_FIELDS, returns: CalendarDate },
  emit: (site, year: Whole, month: Whole, day: Whole) =>
    site
      .usually(
        (unusual) =>
          Whole.of(
            staged.daysFromCivil({ year: year.int, month: month.int, day: day.int }, unusual),
            boundsOf(CalendarDate),
          ),
        checkedDate,
      )
      .assume(boundsOf(CalendarDate)),
  doc: 'The date with these fields.',
  examples: [
    { args: [2024, 2, 29], gives: '2024-02-29' },
    { args: [2023, 2, 29], fails: 'DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION' },
  ],
});

const TIMESTAMP_FIELDS = [
  ...DATE_FIELDS,
  arg('hour', Int),
  arg('min', Int),
  arg('sec', decimal(16, 6)),
  arg('timezone', Text),
];

const fieldCombiner =
  ({ type, zone }: CallShape) =>
  (
    year: number,
    month: number,
    day: number,
    hour: number,
    minute: number,
    micros: bigint,
    zoneName?: string,
  ): bigint => {
    if (micros > MICROS_PER_MINUTE && micros < MICROS_PER_MINUTE + MICROS_PER_SECOND) throw invalidFraction({});
    checkField('hour', hour, 0, 23);
    checkField('minute', minute, 0, 59);
    checkField('second', Number(micros) / 1e6, 0, 60);
    const local =
      BigInt(checkedDate(year, month, day)) * MICROS_PER_DAY + BigInt(60 * hour + minute) * MICROS_PER_MINUTE + micros;
    if (type.kind === 'timestamp_ntz') return checkedTimestamp(local);
    return checkedTimestamp((zoneName === undefined ? zone : TimeZone.of(zoneName)).toInstant(local));
  };

/** The call's own type says which kind of timestamp it gives. */
export const timestampFromFields = defineScalar({
  name: 'timestamp_from_fields',
  signature: { args: TIMESTAMP_FIELDS },
  emit(site, ...[year, month, day, hour, minute, micros]: Whole[]) {
    const combine = fieldCombiner(site);
    if (site.args.length === TIMESTAMP_FIELDS.length) return site.host(combine).payload;
    return site.usually((unusual) => {
      unusual.jumpIf(micros.low.geU(MICROS_PER_MINUTE));
      const days = staged.daysFromCivil({ year: year.int, month: month.int, day: day.int }, unusual);
      return fromWritten(site, { local: wallClockOf(days, hour.int, minute.int, micros.low, unusual) });
    }, combine);
  },
});

function fromFields(name: string, type: DataType, args: readonly Expression[]): Expression {
  if (args.length === 1) return typedCall('cast', type, acceptArgument(name, 0, args[0], CalendarDate));
  if (args.length <= 3) {
    const [, time] = args;
    if (time.type.kind === 'void') return castTo(time, type);
    throw unexpectedInputType({
      name,
      position: 2,
      expected: 'TIME, which is not supported',
      argument: printExpression(time),
      actual: sqlTypeName(time.type),
    });
  }
  if (args.length < 6) throw wrongArgumentCount({ name, expected: '1, 6 or 7', actual: args.length });
  return typedCall(
    'timestamp_from_fields',
    type,
    ...args.map((field, i) => acceptArgument(name, i, field, TIMESTAMP_FIELDS[i].accepts)),
  );
}

function defineMakeTimestamp([name, ...aliases]: string[], type: DataType, gives: unknown): ScalarFunction {
  const isLenient = name.startsWith('try_');
  const fields = type === Timestamp ? TIMESTAMP_FIELDS : TIMESTAMP_FIELDS.slice(0, -1);
  const zoneNote = type === Timestamp ? ", in `timezone` or else the query's" : ' and no zone';
  return defineScalar({
    name,
    aliases,
    signature: {
      args: fields.map((field, i) => arg(field.name, i < 3 ? Any : field.accepts, { optional: i > 0 })),
      returns: type,
    },
    rewrite: (args) => (isLenient ? orNull(fromFields(name, type, args)) : fromFields(name, type, args)),
    doc: `The timestamp with these fields${zoneNote}. A date alone gives its midnight.${isLenient ? ' A field out of range gives NULL.' : ''}`,
    examples: [{ args: [2024, 2, isLenient ? 30 : 29, 13, 5, sql('9.5')], gives }],
  });
}

export const makeTimestamp = defineMakeTimestamp(
  ['make_timestamp', 'make_timestamp_ltz'],
  Timestamp,
  new Date('2024-02-29T13:05:09.5Z'),
);
export const makeTimestampNtz = defineMakeTimestamp(['make_timestamp_ntz'], TimestampNtz, '2024-02-29T13:05:09.5');
export const tryMakeTimestamp = defineMakeTimestamp(['try_make_timestamp', 'try_make_timestamp_ltz'], Timestamp, null);
export const tryMakeTimestampNtz = defineMakeTimestamp(['try_make_timestamp_ntz'], TimestampNtz, null);

export const unixDate = defineScalar({
  name: 'unix_date',
  signature: { args: [arg('date', CalendarDate)], returns: Int },
  safe: true,
  emit: (_, date: Whole) => date,
  doc: 'The days from 1970-01-01 to `date`.',
  examples: [{ args: ['1970-02-01'], gives: 31 }],
});

export const dateFromUnixDate = defineScalar({
  name: 'date_from_unix_date',
  signature: { args: [arg('days', Int)], returns: CalendarDate },
  safe: true,
  emit: (_, days: Whole) => days,
  doc: 'The date `days` days after 1970-01-01.',
  examples: [{ args: [-1], gives: '1969-12-31' }],
});

const defineCount = (name: string, units: string, unit: bigint): ScalarFunction =>
  defineScalar({
    name,
    signature: { args: [arg('timestamp', Timestamp)], returns: Long },
    safe: true,
    emit: (_, timestamp: Whole) => Whole.of(staged.floorDivide(timestamp.low, unit)),
    doc: `The whole ${units} from the start of 1970 in UTC to \`timestamp\`.`,
    examples: [{ args: ['1970-01-01 00:00:02Z'], gives: Number((2n * MICROS_PER_SECOND) / unit) }],
  });

export const unixSeconds = defineCount('unix_seconds', 'seconds', MICROS_PER_SECOND);
export const unixMillis = defineCount('unix_millis', 'milliseconds', 1000n);
export const unixMicros = defineCount('unix_micros', 'microseconds', 1n);

const tooPrecise = defineError(
  'INVALID_FRACTION_OF_SECOND',
  () => 'A timestamp holds no fraction of a microsecond. Round the seconds to six digits.',
);

const finiteOrNull = (real: Expression): Expression =>
  call('when', call('<', call('abs', real), literal(Number.POSITIVE_INFINITY, Double)), real);

const defineFromCount = (name: string, units: string, unit: bigint): ScalarFunction =>
  defineScalar({
    name,
    signature: {
      args: [arg('count', unit === MICROS_PER_SECOND ? Numeric : family('an integer', isIntegral, Long))],
      returns: Timestamp,
    },
    rewrite: ([count]) => (isFloating(count.type) ? castTo(finiteOrNull(count), Timestamp) : undefined),
    emit(site, count: Whole) {
      const one = powerOfTen(scaleOf(site.argTypes[0]));
      if (one <= unit) {
        const factor = unit / one;
        return site.exactly(
          (tooWide) => count.mul(Whole.constant(site.g, factor), tooWide),
          (exact) => exact * factor,
          outOfRange(Timestamp),
        );
      }
      return site.host((unscaled: bigint) => {
        if ((unscaled * unit) % one !== 0n) throw tooPrecise({});
        return checkedTimestamp((unscaled * unit) / one);
      }).payload;
    },
    doc: `The timestamp \`count\` ${units} after the start of 1970 in UTC.`,
    examples: [{ args: [3000], gives: new Date(Number(3n * unit)) }],
  });

export const timestampSeconds = defineFromCount('timestamp_seconds', 'seconds', MICROS_PER_SECOND);
export const timestampMillis = defineFromCount('timestamp_millis', 'milliseconds', 1000n);
export const timestampMicros = defineFromCount('timestamp_micros', 'microseconds', 1n);
