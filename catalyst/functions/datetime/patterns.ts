/** Formatting and parsing by a pattern. */
import { defineError } from '../../../core/errors.ts';
import {
  CalendarDate,
  type DataType,
  isDatetime,
  isNumeric,
  Long,
  Text,
  Timestamp,
  TimestampNtz,
} from '../../../core/types.ts';
import { splitMicros } from '../../../core/values/calendar.ts';
import { timestampFormatter } from '../../../core/values/datetime-format.ts';
import { timestampParser } from '../../../core/values/datetime-parse.ts';
import { TimeZone } from '../../../core/values/time-zone.ts';
import type { Value } from '../../../core/values/value.ts';
import { plainLayout, readableLayouts } from '../../codegen/datetime-layout.ts';
import { writeLayout } from '../../codegen/datetime-writing.ts';
import type { Bytes } from '../../codegen/sql-value.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, literal, textLiteral } from '../../expressions/expression.ts';
import { call, orNull, typedCall } from '../call.ts';
import { defineScalar, type Example, type ScalarFunction } from '../definition.ts';
import { explicitCast } from '../scalar/cast.ts';
import { readDatetime } from '../scalar/cast-plain-text.ts';
import { arg, family, type TypeFamily } from '../signature.ts';
import { AnyTimestamp } from './arithmetic.ts';

const cannotParse = defineError(
  'CANNOT_PARSE_TIMESTAMP',
  (p: { text: string; pattern: string }) =>
    `'${p.text}' is not a valid time in the pattern '${p.pattern}'. Use \`try_to_timestamp\` to get NULL for such text.`,
);

const FORMAT = arg('format', Text, { specialize: true });
const USUAL_FORMAT = { ...FORMAT, default: textLiteral('yyyy-MM-dd HH:mm:ss') };

/** Compiles a pattern only when it differs from the last row's. */
function compiledOnce<T>(compile: (pattern: string) => T): (pattern: string) => T {
  let last: { pattern: string; compiled: T } | undefined;
  return (pattern) => {
    if (last?.pattern !== pattern) last = { pattern, compiled: compile(pattern) };
    return last.compiled;
  };
}

export const dateFormat = defineScalar({
  name: 'date_format',
  signature: { args: [arg('timestamp', AnyTimestamp), FORMAT], returns: Text },
  emit(site) {
    const zone = site.argTypes[0].kind === 'timestamp' ? site.zone : TimeZone.of('UTC');
    const formatter = compiledOnce(timestampFormatter);
    const format = (instant: bigint, pattern: string): string => formatter(pattern)(instant, zone);
    const [, constant] = site.constants;
    if (typeof constant !== 'string') return site.host(format).payload;
    return site.usually((unusual) => writeLayout(site, plainLayout(constant), unusual), format);
  },
  doc: 'Writes `timestamp` in the pattern `format`.',
  examples: [
    { args: ['2024-02-29 13:05', 'dd.MM.yyyy HH:mm'], gives: '29.02.2024 13:05' },
    { args: ['2024-02-29 13:05', "EEE d MMMM 'at' h a"], gives: 'Thu 29 February at 1 PM' },
  ],
});

export const fromUnixtime = defineScalar({
  name: 'from_unixtime',
  signature: { args: [arg('seconds', Long), USUAL_FORMAT], returns: Text },
  rewrite: ([seconds, format]) => call('date_format', call('timestamp_seconds', seconds), format),
  doc: 'Writes the time that is `seconds` after the start of 1970 in the pattern `format`.',
  examples: [{ args: [86_461], gives: '1970-01-02 00:01:01' }],
});

/** The call's own type says whether it gives a date or a kind of timestamp. */
export const parseDatetime = defineScalar({
  name: 'parse_datetime',
  signature: { args: [arg('text', Text), FORMAT] },
  emit(site, written: Bytes) {
    const { type, zone } = site;
    const parser = compiledOnce(timestampParser);
    const parse = (text: string, pattern: string): Value => {
      const time = parser(pattern)(text);
      if (!time) throw cannotParse({ text, pattern });
      if (type.kind === 'timestamp_ntz') return time.local;
      const instant = (time.zone ?? zone).toInstant(time.local);
      return type.kind === 'date' ? splitMicros(zone.toLocal(instant)).days : instant;
    };
    const [, constant] = site.constants;
    const layouts = typeof constant === 'string' ? readableLayouts(constant) : [];
    return site.usually((unusual) => readDatetime(site, layouts, written, unusual), parse);
  },
});

function convert(type: DataType, value: Expression, format: Expression | undefined): Expression {
  if (!format || value.type.kind !== 'string') return explicitCast(value, type);
  // A faulty pattern is an error even in a `try_` call.
  if (format.kind === 'literal' && format.value !== null) timestampParser(format.value as string);
  return typedCall('parse_datetime', type, value, format);
}

const TextOrTime = family('text, a date or a timestamp', (type) => type.kind === 'string' || isDatetime(type), Text);
const TextTimeOrNumber = family(
  'text, a date, a timestamp or a number',
  (type) => type.kind === 'string' || isDatetime(type) || isNumeric(type),
  Text,
);
const asText: TypeFamily = {
  ...TextOrTime,
  convert: (type) => TextOrTime.convert(type) ?? (isNumeric(type) ? Text : undefined),
};

function defineConversion(
  [name, ...aliases]: string[],
  type: DataType,
  what: string,
  examples: Example[],
): ScalarFunction {
  const isLenient = name.startsWith('try_');
  return defineScalar({
    name,
    aliases,
    signature: {
      args: [arg('value', type === Timestamp ? TextTimeOrNumber : asText), { ...FORMAT, optional: true }],
      returns: type,
    },
    rewrite([given, format]) {
      const value = format && isNumeric(given.type) ? castTo(given, Text) : given;
      const converted = convert(type, value, format);
      return isLenient && converted !== value ? orNull(converted) : converted;
    },
    doc: `Reads \`value\` as ${what}, in the pattern \`format\` or else as a cast does.${isLenient ? ' Text that does not match gives NULL.' : ''}`,
    examples,
  });
}

export const toDate = defineConversion(['to_date'], CalendarDate, 'a date', [
  { args: ['29/02/2024', 'dd/MM/yyyy'], gives: '2024-02-29' },
  { args: ['29/02/2023', 'dd/MM/yyyy'], fails: 'CANNOT_PARSE_TIMESTAMP' },
]);
export const tryToDate = defineConversion(['try_to_date'], CalendarDate, 'a date', [{ args: ['soon'], gives: null }]);
export const toTimestamp = defineConversion(['to_timestamp', 'to_timestamp_ltz'], Timestamp, 'a timestamp', [
  { args: ['9 feb 24 1:30 pm +01', 'd MMM yy h:mm a X'], gives: new Date('2024-02-09T12:30Z') },
]);
export const tryToTimestamp = defineConversion(['try_to_timestamp'], Timestamp, 'a timestamp', [
  { args: ['25:00', 'HH:mm'], gives: null },
]);
export const toTimestampNtz = defineConversion(['to_timestamp_ntz'], TimestampNtz, 'a timestamp with no zone', [
  { args: ['202402291305', 'yyyyMMddHHmm'], gives: '2024-02-29T13:05:00' },
]);

export const toUnixTimestamp = defineScalar({
  name: 'to_unix_timestamp',
  signature: { args: [arg('value', TextOrTime), USUAL_FORMAT], returns: Long },
  rewrite: ([value, format]) => call('unix_seconds', convert(Timestamp, value, format)),
  doc: 'The seconds from the start of 1970 to `value`. Text is read in the pattern `format`.',
  examples: [{ args: ['1970-01-02', 'yyyy-MM-dd'], gives: 86_400 }],
});

export const unixTimestamp = defineScalar({
  name: 'unix_timestamp',
  signature: { args: [arg('value', TextOrTime, { optional: true }), { ...FORMAT, optional: true }], returns: Long },
  rewrite: (args, { now }) => call('to_unix_timestamp', ...(args.length > 0 ? args : [literal(now, Timestamp)])),
  doc: 'Like `to_unix_timestamp`. With no argument, it gives the time at which the query started.',
  examples: [{ args: ['1970-01-01 00:01:00'], gives: 60 }],
});
