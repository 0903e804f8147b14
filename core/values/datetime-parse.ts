/** Reads timestamps by a pattern, as strictly as Java does. The pattern becomes a regular expression that never backtracks far. */
import { civilFromDays, daysFromCivil, isValidDate, MICROS_PER_DAY, MONTH_NAMES } from './calendar.ts';
import { eraNames, hasEra, type PatternPiece, patternPieces, shortened } from './datetime-pattern.ts';
import { parseFraction, type WrittenTimestamp } from './datetime-text.ts';
import { TimeZone } from './time-zone.ts';

/** What has been read, by pattern letter. */
type Fields = Partial<Record<'G' | 'y' | 'M' | 'd' | 'D' | 'a' | 'H' | 'k' | 'K' | 'h' | 'm' | 's' | 'S', number>>;

interface Reader {
  readonly source: string;
  readonly field: keyof Fields | 'zone';
  readonly convert?: (text: string) => number;
}

const ZONE_NAME = String.raw`[+-]\d\d:\d\d(?::\d\d)?|(?:UTC|GMT|UT)[+-]\d\d?(?::\d\d){0,2}|[a-z]+(?:/[\w+-]+)*`;
const LOCALIZED_OFFSET = String.raw`GMT(?:[+-]\d\d?(?::\d\d){0,2})?`;
const OFFSETS = [
  String.raw`(?:\d\d)?`,
  String.raw`\d\d`,
  String.raw`:\d\d`,
  String.raw`\d\d(?:\d\d)?`,
  String.raw`:\d\d(?::\d\d)?`,
];

function zoneSource(letter: string, count: number): string {
  if ('Vz'.includes(letter)) return ZONE_NAME;
  if (letter === 'O' || (letter === 'Z' && count === 4)) return LOCALIZED_OFFSET;
  const takesZ = letter === 'X' || (letter === 'Z' && count === 5);
  return String.raw`${takesZ ? 'Z|' : ''}[+-]\d\d${OFFSETS[letter === 'Z' && count < 4 ? 1 : count - 1]}`;
}

function namesReader(field: keyof Fields, names: readonly string[], first = 0): Reader {
  const lower = names.map((name) => name.toLowerCase());
  return { field, source: lower.join('|'), convert: (text) => first + lower.indexOf(text.toLowerCase()) };
}

/** The digits of a field that has no other width; otherwise zero. */
function fixedWidth(piece: PatternPiece | undefined): number {
  if (piece?.kind !== 'field') return 0;
  const isFixed = piece.letter === 'D' ? piece.count === 3 : piece.count === 2 && 'yMLdHkKhms'.includes(piece.letter);
  return isFixed ? piece.count : 0;
}

/** A number of no fixed width takes every digit that the fixed-width fields right after it do not need. */
function fieldReader(letter: string, count: number, width: number, reserved: number): Reader {
  if ('VzOXxZ'.includes(letter)) return { field: 'zone', source: zoneSource(letter, count) };
  if (letter === 'G') return namesReader('G', eraNames(count));
  if (letter === 'a') return namesReader('a', ['AM', 'PM']);
  if (letter === 'S')
    return { field: 'S', source: String.raw`\d{${count}}|\d{1,${count}}(?!\d)`, convert: parseFraction };
  const field = (letter === 'L' ? 'M' : letter) as keyof Fields;
  if (field === 'M' && count > 2) return namesReader('M', shortened(MONTH_NAMES, count), 1);
  if (width > 0)
    return { field, source: String.raw`\d{${width}}`, convert: (text) => Number(text) + (field === 'y' ? 2000 : 0) };
  const digits =
    field === 'y' && count >= 4
      ? String.raw`\d{${count}}|-\d{${count},19}|\+\d{${count + 1},19}`
      : String.raw`-?\d{${count},19}`;
  return { field, source: String.raw`(?:${digits})(?=\d{${reserved}}(?!\d))` };
}

/** Gives the expression, and a reader for each of its groups that is a field. */
function compile(pieces: readonly PatternPiece[]): { expression: RegExp; readers: (Reader | undefined)[] } {
  const readers: (Reader | undefined)[] = [undefined];
  const openGroups: number[] = [];
  const sources = pieces.map((piece, i) => {
    if (piece.kind === 'text') return piece.text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    if (piece.kind === 'field') {
      let reserved = 0;
      for (let next = i + 1; fixedWidth(pieces[next]) > 0; next++) reserved += fixedWidth(pieces[next]);
      const reader = fieldReader(piece.letter, piece.count, fixedWidth(piece), reserved);
      readers.push(reader);
      return `(${reader.source})`;
    }
    // A look-ahead and a reference to it: an optional section that matches is never given back.
    if (piece.kind === 'close') return `)?))(?:\\${openGroups.pop()})`;
    openGroups.push(readers.push(undefined) - 1);
    return '(?=((?:';
  });
  return { expression: new RegExp(`^${sources.join('')}$`, 'i'), readers };
}

const inRange = (value: number | undefined, least: number, most: number): boolean =>
  value === undefined || (value >= least && value <= most);

function daysOf({ G: era, y, M: month, d: day, D: dayOfYear }: Fields, countsInEra: boolean): number | undefined {
  if (countsInEra && y !== undefined && y < 1) return undefined;
  const year = y === undefined ? 1970 : era === 0 ? 1 - y : y;
  if (dayOfYear === undefined)
    return isValidDate(year, month ?? 1, day ?? 1) ? daysFromCivil(year, month ?? 1, day ?? 1) : undefined;
  const days = daysFromCivil(year, 1, dayOfYear);
  const date = civilFromDays(days);
  return date.year === year && date.month === (month ?? date.month) && date.day === (day ?? date.day)
    ? days
    : undefined;
}

function timeOfDay({ a: half, H, k, K, h, m = 0, s = 0, S = 0 }: Fields): number | undefined {
  if (
    !(
      inRange(H, 0, 23) &&
      inRange(k, 1, 24) &&
      inRange(K, 0, 11) &&
      inRange(h, 1, 12) &&
      inRange(m, 0, 59) &&
      inRange(s, 0, 59)
    )
  )
    return undefined;
  const inHalf = K ?? (h && h % 12);
  const hour = H ?? (k && k % 24) ?? (inHalf ?? 0) + 12 * (half ?? 0);
  const conflicts =
    (half !== undefined && half !== Number(hour >= 12)) || (inHalf !== undefined && inHalf !== hour % 12);
  return conflicts ? undefined : (3600 * hour + 60 * m + s) * 1e6 + S;
}

/** Compiles `pattern`. The parser gives `undefined` for text that does not match it, or names no real time. */
export function timestampParser(pattern: string): (text: string) => WrittenTimestamp | undefined {
  const pieces = patternPieces(pattern, 'parse');
  const { expression, readers } = compile(pieces);
  const countsInEra = hasEra(pieces);
  return (text) => {
    const match = expression.exec(text);
    if (!match) return undefined;
    const fields: Fields = {};
    let zone: TimeZone | undefined;
    for (const [group, reader] of readers.entries()) {
      if (!reader || match[group] === undefined) continue;
      if (reader.field === 'zone') {
        zone = TimeZone.find(match[group].toUpperCase());
        if (!zone) return undefined;
        continue;
      }
      const value = (reader.convert ?? Number)(match[group]);
      if ((fields[reader.field] ?? value) !== value) return undefined;
      fields[reader.field] = value;
    }
    const [days, time] = [daysOf(fields, countsInEra), timeOfDay(fields)];
    if (days === undefined || time === undefined) return undefined;
    const local = BigInt(days) * MICROS_PER_DAY + BigInt(time);
    return BigInt.asIntN(64, local) === local ? { local, zone } : undefined;
  };
}
