import { STORAGE_BOUNDS } from '../storage.ts';
import {
  civilFromDays,
  daysFromCivil,
  isValidDate,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  splitMicros,
} from './calendar.ts';
import { TimeZone } from './time-zone.ts';

const DATE_TEXT = /^([+-]?\d{4,7})(?:-(\d{1,2})(?:-(\d{1,2})(?:[ T].*)?)?)?$/s;
const TIMESTAMP_TEXT =
  /^([+-]?\d{4,6})(?:-(\d{1,2})(?:-(\d{1,2})(?:[ T](\d{1,2})(?::(\d{1,2})(?::(\d{1,2})(?:\.(\d*))?\s*(\S+)?)?)?)?)?)?$/;

export const twoDigits = (value: number | bigint): string => String(value).padStart(2, '0');

/** The microseconds in the digits after a point. */
export const parseFraction = (digits: string): number => Number(digits.padEnd(6, '0').slice(0, 6));

/** Reads `yyyy[-m[-d]]` and ignores any time of day, as Spark's cast does. */
export function parseDate(text: string): number | undefined {
  const match = DATE_TEXT.exec(text.trim());
  const days = match ? daysOf(match) : undefined;
  return days !== undefined && (days | 0) === days ? days : undefined;
}

function daysOf([, ...parts]: RegExpExecArray): number | undefined {
  const [year, month, day] = parts.map((part) => Number(part ?? 1));
  return isValidDate(year, month, day) ? daysFromCivil(year, month, day) : undefined;
}

export interface WrittenTimestamp {
  /** The wall-clock time. */
  readonly local: bigint;
  readonly zone: TimeZone | undefined;
}

/** Reads `yyyy[-m[-d[ h[:m[:s[.f][zone]]]]]]`. */
export function parseLocalTimestamp(text: string): WrittenTimestamp | undefined {
  const match = TIMESTAMP_TEXT.exec(text.trim());
  const days = match ? daysOf(match) : undefined;
  if (!match || days === undefined) return undefined;
  const [hour, minute, second] = match.slice(4, 7).map((part) => Number(part ?? 0));
  const zone = match[8] === undefined ? undefined : TimeZone.find(match[8]);
  if (hour > 23 || minute > 59 || second > 59 || (match[8] !== undefined && !zone)) return undefined;
  const fraction = BigInt(parseFraction(match[7] ?? ''));
  const local =
    BigInt(days) * MICROS_PER_DAY + BigInt(3600 * hour + 60 * minute + second) * MICROS_PER_SECOND + fraction;
  return local >= STORAGE_BOUNDS.i64.min && local <= STORAGE_BOUNDS.i64.max ? { local, zone } : undefined;
}

/** The instant that `text` names, read in `zone` unless it gives its own. */
export function parseTimestamp(text: string, zone: TimeZone): bigint | undefined {
  const written = parseLocalTimestamp(text);
  return written && (written.zone ?? zone).toInstant(written.local);
}

export function formatDate(days: number): string {
  const { year, month, day } = civilFromDays(days);
  const sign = year < 0 ? '-' : year > 9999 ? '+' : '';
  return `${sign}${String(Math.abs(year)).padStart(4, '0')}-${twoDigits(month)}-${twoDigits(day)}`;
}

/** `.12` for 120,000 microseconds, and nothing for none. */
export const formatFraction = (micros: bigint): string =>
  micros === 0n ? '' : `.${String(micros).padStart(6, '0').replace(/0+$/, '')}`;

export function formatLocalTimestamp(local: bigint, separator = ' '): string {
  const { days, timeOfDay } = splitMicros(local);
  const seconds = timeOfDay / MICROS_PER_SECOND;
  const time = [seconds / 3600n, (seconds / 60n) % 60n, seconds % 60n].map(twoDigits).join(':');
  return `${formatDate(days)}${separator}${time}${formatFraction(timeOfDay % MICROS_PER_SECOND)}`;
}
