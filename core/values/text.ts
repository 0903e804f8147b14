import type { DataType } from '../types.ts';
import { formatDate, formatLocalTimestamp } from './datetime-text.ts';
import { formatDecimal } from './decimal.ts';
import { formatCalendarInterval, formatDayTime, formatYearMonth } from './interval-text.ts';
import type { TimeZone } from './time-zone.ts';
import type { MapEntries, Value } from './value.ts';

/** A value as `CAST(value AS STRING)` spells it. */
export function formatValue(value: Value, type: DataType, zone: TimeZone): string {
  if (value === null) return 'null';
  const inner = (item: Value, itemType: DataType): string => formatValue(item, itemType, zone);
  switch (type.kind) {
    case 'float':
      return formatDouble(shortestFloat(value as number));
    case 'double':
      return formatDouble(value as number);
    case 'decimal':
      return formatDecimal(value as bigint, type.scale);
    case 'binary':
      return Buffer.from(value as Uint8Array).toString();
    case 'date':
      return formatDate(value as number);
    case 'timestamp':
      return formatLocalTimestamp(zone.toLocal(value as bigint));
    case 'timestamp_ntz':
      return formatLocalTimestamp(value as bigint);
    case 'year_month':
      return formatYearMonth(value as number, type);
    case 'day_time':
      return formatDayTime(value as bigint, type);
    case 'interval':
      return formatCalendarInterval(...(value as [number, number, bigint]));
    case 'array':
      return `[${(value as Value[]).map((element) => inner(element, type.element)).join(', ')}]`;
    case 'map':
      return `{${(value as MapEntries).map(([key, item]) => `${inner(key, type.key)} -> ${inner(item, type.value)}`).join(', ')}}`;
    case 'struct':
      return `{${(value as Value[]).map((field, i) => inner(field, type.fields[i].type)).join(', ')}}`;
    default:
      return String(value);
  }
}

/** Java's spelling: always a fraction, and an exponent outside 0.001 to 10,000,000. */
export function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const withFraction = (digits: string): string => (digits.includes('.') ? digits : `${digits}.0`);
  if (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7) return withFraction(String(value));
  const [digits, exponent] = value.toExponential().split('e');
  return `${withFraction(digits)}E${Number(exponent)}`;
}

/** The double with the fewest digits that rounds to the 32-bit `value`. */
export function shortestFloat(value: number): number {
  if (value === 0) return value;
  for (let digits = 2; digits < 9; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return candidate;
  }
  return Number(value.toPrecision(9));
}
