import {
  boundsOf,
  type DataType,
  isBigintType,
  parseDecimal,
  rescale,
  splitMicros,
  sqlTypeName,
  type TimeZone,
  unsupported,
  type Value,
} from '../../core/connector/index.ts';
import { type DateStyle, dateParser } from './dates.ts';
import { type DecimalPoint, fitsDouble, isCode, nonFiniteNumber, plainNumber } from './numbers.ts';

/** One way to read the texts of a column. It is plain data. */
export interface Reading extends DateStyle {
  readonly type: DataType;
  readonly point?: DecimalPoint;
  /** The user chose the type. A guessed one also refuses what it would change, such as the zero of `01067`. */
  readonly isDeclared?: boolean;
}

/** Gives `undefined` for a text that does not fit. */
export type Parser = (text: string) => Value | undefined;

const BOOLEANS = new Map([
  ['true', true],
  ['false', false],
]);

function numberParser({ point = '.', isDeclared }: Reading, convert: Parser): Parser {
  return (text) => {
    const plain = plainNumber(text, point);
    return plain === undefined || (!isDeclared && isCode(plain)) ? undefined : convert(plain);
  };
}

function exactParser(reading: Reading): Parser {
  const { type, isDeclared } = reading;
  const { min, max } = boundsOf(type);
  const rounds = isDeclared && type.kind === 'decimal';
  return numberParser(reading, (plain) => {
    const written = rounds || /^[+-]?\d+$/.test(plain) ? parseDecimal(plain) : undefined;
    const value = written && rescale(written.unscaled, written.scale, type.kind === 'decimal' ? type.scale : 0);
    if (value === undefined || value < min || value > max) return undefined;
    return isBigintType(type) ? value : Number(value);
  });
}

function datetimeParser(reading: Reading, zone: TimeZone): Parser {
  const parse = dateParser(reading);
  return (text) => {
    const date = parse(text);
    if (!date) return undefined;
    if (reading.type.kind === 'timestamp') return (date.zone ?? zone).toInstant(date.local);
    if (reading.type.kind === 'timestamp_ntz') return date.zone ? undefined : date.local;
    return date.hasTime && !reading.isDeclared ? undefined : splitMicros(date.local).days;
  };
}

/** Takes every spelling that a reading allows. Kernels read the plainest ones first, and agree with this. */
export function parserFor(reading: Reading, zone: TimeZone): Parser {
  switch (reading.type.kind) {
    case 'string':
    case 'binary':
      return (text) => text;
    case 'boolean':
      return (text) => BOOLEANS.get(text.toLowerCase());
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
    case 'decimal':
      return exactParser(reading);
    case 'float':
    case 'double': {
      const parse = numberParser(reading, (plain) =>
        reading.isDeclared || fitsDouble(plain) ? Number(plain) : undefined,
      );
      return (text) => parse(text) ?? nonFiniteNumber(text);
    }
    case 'date':
    case 'timestamp':
    case 'timestamp_ntz':
      return datetimeParser(reading, zone);
    default:
      throw unsupported({ feature: `Reading text as ${sqlTypeName(reading.type)}` });
  }
}
