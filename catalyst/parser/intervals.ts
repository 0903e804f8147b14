import { boundsOf } from '../../core/storage.ts';
import { sqlTypeName } from '../../core/types.ts';
import {
  type AnsiIntervalType,
  type IntervalPart,
  intervalFieldsParser,
  intervalPart,
  intervalUnit,
  invalidInterval,
  parseIntervalParts,
} from '../../core/values/interval-parse.ts';
import { widestType } from '../expressions/coercion.ts';
import { intervalOverflow, invalidTypedLiteral } from '../functions/errors.ts';
import { type LiteralTerm, literalTerm } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';
import { intervalUnits } from './types.ts';

function total(parts: readonly IntervalPart[], text: string): LiteralTerm {
  const type = widestType(parts.map((part) => part.type));
  if (!type) throw invalidInterval('MIXED_UNITS', text, 'years and months do not mix with smaller units');
  const size = parts.reduce((sum, part) => sum + part.size, 0n);
  const { min, max } = boundsOf(type);
  if (size < min || size > max) throw intervalOverflow({ operation: text, type: sqlTypeName(type) });
  return literalTerm(type.kind === 'year_month' ? Number(size) : size, type);
}

/** Whether an amount and a unit come at `ahead`. */
function atPart(cursor: Cursor, ahead: number): boolean {
  const amount = ahead + Number(['+', '-'].includes(cursor.peek(ahead).key));
  const { key } = cursor.peek(amount + 1);
  const isUnit = intervalUnit(key) !== undefined || key.startsWith('NANOSECOND');
  return isUnit && ['number', 'string'].includes(cursor.peek(amount).kind);
}

/** `'1-2' YEAR TO MONTH` */
function fieldsPart(cursor: Cursor, isNegated: boolean): IntervalPart {
  const text = cursor.string();
  const [from, to] = [cursor.peek().key, cursor.peek(2).key];
  if (intervalUnit(from)?.type.kind !== intervalUnit(to)?.type.kind || from.endsWith('S'))
    throw invalidInterval('UNSUPPORTED_FROM_TO_EXPRESSION', text, `no interval runs from ${from} to ${to}`);
  const type = intervalUnits(cursor) as AnsiIntervalType | undefined;
  if (!type) throw cursor.unexpected('a unit from YEAR to SECOND');
  // The sign goes inside, since the least interval has no opposite.
  const opposite = text.startsWith('-') ? text.slice(1) : `-${text.replace(/^\+/, '')}`;
  return { type, size: intervalFieldsParser(type)(isNegated ? opposite : text) };
}

function signedPart(cursor: Cursor): IntervalPart {
  const isNegated = cursor.acceptOneOf('+', '-') === '-';
  if (cursor.peek(2).key === 'TO') return fieldsPart(cursor, isNegated);
  const { type, size } = intervalPart(cursor.next().value, cursor.next().value);
  return { type, size: isNegated ? -size : size };
}

function partsInText(text: string): IntervalPart[] {
  const parts = parseIntervalParts(text);
  if (!parts) throw invalidTypedLiteral({ text, type: 'INTERVAL' });
  return parts;
}

/** `INTERVAL 3 DAYS 4 HOURS`, `INTERVAL '3 04' DAY TO HOUR` or `INTERVAL '3 days'`; otherwise the word is a name. */
export function intervalLiteral(cursor: Cursor): LiteralTerm | undefined {
  if (!atPart(cursor, 1) && cursor.peek(1).kind !== 'string') return undefined;
  const first = cursor.next();
  const parts: IntervalPart[] = [];
  while (atPart(cursor, 0)) parts.push(signedPart(cursor));
  const all = parts.length > 0 ? parts : partsInText(cursor.string());
  const text = cursor.text.slice(first.start, cursor.originFrom(first).end);
  if (all.length > 1 && all.some(({ type }) => type.from !== type.to))
    throw invalidInterval('MIXED_UNITS', text, 'a range of units must stand alone');
  return total(all, text);
}
