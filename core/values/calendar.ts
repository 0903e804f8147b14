/** The proleptic Gregorian calendar, over days and microseconds since 1970. */

export const MICROS_PER_SECOND = 1_000_000n;
export const MICROS_PER_MINUTE = 60n * MICROS_PER_SECOND;
export const MICROS_PER_HOUR = 60n * MICROS_PER_MINUTE;
export const MICROS_PER_DAY = 24n * MICROS_PER_HOUR;

export const DAYS_PER_ERA = 146_097;
/** Days from 0000-03-01, where a 400-year era starts, to 1970-01-01. */
export const EPOCH_SHIFT = 719_468;

export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return dividend % divisor < 0n ? quotient - 1n : quotient;
}

export function daysFromCivil(year: number, month: number, day: number): number {
  // Years run from March, which puts the leap day last.
  const marchYear = month <= 2 ? year - 1 : year;
  const leapDays = Math.floor(marchYear / 4) - Math.floor(marchYear / 100) + Math.floor(marchYear / 400);
  const dayOfYear = Math.floor((153 * ((month + 9) % 12) + 2) / 5) + day - 1;
  return 365 * marchYear + leapDays + dayOfYear - EPOCH_SHIFT;
}

export function civilFromDays(days: number): CivilDate {
  const quarterDays = 4 * (days + EPOCH_SHIFT) + 3;
  const century = Math.floor(quarterDays / DAYS_PER_ERA);
  const inCentury = (quarterDays - century * DAYS_PER_ERA) | 3;
  const dayOfYear = (inCentury % 1461) >> 2;
  const marchMonth = Math.floor((5 * dayOfYear + 2) / 153);
  return {
    year: 100 * century + Math.floor(inCentury / 1461) + Number(marchMonth >= 10),
    month: ((marchMonth + 2) % 12) + 1,
    day: dayOfYear - Math.floor((153 * marchMonth + 2) / 5) + 1,
  };
}

export const daysInMonth = (year: number, month: number): number =>
  month === 12 ? 31 : daysFromCivil(year, month + 1, 1) - daysFromCivil(year, month, 1);

export const isValidDate = (year: number, month: number, day: number): boolean =>
  month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);

/** The same day of a later month, or that month's last day. */
export function addMonths(days: number, months: number): number {
  const date = civilFromDays(days);
  const total = 12 * date.year + date.month - 1 + months;
  const year = Math.floor(total / 12);
  const month = total - 12 * year + 1;
  return daysFromCivil(year, month, Math.min(date.day, daysInMonth(year, month)));
}

/** Splits a wall-clock time into its day and the microseconds since that day's midnight. */
export function splitMicros(micros: bigint): { days: number; timeOfDay: bigint } {
  const days = floorDivide(micros, MICROS_PER_DAY);
  return { days: Number(days), timeOfDay: micros - days * MICROS_PER_DAY };
}

export const WEEKDAY_NAMES = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');

/** 0 for Monday, up to 6 for Sunday. */
export const weekdayOf = (days: number): number => (((days + 3) % 7) + 7) % 7;
