import { invalidArgument, parseLocalTimestamp, type WrittenTimestamp } from '../../core/connector/index.ts';

/** What the text of a date leaves open. */
export interface DateStyle {
  readonly isDayFirst?: boolean;
  /** What to add to a year of two digits. */
  readonly century?: number;
  /** One of Spark's patterns, such as `dd/MM/yyyy`, in place of the usual spellings. */
  readonly pattern?: string | undefined;
}

export interface WrittenDate extends WrittenTimestamp {
  readonly hasTime: boolean;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');

const TIME =
  '(?:(?:T|,? +)(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?' +
  ' ?(?<half>[ap]m)? ?(?<zone>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?';
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?';
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th)?';
const YEAR = '(?<year>\\d{4}|\\d\\d)';

const SPELLINGS = [
  '(?<year>\\d{4})(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>(?<day>\\d\\d?)',
  '(?<day>\\d\\d?)\\. ?(?<month>\\d\\d?)\\. ?(?<year>\\d{4})',
  '(?<left>\\d\\d?)-(?<right>\\d\\d?)-(?<year>\\d{4})',
  `(?<left>\\d\\d?)/(?<right>\\d\\d?)/${YEAR}`,
  `${WEEKDAY}${DAY}\\.?[- /](?<month>[a-z]{3,9})[.,]?[- /]${YEAR}`,
  `${WEEKDAY}(?<month>[a-z]{3,9})\\.? ${DAY},? (?<year>\\d{4})`,
].map((date) => new RegExp(`^${date}${TIME}$`, 'i'));

const PATTERN_LETTERS: Readonly<Record<string, (length: number) => string>> = {
  y: (length) => `(?<year>\\d{${length === 2 ? 2 : 4}})`,
  M: (length) => `(?<month>${length > 2 ? '[a-z]+' : `\\d{${length},2}`})`,
  d: (length) => `(?<day>\\d{${length},2})`,
  H: (length) => `(?<hour>\\d{${length},2})`,
  h: (length) => `(?<hour>\\d{${length},2})`,
  m: (length) => `(?<minute>\\d{${length},2})`,
  s: (length) => `(?<second>\\d{${length},2})`,
  S: (length) => `(?<fraction>\\d{1,${length}})`,
  a: () => '(?<half>[ap]m)',
  E: () => '[a-z]+',
  ...Object.fromEntries([...'XxZzV'].map((letter) => [letter, () => '(?<zone>\\S+)'])),
};

function compilePattern(pattern: string): RegExp {
  const literal = (text: string): string => text.replace(/[^\w\s]/g, '\\$&');
  try {
    const source = pattern.replace(/'([^']*)'|([a-zA-Z])\2*|./g, (token, quoted?: string, letter?: string) => {
      if (letter) return PATTERN_LETTERS[letter](token.length);
      return { '[': '(?:', ']': ')?' }[token] ?? literal(quoted ?? token);
    });
    return new RegExp(`^${source}$`, 'i');
  } catch (cause) {
    const letters = Object.keys(PATTERN_LETTERS).join(' ');
    throw invalidArgument({ detail: `'${pattern}' is not a date pattern made of the letters ${letters}` }, { cause });
  }
}

const monthNumber = (month: string): number =>
  Number(month) || MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;

function dateOf(parts: Partial<Record<string, string>>, style: DateStyle): WrittenDate | undefined {
  const { year = '1970', left, right, hour, minute = '0', second = '0', fraction = '', half, zone = '' } = parts;
  const day = parts.day ?? (style.isDayFirst ? left : right) ?? '1';
  const month = monthNumber(parts.month ?? (style.isDayFirst ? right : left) ?? '1');
  if (half && Number(hour) > 12) return undefined;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : (hour ?? 0);
  const fullYear = year.length === 2 ? (style.century ?? 2000) + Number(year) : year;
  const written = parseLocalTimestamp(`${fullYear}-${month}-${day} ${hours}:${minute}:${second}.${fraction} ${zone}`);
  return written && { ...written, hasTime: hour !== undefined };
}

/** Reads dates, with or without a time of day, as people spell them. */
export function dateParser(style: DateStyle): (text: string) => WrittenDate | undefined {
  const spellings = style.pattern === undefined ? SPELLINGS : [compilePattern(style.pattern), SPELLINGS[0]];
  return (text) => {
    for (const spelling of spellings) {
      const parts = spelling.exec(text)?.groups;
      if (parts) return dateOf(parts, style);
    }
    return undefined;
  };
}
