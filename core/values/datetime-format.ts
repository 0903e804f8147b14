/** Writes timestamps by a pattern. */
import {
  type CivilDate,
  civilFromDays,
  daysFromCivil,
  MICROS_PER_SECOND,
  MONTH_NAMES,
  splitMicros,
  WEEKDAY_NAMES,
  weekdayOf,
} from './calendar.ts';
import { eraNames, hasEra, patternPieces, shortened } from './datetime-pattern.ts';
import { twoDigits } from './datetime-text.ts';
import type { TimeZone } from './time-zone.ts';

interface Moment extends CivilDate {
  readonly instant: bigint;
  readonly zone: TimeZone;
  readonly days: number;
  /** Since midnight. */
  readonly seconds: number;
  readonly micros: number;
}

type Writer = (moment: Moment) => string;

const hourOf = ({ seconds }: Moment): number => Math.floor(seconds / 3600);
const quarterOf = ({ month }: Moment): number => Math.ceil(month / 3);

const NUMBERS: Record<string, (moment: Moment) => number> = {
  M: ({ month }) => month,
  L: ({ month }) => month,
  d: ({ day }) => day,
  D: ({ days, year }) => days - daysFromCivil(year, 1, 1) + 1,
  F: ({ day }) => ((day - 1) % 7) + 1,
  Q: quarterOf,
  q: quarterOf,
  H: hourOf,
  k: (moment) => hourOf(moment) || 24,
  K: (moment) => hourOf(moment) % 12,
  h: (moment) => hourOf(moment) % 12 || 12,
  m: ({ seconds }) => Math.floor(seconds / 60) % 60,
  s: ({ seconds }) => seconds % 60,
};

function yearWriter(count: number, countsInEra: boolean): Writer {
  return (moment) => {
    const year = countsInEra && moment.year < 1 ? 1 - moment.year : moment.year;
    const digits = String(Math.abs(year)).padStart(count, '0');
    if (count === 2) return digits.slice(-2);
    return (year < 0 ? '-' : count >= 4 && digits.length > count ? '+' : '') + digits;
  };
}

function offsetWriter(letter: string, count: number): Writer {
  const isLocalized = letter === 'O' || (letter === 'Z' && count === 4);
  const style = letter === 'Z' && count < 4 ? 2 : count;
  const zero = isLocalized ? 'GMT' : letter === 'X' || (letter === 'Z' && count === 5) ? 'Z' : undefined;
  return ({ zone, instant }) => {
    const offset = Number(zone.offsetAt(instant) / MICROS_PER_SECOND);
    if (offset === 0 && zero) return zero;
    const size = Math.abs(offset);
    const [hours, minutes, seconds] = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
    const showsSeconds = seconds !== 0 && (isLocalized || style >= 4);
    const shown = showsSeconds ? [minutes, seconds] : style > 1 || minutes !== 0 ? [minutes] : [];
    const parts = [isLocalized && count === 1 ? hours : twoDigits(hours), ...shown.map(twoDigits)];
    return `${isLocalized ? 'GMT' : ''}${offset < 0 ? '-' : '+'}${parts.join(isLocalized || style === 3 || style === 5 ? ':' : '')}`;
  };
}

const named =
  (names: readonly string[], index: (moment: Moment) => number): Writer =>
  (moment) =>
    names[index(moment)];

function fieldWriter(letter: string, count: number, countsInEra: boolean): Writer {
  if (count > 2 && 'ML'.includes(letter)) return named(shortened(MONTH_NAMES, count), ({ month }) => month - 1);
  if (count > 2 && 'Qq'.includes(letter)) {
    const names = ['1st', '2nd', '3rd', '4th'].map((ordinal) =>
      count === 3 ? `Q${ordinal[0]}` : `${ordinal} quarter`,
    );
    return named(names, (moment) => quarterOf(moment) - 1);
  }
  const number = NUMBERS[letter];
  if (number) return (moment) => String(number(moment)).padStart(count, '0');
  switch (letter) {
    case 'y':
      return yearWriter(count, countsInEra);
    case 'G':
      return named(eraNames(count), ({ year }) => Number(year > 0));
    case 'E':
      return named(shortened(WEEKDAY_NAMES, count), ({ days }) => weekdayOf(days));
    case 'a':
      return named(['AM', 'PM'], (moment) => Number(hourOf(moment) >= 12));
    case 'S':
      return ({ micros }) => String(micros).padStart(6, '0').padEnd(count, '0').slice(0, count);
    case 'V':
      return ({ zone }) => zone.name;
    case 'z':
      return ({ zone, instant }) => zone.nameAt(instant, count === 4 ? 'long' : 'short');
    default:
      return offsetWriter(letter, count);
  }
}

/** Compiles `pattern`. For a time that has no zone, pass UTC. */
export function timestampFormatter(pattern: string): (instant: bigint, zone: TimeZone) => string {
  const pieces = patternPieces(pattern, 'format');
  const writers = pieces.flatMap((piece): Writer[] => {
    if (piece.kind === 'field') return [fieldWriter(piece.letter, piece.count, hasEra(pieces))];
    return piece.kind === 'text' ? [() => piece.text] : [];
  });
  return (instant, zone) => {
    const { days, timeOfDay } = splitMicros(zone.toLocal(instant));
    const { year, month, day } = civilFromDays(days);
    const time = Number(timeOfDay);
    const moment = { year, month, day, instant, zone, days, seconds: Math.floor(time / 1e6), micros: time % 1e6 };
    let text = '';
    for (const write of writers) text += write(moment);
    return text;
  };
}
