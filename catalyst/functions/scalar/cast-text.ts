/** Casts from text. */

import { defineError } from '../../../core/errors.ts';
import { boundsOf } from '../../../core/storage.ts';
import { type DataType, type DecimalType, MAX_PRECISION, sqlTypeName } from '../../../core/types.ts';
import { parseDate, parseLocalTimestamp, parseTimestamp } from '../../../core/values/datetime-text.ts';
import { digitCount, parseDecimal, rescale } from '../../../core/values/decimal.ts';
import { intervalFieldsParser, parseCalendarInterval } from '../../../core/values/interval-parse.ts';
import type { TimeZone } from '../../../core/values/time-zone.ts';
import type { Value } from '../../../core/values/value.ts';
import { decimalOutOfRange } from '../errors.ts';

export const invalidInput = defineError(
  'CAST_INVALID_INPUT',
  (p: { text: string; to: string }) =>
    `'${p.text}' is not a valid ${p.to}. Use \`try_cast\` to get NULL for such text.`,
);

const tooManyDigits = defineError(
  'NUMERIC_OUT_OF_SUPPORTED_RANGE',
  (p: { text: string }) => `'${p.text}' has more than the ${MAX_PRECISION} digits that a decimal can hold.`,
);

type Parser = (text: string, zone: TimeZone) => Value | undefined;

const BOOLEANS = new Map([
  ...['t', 'true', 'y', 'yes', '1'].map((word) => [word, true] as const),
  ...['f', 'false', 'n', 'no', '0'].map((word) => [word, false] as const),
]);

function parseReal(text: string): number | undefined {
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?[df]?$/i.test(text)) return Number.parseFloat(text);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === '-' ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  return /^nan$/i.test(text) || /^[+-]NaN$/.test(text) ? Number.NaN : undefined;
}

function integerParser(type: DataType): Parser {
  const { min, max } = boundsOf(type);
  return (text) => {
    const value = /^[+-]?\d+$/.test(text) ? BigInt(text) : undefined;
    if (value === undefined || value < min || value > max) return undefined;
    return type.kind === 'bigint' ? value : Number(value);
  };
}

function decimalParser(type: DecimalType): Parser {
  const { min, max } = boundsOf(type);
  return (text) => {
    const written = parseDecimal(text);
    if (written && digitCount(written.unscaled) - written.scale > MAX_PRECISION) throw tooManyDigits({ text });
    const value = written && rescale(written.unscaled, written.scale, type.scale);
    if (value !== undefined && (value < min || value > max))
      throw decimalOutOfRange({ value: text, type: sqlTypeName(type) });
    return value;
  };
}

function parserFor(type: DataType): Parser | undefined {
  switch (type.kind) {
    case 'boolean':
      return (text) => BOOLEANS.get(text.toLowerCase());
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return integerParser(type);
    case 'float':
    case 'double':
      return parseReal;
    case 'decimal':
      return decimalParser(type);
    case 'date':
      return parseDate;
    case 'timestamp':
      return parseTimestamp;
    case 'timestamp_ntz':
      return (text) => parseLocalTimestamp(text)?.local;
    case 'year_month':
    case 'day_time': {
      const parse = intervalFieldsParser(type);
      return type.kind === 'day_time' ? parse : (text) => Number(parse(text));
    }
    case 'interval':
      return (text) => parseCalendarInterval(text) ?? null;
    default:
      return undefined;
  }
}

/** Reads text as `type`, ignoring blanks around it; `undefined` if there is no such cast. */
export function textParser(type: DataType): ((text: string, zone: TimeZone) => Value) | undefined {
  const parse = parserFor(type);
  if (!parse) return undefined;
  return (text, zone) => {
    const value = parse(text.trim(), zone);
    if (value === undefined) throw invalidInput({ text, to: sqlTypeName(type) });
    return value;
  };
}
