import { DAY_TIME_UNITS, type DayTimeType, type DayTimeUnit, type YearMonthType } from '../types.ts';
import { MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND } from './calendar.ts';
import { formatFraction, twoDigits } from './datetime-text.ts';
import { absolute } from './decimal.ts';

export const MICROS_PER_UNIT: Readonly<Record<DayTimeUnit, bigint>> = {
  day: MICROS_PER_DAY,
  hour: MICROS_PER_HOUR,
  minute: MICROS_PER_MINUTE,
  second: MICROS_PER_SECOND,
};

export const unitsOf = ({ from, to }: DayTimeType): DayTimeUnit[] =>
  DAY_TIME_UNITS.slice(DAY_TIME_UNITS.indexOf(from), DAY_TIME_UNITS.indexOf(to) + 1);

const ansiLiteral = (body: string, { from, to }: YearMonthType | DayTimeType): string =>
  `INTERVAL '${body}' ${(from === to ? from : `${from} to ${to}`).toUpperCase()}`;

export function formatYearMonth(months: number, type: YearMonthType): string {
  const size = Math.abs(months);
  const years = Math.floor(size / 12);
  const body = type.from === 'month' ? `${size}` : type.to === 'year' ? `${years}` : `${years}-${size % 12}`;
  return ansiLiteral(`${months < 0 ? '-' : ''}${body}`, type);
}

export function formatDayTime(micros: bigint, type: DayTimeType): string {
  let rest = absolute(micros);
  let body = micros < 0n ? '-' : '';
  for (const unit of unitsOf(type)) {
    const count = rest / MICROS_PER_UNIT[unit];
    rest %= MICROS_PER_UNIT[unit];
    if (unit !== type.from) body += unit === 'hour' ? ' ' : ':';
    body += unit === 'day' ? count : twoDigits(count);
  }
  return ansiLiteral(type.to === 'second' ? body + formatFraction(rest) : body, type);
}

/** The non-zero parts of an interval, each as its signed amount and the index of its unit, from years to seconds. */
function partsOf(months: number, days: number, micros: bigint): [amount: string, unit: number][] {
  const inMinute = absolute(micros % MICROS_PER_MINUTE);
  const seconds = `${inMinute / MICROS_PER_SECOND}${formatFraction(inMinute % MICROS_PER_SECOND)}`;
  const amounts = [
    Math.trunc(months / 12),
    months % 12,
    days,
    micros / MICROS_PER_HOUR,
    (micros % MICROS_PER_HOUR) / MICROS_PER_MINUTE,
    micros < 0n && inMinute > 0n ? `-${seconds}` : seconds,
  ];
  return amounts.map((amount, unit): [string, number] => [String(amount), unit]).filter(([amount]) => amount !== '0');
}

export function formatCalendarInterval(months: number, days: number, micros: bigint): string {
  const names = ['years', 'months', 'days', 'hours', 'minutes', 'seconds'];
  const parts = partsOf(months, days, micros).map(([amount, unit]) => `${amount} ${names[unit]}`);
  return parts.join(' ') || '0 seconds';
}

/** An ISO 8601 duration, with a sign on each negative part. */
export function formatIsoDuration(months: number, days: number, micros: bigint): string {
  const parts = partsOf(months, days, micros);
  const spell = (isTime: boolean): string =>
    parts.map(([amount, unit]) => (unit > 2 === isTime ? amount + 'YMDHMS'[unit] : '')).join('');
  return parts.length === 0 ? 'PT0S' : `P${spell(false)}${spell(true) && `T${spell(true)}`}`;
}
