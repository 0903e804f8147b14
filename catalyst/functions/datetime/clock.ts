/** The time at which a query started, and time zones. */

import { CalendarDate, type DataType, Text, Timestamp, TimestampNtz } from '../../../core/types.ts';
import { splitMicros } from '../../../core/values/calendar.ts';
import { TimeZone } from '../../../core/values/time-zone.ts';
import type { Value } from '../../../core/values/value.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import type { Payload } from '../../codegen/sql-value.ts';
import type { Whole } from '../../codegen/whole.ts';
import { shiftByZone } from '../../codegen/zones.ts';
import { castTo } from '../../expressions/coercion.ts';
import { literal, textLiteral } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineScalar, type QueryContext, type ScalarFunction } from '../definition.ts';
import { arg, oneOf } from '../signature.ts';
import { outOfRange } from './arithmetic.ts';

const wallClock = ({ now, timeZone }: QueryContext): bigint => TimeZone.of(timeZone).toLocal(now);

export const today = (context: QueryContext): number => splitMicros(wallClock(context)).days;

const defineClock = (
  [name, ...aliases]: string[],
  type: DataType,
  what: string,
  read: (context: QueryContext) => Value,
): ScalarFunction =>
  defineScalar({
    name,
    aliases,
    signature: { args: [], returns: type },
    nullable: false,
    rewrite: (_, context) => literal(read(context), type),
    doc: `${what} at which the query started.`,
    examples: [{ args: [1], fails: 'WRONG_NUM_ARGS.WITHOUT_SUGGESTION' }],
  });

export const currentDate = defineClock(['current_date', 'curdate'], CalendarDate, 'The date', today);
export const currentTimestamp = defineClock(['current_timestamp', 'now'], Timestamp, 'The instant', ({ now }) => now);
export const localTimestamp = defineClock(['localtimestamp'], TimestampNtz, 'The wall-clock time', wallClock);

export const currentTimezone = defineScalar({
  name: 'current_timezone',
  signature: { args: [], returns: Text },
  nullable: false,
  rewrite: (_, { timeZone }) => textLiteral(timeZone),
  doc: "The query's time zone.",
  examples: [{ args: [], gives: 'UTC' }],
});

const timestampAndZone = {
  args: [arg('timestamp', Timestamp), arg('zone', Text, { specialize: true })],
  returns: Timestamp,
};

const shiftBy =
  (direction: 'toLocal' | 'toInstant') =>
  (site: CallSite, timestamp: Whole): Payload => {
    const name = site.constants[1];
    const zone = typeof name === 'string' ? TimeZone.find(name) : undefined;
    if (zone) return site.checked(shiftByZone(site, timestamp, direction, zone), outOfRange(Timestamp));
    return site.host((micros: bigint, named: string) => TimeZone.of(named)[direction](micros)).payload;
  };

export const fromUtcTimestamp = defineScalar({
  name: 'from_utc_timestamp',
  signature: timestampAndZone,
  emit: shiftBy('toLocal'),
  doc: 'Moves `timestamp` forward by the offset that `zone` has at that instant.',
  examples: [{ args: ['2024-07-01 12:00', 'Europe/Oslo'], gives: new Date('2024-07-01T14:00Z') }],
});

export const toUtcTimestamp = defineScalar({
  name: 'to_utc_timestamp',
  signature: timestampAndZone,
  emit: shiftBy('toInstant'),
  doc: 'Moves `timestamp` back by the offset that `zone` has at that wall-clock time.',
  examples: [{ args: ['2024-01-01 12:00', 'Europe/Oslo'], gives: new Date('2024-01-01T11:00Z') }],
});

export const convertTimezone = defineScalar({
  name: 'convert_timezone',
  signature: {
    args: [
      arg('sourceTz', Text),
      arg('targetTz', oneOf(Text, TimestampNtz, Timestamp)),
      arg('sourceTs', TimestampNtz, { optional: true }),
    ],
    coerce: ([source, target, timestamp]) => [source, castTo(target, Text), timestamp],
    returns: TimestampNtz,
  },
  rewrite: (args, { timeZone }) =>
    args.length === 2 ? call('convert_timezone', textLiteral(timeZone), ...args) : undefined,
  impl: (source: string, target: string, local: bigint) =>
    TimeZone.of(target).toLocal(TimeZone.of(source).toInstant(local)),
  doc: "The wall-clock time in `targetTz` when it is `sourceTs` in `sourceTz`. With two arguments, the source is the query's zone.",
  examples: [{ args: ['Asia/Tokyo', 'Europe/Oslo', '2024-01-01 12:00'], gives: '2024-01-01T04:00:00' }],
});
