import { defineError, limitExceeded } from '../../../../core/errors.ts';
import { type DataType, decimal, Int, isDatetime, MAX_PRECISION, Text } from '../../../../core/types.ts';
import type { Value } from '../../../../core/values/value.ts';
import { castTo } from '../../../expressions/coercion.ts';
import { type Expression, type Literal, textLiteral } from '../../../expressions/expression.ts';
import { call, callIn } from '../../call.ts';
import { defineScalar, sql } from '../../definition.ts';
import { Any, arg, family, Numeric, oneOf } from '../../signature.ts';
import { tryForm } from '../../try-form.ts';
import { holdingDecimal, scaleOf } from '../decimal-types.ts';
import { applyDecimalFormat, parseDecimalFormat, withPlaces } from './java-numbers.ts';
import { parsePicture, readNumber, writeNumber } from './number-picture.ts';
import { printf } from './printf.ts';

export const formatString = defineScalar({
  name: 'format_string',
  aliases: ['printf'],
  signature: { args: [arg('format', Text, { specialize: true })], rest: arg('values', Any), returns: Text },
  nulls: 'handle',
  nullable: ([format]) => format.nullable,
  prepare({ argTypes: [, ...types], zone }) {
    return (format: string | null, ...values: Value[]) => format && printf(format, values, types, zone);
  },
  doc: "Fills in `format`, whose specifiers are those of Java's `Formatter`: %s, %d, %x, %o, %f, %e, %g, %b and %c.",
  examples: [
    { args: ['%-4s|%,06d|%.2f', 'ab', 1234, 1.005], gives: 'ab  |01,234|1.01' },
    { args: ['%d', 'ab'], fails: 'INVALID_PARAMETER_VALUE.FORMAT_SPECIFIER' },
  ],
});

const MOST_PLACES = 1000;

export const formatNumber = defineScalar({
  name: 'format_number',
  signature: { args: [arg('value', Numeric), arg('format', oneOf(Int, Text), { specialize: true })], returns: Text },
  nullable: true,
  prepare({ argTypes: [type] }) {
    return (value: number | bigint, format: number | string) => {
      if (typeof format === 'string') return applyDecimalFormat(value, scaleOf(type), parseDecimalFormat(format));
      if (format > MOST_PLACES) throw limitExceeded({ what: 'The number of decimal places', limit: MOST_PLACES });
      return format < 0 ? null : applyDecimalFormat(value, scaleOf(type), withPlaces(format));
    };
  },
  doc: "`value` with commas between thousands and `format` decimal places, or in a pattern of Java's `DecimalFormat`.",
  examples: [
    { args: [sql('1234567.125'), 2], gives: '1,234,567.12' },
    { args: [0.256, '#.#%'], gives: '25.6%' },
  ],
});

const doesNotMatch = defineError(
  'INVALID_FORMAT.MISMATCH_INPUT',
  (p: { text: string; format: string }) => `'${p.text}' does not follow the number format '${p.format}'.`,
);

function typeOfPicture(format: Expression): DataType {
  const { value } = format as Literal;
  const { precision, scale } = value === null ? decimal(10, 0) : parsePicture(value as string);
  if (precision > MAX_PRECISION) throw limitExceeded({ what: "A number format's digit count", limit: MAX_PRECISION });
  return decimal(precision, scale);
}

export const toNumber = defineScalar({
  name: 'to_number',
  signature: {
    args: [arg('text', Text), arg('format', Text, { constant: true })],
    returns: ([, format]) => typeOfPicture(format),
  },
  impl(text: string, format: string) {
    const number = readNumber(text, parsePicture(format));
    if (number === undefined) throw doesNotMatch({ text, format });
    return number;
  },
  doc: 'Reads a decimal. In `format`, 0 and 9 are digits, `,` or G a group separator, `.` or D the point, `$` itself, S or MI a sign, and PR angle brackets for negatives.',
  examples: [
    { args: ['$1,234.5-', '$99,999.99S'], gives: '-1234.50' },
    { args: ['12', '000'], fails: 'INVALID_FORMAT.MISMATCH_INPUT' },
  ],
});

export const tryToNumber = tryForm(toNumber);

export const decimalToChar = defineScalar({
  name: 'decimal_to_char',
  signature: {
    args: [arg('value', Numeric), arg('format', Text, { constant: true })],
    coerce([value, format]) {
      if (!format.nullable) parsePicture((format as Literal).value as string);
      return [castTo(value, holdingDecimal(value.type)), format];
    },
    returns: Text,
  },
  prepare({ argTypes: [type] }) {
    return (value: bigint, format: string) => writeNumber(value, scaleOf(type), parsePicture(format));
  },
});

const unknownSpelling = defineError(
  'INVALID_PARAMETER_VALUE.BINARY_FORMAT',
  () => "The format for a binary value must be the constant 'base64', 'hex' or 'utf-8'.",
);

function spellBinary(bytes: Expression, format: Expression): Expression {
  const name = format.kind === 'literal' ? String(format.value).toLowerCase() : '';
  if (name === 'hex' || name === 'base64') return call(name, bytes);
  if (name === 'utf-8') return call('decode', bytes, textLiteral(name));
  throw unknownSpelling({});
}

const DatetimeOrBinary = family('a date, a timestamp or BINARY', (type) => isDatetime(type) || type.kind === 'binary');

export const toChar = defineScalar({
  name: 'to_char',
  aliases: ['to_varchar'],
  signature: { args: [arg('value', oneOf(Numeric, DatetimeOrBinary)), arg('format', Text)] },
  rewrite([value, format], context) {
    if (isDatetime(value.type)) return callIn(context, 'date_format', value, format);
    return value.type.kind === 'binary' ? spellBinary(value, format) : call('decimal_to_char', value, format);
  },
  doc: "Spells a number in a format of `to_number`, a date or timestamp as `date_format` does, or bytes in 'base64', 'hex' or 'utf-8'.",
  examples: [
    { args: [sql('-1234.5'), 'S99,999.00'], gives: ' -1,234.50' },
    { args: [1234, '99'], gives: '##' },
  ],
});
