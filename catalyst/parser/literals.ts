import { defineError, unsupported } from '../../core/errors.ts';
import { boundsOf } from '../../core/storage.ts';
import {
  Binary,
  Bool,
  type DataType,
  Double,
  decimal,
  Float,
  Int,
  isDatetime,
  Long,
  MAX_PRECISION,
  SmallInt,
  sqlTypeName,
  Text,
  TinyInt,
  Void,
} from '../../core/types.ts';
import { type Decimal, digitCount, parseDecimal } from '../../core/values/decimal.ts';
import { invalidTypedLiteral } from '../functions/errors.ts';
import { type LiteralTerm, literalTerm, type Term } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';
import { intervalLiteral } from './intervals.ts';
import { precisionTooLarge, SIMPLE_TYPES } from './types.ts';

const outOfRange = defineError(
  'INVALID_NUMERIC_LITERAL_RANGE',
  (p: { text: string; type: string }) => `The number ${p.text} is outside the range of ${p.type}.`,
);

const INTEGER_SUFFIXES: Readonly<Record<string, DataType>> = { Y: TinyInt, S: SmallInt, L: Long };

function integerLiteral(value: bigint, type: DataType): LiteralTerm | undefined {
  const { min, max } = boundsOf(type);
  return value < min || value > max ? undefined : literalTerm(type === Long ? value : Number(value), type);
}

function decimalLiteral({ unscaled, scale }: Decimal): LiteralTerm {
  const precision = Math.max(digitCount(unscaled), scale);
  if (precision > MAX_PRECISION) throw precisionTooLarge({ precision });
  return literalTerm(unscaled, decimal(precision, scale));
}

/** A number with its sign and any type suffix. */
export function numberLiteral(text: string): LiteralTerm {
  const [, digits, suffix] = /^(.*?)(BD|[LSYDF])?$/.exec(text.toUpperCase()) as string[];
  if (suffix === 'F' || suffix === 'D' || (!suffix && digits.includes('E'))) {
    const [value, type] = suffix === 'F' ? [Math.fround(Number(digits)), Float] : [Number(digits), Double];
    if (!Number.isFinite(value)) throw outOfRange({ text, type: sqlTypeName(type) });
    return literalTerm(value, type);
  }
  const exact = parseDecimal(digits);
  if (!exact) throw outOfRange({ text, type: 'DECIMAL' });
  const isWhole = /^-?\d+$/.test(digits);
  if (suffix === 'BD' || (!suffix && !isWhole)) return decimalLiteral(exact);
  if (!suffix)
    return integerLiteral(exact.unscaled, Int) ?? integerLiteral(exact.unscaled, Long) ?? decimalLiteral(exact);
  const typed = isWhole ? integerLiteral(exact.unscaled, INTEGER_SUFFIXES[suffix]) : undefined;
  if (!typed) throw outOfRange({ text, type: sqlTypeName(INTEGER_SUFFIXES[suffix]) });
  return typed;
}

const untypedLiteral = defineError(
  'UNSUPPORTED_TYPED_LITERAL',
  (p: { type: string }) => `${p.type} has no literal of this form. Use a cast.`,
);

function binaryLiteral(text: string): LiteralTerm {
  if (!/^[0-9a-f]*$/i.test(text)) throw invalidTypedLiteral({ text, type: 'X' });
  return literalTerm(new Uint8Array(Buffer.from(text.length % 2 === 0 ? text : `0${text}`, 'hex')), Binary);
}

/** The literal that comes next, if one does. */
export function literal(cursor: Cursor): Term | undefined {
  const { kind, key } = cursor.peek();
  if (kind === 'number') return numberLiteral(cursor.next().value);
  if (cursor.peek(1).kind === 'number' && cursor.accept('-')) return numberLiteral(`-${cursor.next().value}`);
  if (kind === 'string') return literalTerm(cursor.string(), Text);
  if (cursor.accept('NULL')) return literalTerm(null, Void);
  if (cursor.acceptOneOf('TRUE', 'FALSE')) return literalTerm(key === 'TRUE', Bool);
  if (key === 'INTERVAL') return intervalLiteral(cursor);
  if (cursor.peek(1).kind !== 'string') return undefined;
  if (key === 'TIME') throw unsupported({ feature: 'The TIME type' });
  if (cursor.accept('X')) return binaryLiteral(cursor.string());
  const type = SIMPLE_TYPES.get(key);
  if (type && !isDatetime(type)) throw untypedLiteral({ type: key });
  return type && cursor.accept(key) ? { kind: 'typedText', type, text: cursor.string() } : undefined;
}
