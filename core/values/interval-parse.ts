/** Reads the spellings of intervals: `'1-2'`, `'1 02:03'` and `'3 days 4 hours'`. */
import { defineError, QuernError } from '../errors.ts';
import { boundsOf } from '../storage.ts';
import { type DayTimeType, dayTime, sqlTypeName, type YearMonthType, yearMonth } from '../types.ts';
import { MICROS_PER_DAY } from './calendar.ts';
import { parseFraction } from './datetime-text.ts';
import { MICROS_PER_UNIT, unitsOf } from './interval-text.ts';

export type AnsiIntervalType = YearMonthType | DayTimeType;

export const invalidInterval = (subclass: string, text: string, reason: string): QuernError =>
  defineError(
    `INVALID_INTERVAL_FORMAT.${subclass}`,
    (p: { text: string; reason: string }) => `'${p.text}' is not a valid interval: ${p.reason}.`,
  )({ text, reason });

interface IntervalField {
  /** What stands before it, unless it comes first. */
  readonly separator: string;
  /** In months or microseconds. */
  readonly size: bigint;
  /** Its largest value, unless it comes first. */
  readonly most: number;
}

const FIELDS = {
  year: { separator: '', size: 12n, most: 0 },
  month: { separator: '-', size: 1n, most: 11 },
  day: { separator: '', size: MICROS_PER_UNIT.day, most: 0 },
  hour: { separator: ' ', size: MICROS_PER_UNIT.hour, most: 23 },
  minute: { separator: ':', size: MICROS_PER_UNIT.minute, most: 59 },
  second: { separator: ':', size: MICROS_PER_UNIT.second, most: 59 },
} satisfies Record<string, IntervalField>;

/** Gives a reader of `type`'s fields, alone or inside a whole literal. The result is in months or microseconds. */
export function intervalFieldsParser(type: AnsiIntervalType): (text: string) => bigint {
  const units = type.kind === 'day_time' ? unitsOf(type) : [...new Set([type.from, type.to])];
  const fields = units.map((unit) => FIELDS[unit]);
  const later = fields.slice(1).map(({ separator }) => `${separator}(\\d{1,2})`);
  const fraction = type.to === 'second' ? '(?:\\.(\\d{1,9}))?' : '';
  const body = new RegExp(`^([+-]?)(\\d{1,19})${later.join('')}${fraction}$`);
  const qualifier = type.from === type.to ? type.from : `${type.from}\\s+to\\s+${type.to}`;
  const wholeLiteral = new RegExp(`^interval\\s+([+-]?)'([^']*)'\\s+${qualifier}$`, 'i');
  const unmatched = type.kind === 'day_time' ? 'UNMATCHED_FORMAT_STRING_WITH_NOTICE' : 'UNMATCHED_FORMAT_STRING';
  const { min, max } = boundsOf(type);

  return (text) => {
    const [, outerSign, inner] = wholeLiteral.exec(text.trim()) ?? ['', '', text.trim()];
    const match = body.exec(inner);
    if (!match) throw invalidInterval(unmatched, text, `it does not have the fields of ${sqlTypeName(type)}`);
    const [, sign, ...digits] = match;
    let size = BigInt(parseFraction(digits[fields.length] ?? ''));
    for (const [i, field] of fields.entries()) {
      if (i > 0 && Number(digits[i]) > field.most)
        throw invalidInterval('INTERVAL_PARSING', text, `its ${units[i]} is over ${field.most}`);
      size += BigInt(digits[i]) * field.size;
    }
    if ((sign === '-') !== (outerSign === '-')) size = -size;
    if (size < min || size > max) throw invalidInterval('INTERVAL_PARSING', text, 'it is too long');
    return size;
  };
}

/** An amount of one unit. */
export interface IntervalPart {
  readonly type: AnsiIntervalType;
  /** In months or microseconds. */
  readonly size: bigint;
}

const SECONDS = dayTime('second', 'second');

const UNITS = new Map<string, IntervalPart>([
  ['year', { type: yearMonth('year', 'year'), size: 12n }],
  ['month', { type: yearMonth('month', 'month'), size: 1n }],
  ['week', { type: dayTime('day', 'day'), size: 7n * MICROS_PER_DAY }],
  ['day', { type: dayTime('day', 'day'), size: MICROS_PER_DAY }],
  ['hour', { type: dayTime('hour', 'hour'), size: MICROS_PER_UNIT.hour }],
  ['minute', { type: dayTime('minute', 'minute'), size: MICROS_PER_UNIT.minute }],
  ['second', { type: SECONDS, size: MICROS_PER_UNIT.second }],
  ['millisecond', { type: SECONDS, size: 1000n }],
  ['microsecond', { type: SECONDS, size: 1n }],
]);

export const intervalUnit = (name: string): IntervalPart | undefined => UNITS.get(name.toLowerCase().replace(/s$/, ''));

export function intervalPart(amount: string, unitName: string): IntervalPart {
  const text = `${amount} ${unitName}`;
  const unit = intervalUnit(unitName);
  if (!unit) throw invalidInterval('INVALID_UNIT', text, `there is no unit '${unitName}'`);
  const match = /^([+-]?)\s*(?=\.?\d)(\d{0,19})(?:\.(\d{0,9}))?$/.exec(amount.trim());
  if (!match) throw invalidInterval('INVALID_VALUE', text, `'${amount}' is not an amount`);
  const [, sign, whole, fraction = ''] = match;
  if (/[1-9]/.test(fraction) && unit !== UNITS.get('second'))
    throw invalidInterval('INVALID_FRACTION', text, 'only seconds may have a fraction');
  const size = BigInt(whole) * unit.size + BigInt(parseFraction(fraction));
  return { type: unit.type, size: sign === '-' ? -size : size };
}

/** Reads `[interval] amount unit [amount unit]…`, or gives `undefined`. */
export function parseIntervalParts(text: string): IntervalPart[] | undefined {
  const words = text
    .trim()
    .replace(/^interval\s+/i, '')
    .replace(/([+-])\s+/g, '$1')
    .split(/\s+/);
  try {
    return Array.from({ length: Math.ceil(words.length / 2) }, (_, i) =>
      intervalPart(words[2 * i], words[2 * i + 1] ?? ''),
    );
  } catch (error) {
    if (error instanceof QuernError) return undefined;
    throw error;
  }
}

export type CalendarIntervalValue = readonly [months: number, days: number, micros: bigint];

/** A calendar interval, unless a part is too large for one. */
export function calendarInterval(months: bigint, days: bigint, micros: bigint): CalendarIntervalValue | undefined {
  const fits =
    BigInt.asIntN(32, months) === months && BigInt.asIntN(32, days) === days && BigInt.asIntN(64, micros) === micros;
  return fits ? [Number(months), Number(days), micros] : undefined;
}

export function parseCalendarInterval(text: string): CalendarIntervalValue | undefined {
  const parts = parseIntervalParts(text);
  if (!parts) return undefined;
  let [months, days, micros] = [0n, 0n, 0n];
  for (const { type, size } of parts) {
    if (type.kind === 'year_month') months += size;
    else if (type.to === 'day') days += size / MICROS_PER_DAY;
    else micros += size;
  }
  return calendarInterval(months, days, micros);
}
