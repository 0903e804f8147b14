import { defineError } from '../../core/errors.ts';
import { boundsOf } from '../../core/storage.ts';
import { type DayTimeType, dayTime, type YearMonthType, yearMonth } from '../../core/types.ts';
import { MICROS_PER_DAY } from '../../core/values/calendar.ts';
import { parseDecimal, powerOfTen } from '../../core/values/decimal.ts';
import { MICROS_PER_UNIT } from '../../core/values/interval-text.ts';
import { widerType } from '../expressions/coercion.ts';
import { type LiteralTerm, literalTerm } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';

const invalidInterval = defineError(
  'INVALID_INTERVAL_FORMAT',
  (p: { reason: string }) => `The interval is not valid: ${p.reason}.`,
);

interface Part {
  readonly type: YearMonthType | DayTimeType;
  /** In months or microseconds. */
  readonly size: bigint;
}

const UNITS: ReadonlyMap<string, Part> = new Map<string, Part>([
  ['YEAR', { type: yearMonth('year', 'year'), size: 12n }],
  ['MONTH', { type: yearMonth('month', 'month'), size: 1n }],
  ['WEEK', { type: dayTime('day', 'day'), size: 7n * MICROS_PER_DAY }],
  ['DAY', { type: dayTime('day', 'day'), size: MICROS_PER_DAY }],
  ['HOUR', { type: dayTime('hour', 'hour'), size: MICROS_PER_UNIT.hour }],
  ['MINUTE', { type: dayTime('minute', 'minute'), size: MICROS_PER_UNIT.minute }],
  ['SECOND', { type: dayTime('second', 'second'), size: MICROS_PER_UNIT.second }],
  ['MILLISECOND', { type: dayTime('second', 'second'), size: 1000n }],
  ['MICROSECOND', { type: dayTime('second', 'second'), size: 1n }],
]);

const unitNamed = (name: string): Part | undefined => UNITS.get(name.toUpperCase().replace(/S$/, ''));

function partOf(amount: string, unitName: string): Part {
  const [unit, count] = [unitNamed(unitName), parseDecimal(amount.trim())];
  if (!unit || !count) throw invalidInterval({ reason: `'${amount} ${unitName}' is not an amount and a unit` });
  if (count.scale > 0 && unit !== UNITS.get('SECOND'))
    throw invalidInterval({ reason: 'only seconds may have a fraction' });
  return { type: unit.type, size: (count.unscaled * unit.size) / powerOfTen(count.scale) };
}

function total(parts: readonly Part[]): LiteralTerm {
  const type = parts
    .map((part) => part.type)
    .reduce((a, b) => {
      const wider = widerType(a, b);
      if (!wider) throw invalidInterval({ reason: 'years and months do not mix with smaller units' });
      return wider as Part['type'];
    });
  const size = parts.reduce((sum, part) => sum + part.size, 0n);
  if (size < boundsOf(type).min || size > boundsOf(type).max) throw invalidInterval({ reason: 'it is too long' });
  return literalTerm(type.kind === 'year_month' ? Number(size) : size, type);
}

/** `INTERVAL 3 DAYS 4 HOURS`, `INTERVAL '3' DAY` or `INTERVAL '3 days'`; otherwise the word is a name. */
export function intervalLiteral(cursor: Cursor): LiteralTerm | undefined {
  const amountLength = (ahead: number): number => {
    const signs = Number(['+', '-'].includes(cursor.peek(ahead).key));
    const isAmount = ['number', 'string'].includes(cursor.peek(ahead + signs).kind);
    return isAmount && unitNamed(cursor.peek(ahead + signs + 1).key) ? signs + 1 : 0;
  };
  if (amountLength(1) === 0 && cursor.peek(1).kind !== 'string') return undefined;
  cursor.next();
  const parts: Part[] = [];
  while (amountLength(0) > 0) {
    const isNegated = cursor.acceptOneOf('+', '-') === '-';
    const { type, size } = partOf(cursor.next().value, cursor.next().value);
    parts.push({ type, size: isNegated ? -size : size });
  }
  if (parts.length > 0) return total(parts);
  const words = cursor.string().trim().split(/\s+/);
  for (let i = 0; i < words.length; i += 2) parts.push(partOf(words[i], words[i + 1] ?? ''));
  return total(parts);
}
