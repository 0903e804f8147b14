/** Java's sets of characters, as the source of JavaScript expressions with the `u` flag. */

export type Range = readonly [first: number, last: number];

/** The union of its parts. */
export interface CharacterSet {
  readonly ranges: readonly Range[];
  /** Escapes such as `\p{L}`. */
  readonly properties?: readonly string[];
  /** Expressions that each match one character, for what brackets cannot say. */
  readonly tests?: readonly string[];
}

const LAST_CODE_POINT = 0x10ffff;
export const ANY_CHARACTER = '[\\s\\S]';

/** From pairs of first and last characters, in order. */
const between = (ends: string): CharacterSet => ({
  ranges: (ends.match(/../gs) ?? []).map((pair) => [pair.charCodeAt(0), pair.charCodeAt(1)]),
});

export const single = (code: number): CharacterSet => ({ ranges: [[code, code]] });

const SHORTHANDS: Readonly<Record<string, string>> = {
  d: '09',
  w: '09AZ__az',
  s: '\t\r  ',
  h: '\t\t  \xa0\xa0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000',
  v: '\n\r\x85\x85\u2028\u2029',
};

const POSIX_CLASSES = new Map(
  Object.entries({
    Lower: 'az',
    Upper: 'AZ',
    ASCII: '\0\x7f',
    Alpha: 'AZaz',
    Digit: '09',
    Alnum: '09AZaz',
    Punct: '!/:@[`{~',
    Graph: '!~',
    Print: ' ~',
    Blank: '\t\t  ',
    Cntrl: '\0\x1f\x7f\x7f',
    XDigit: '09AFaf',
    Space: '\t\r  ',
  }),
);

const JAVA_PROPERTIES = new Map(
  Object.entries({
    javaLowerCase: 'Lowercase',
    javaUpperCase: 'Uppercase',
    javaLetter: 'L',
    javaDigit: 'Nd',
    IsDigit: 'Nd',
    IsPunctuation: 'P',
    IsWhiteSpace: 'White_Space',
  }),
);

export function escapeCode(code: number): string {
  const character = String.fromCodePoint(code);
  return /\w/.test(character) ? character : `\\u{${code.toString(16)}}`;
}

export function sourceOf({ ranges, properties = [], tests = [] }: CharacterSet): string {
  const spans = ranges.map(([first, last]) => escapeCode(first) + (first === last ? '' : `-${escapeCode(last)}`));
  const isOneCharacter = ranges.length === 1 && ranges[0][0] === ranges[0][1] && properties.length === 0;
  const listed = isOneCharacter ? spans[0] : `[${spans.join('')}${properties.join('')}]`;
  // A lookahead is not retried, so parts that overlap cause no backtracking.
  return tests.length === 0 ? listed : `(?:(?=${[listed, ...tests].join('|')})${ANY_CHARACTER})`;
}

export const union = (sets: readonly CharacterSet[]): CharacterSet => ({
  ranges: sets.flatMap((set) => set.ranges),
  properties: sets.flatMap((set) => set.properties ?? []),
  tests: sets.flatMap((set) => set.tests ?? []),
});

export const intersection = (a: CharacterSet, b: CharacterSet): CharacterSet => ({
  ranges: [],
  tests: [`(?=${sourceOf(a)})${sourceOf(b)}`],
});

export function complement(set: CharacterSet): CharacterSet {
  if (set.properties?.length || set.tests?.length)
    return { ranges: [], tests: [`(?!${sourceOf(set)})${ANY_CHARACTER}`] };
  const ranges: Range[] = [];
  let next = 0;
  for (const [first, last] of set.ranges.toSorted(([a], [b]) => a - b)) {
    if (first > next) ranges.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  return { ranges: next > LAST_CODE_POINT ? ranges : [...ranges, [next, LAST_CODE_POINT]] };
}

/** The set that `\d`, `\W` and their like stand for. */
export function shorthand(letter: string): CharacterSet | undefined {
  const ends = SHORTHANDS[letter.toLowerCase()];
  return ends === undefined ? undefined : letter < 'a' ? complement(between(ends)) : between(ends);
}

function isKnownProperty(name: string): boolean {
  try {
    return Boolean(new RegExp(`\\p{${name}}`, 'u'));
  } catch {
    return false;
  }
}

/** The set that `\p{name}` stands for, or `\P{name}`. */
export function property(name: string, isNegated: boolean): CharacterSet | undefined {
  const posix = POSIX_CLASSES.get(name);
  if (posix) return isNegated ? complement(between(posix)) : between(posix);
  const bare = JAVA_PROPERTIES.get(name) ?? name.replace(/^(?:Is|script=|sc=|general_category=|gc=)/, '');
  const known = [bare, `Script=${bare}`].find(isKnownProperty);
  return known === undefined ? undefined : { ranges: [], properties: [`\\${isNegated ? 'P' : 'p'}{${known}}`] };
}

const LAST_CASED = 0x1e943;

/** Adds the other case of each letter. Without `isUnicode`, only ASCII letters have one. */
export function inBothCases(set: CharacterSet, isUnicode: boolean): CharacterSet {
  const added: Range[] = [];
  for (const [first, last] of set.ranges) {
    for (let code = first; code <= Math.min(last, isUnicode ? LAST_CASED : 0x7f); code++) {
      const character = String.fromCodePoint(code);
      for (const other of [character.toLowerCase(), character.toUpperCase()]) {
        const otherCode = other.codePointAt(0) as number;
        if (other.length === character.length && (otherCode < first || otherCode > last))
          added.push([otherCode, otherCode]);
      }
    }
  }
  return { ...set, ranges: [...set.ranges, ...added] };
}
