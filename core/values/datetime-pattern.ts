/** The syntax of Spark's datetime patterns, such as `yyyy-MM-dd'T'HH:mm[:ss]`. */
import { defineError, limitExceeded, type QuernError } from '../errors.ts';

export type PatternPiece =
  | { readonly kind: 'field'; readonly letter: string; readonly count: number }
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'open' | 'close' };

const MAX_PATTERN_LENGTH = 1000;

const RETIRED = 'INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION';
const WEEK_BASED = 'INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN';
const ILLEGAL_LETTER = 'INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER';
const TOO_LONG = 'INVALID_DATETIME_PATTERN.LENGTH';
const MALFORMED = 'INVALID_DATETIME_PATTERN.WITH_SUGGESTION';

const invalidPattern = (code: string, pattern: string, reason: string): QuernError =>
  defineError(
    code,
    (p: { pattern: string }) => `'${p.pattern}' is not a valid datetime pattern: ${reason}.`,
  )({ pattern });

const FIELD = /^(?:[GMLEQqz]{1,4}|y{1,6}|D{1,3}|[dHhKkms]{1,2}|[Fa]|S{1,9}|VV|O|OOOO|[XxZ]{1,5})$/;

/** Spark's class for a field that it refuses, which says whether its older versions took it. */
function faultOf(letters: string): string {
  if (/^[ec]/.test(letters)) return WEEK_BASED;
  if (/^[ABnNp]/.test(letters)) return ILLEGAL_LETTER;
  if (/^[Qq]/.test(letters)) return letters.length > 4 ? TOO_LONG : ILLEGAL_LETTER;
  return /^[GyYMLwWDdFEuaHkKhmsSzZ]/.test(letters) ? RETIRED : MALFORMED;
}

export function patternPieces(pattern: string, use: 'format' | 'parse'): PatternPiece[] {
  if (pattern.length > MAX_PATTERN_LENGTH)
    throw limitExceeded({ what: 'The length of a datetime pattern', limit: MAX_PATTERN_LENGTH });
  let depth = 0;
  const pieces = [...pattern.matchAll(/'((?:[^']|'')*)'|([a-zA-Z])\2*|./gs)].map(
    ([text, quoted, letter]): PatternPiece => {
      if (quoted !== undefined) return { kind: 'text', text: quoted.replaceAll("''", "'") || "'" };
      if (letter) {
        if (!FIELD.test(text)) throw invalidPattern(faultOf(text), pattern, `there is no field '${text}'`);
        if (use === 'parse' && 'EFQq'.includes(letter))
          throw invalidPattern(faultOf(text), pattern, `'${text}' can be written but not read`);
        return { kind: 'field', letter, count: text.length };
      }
      depth += Number(text === '[') - Number(text === ']');
      if (depth < 0 || "'{}#".includes(text)) throw invalidPattern(MALFORMED, pattern, `${text} is out of place`);
      return text === '[' ? { kind: 'open' } : text === ']' ? { kind: 'close' } : { kind: 'text', text };
    },
  );
  return [...pieces, ...Array.from({ length: depth }, (): PatternPiece => ({ kind: 'close' }))];
}

export const hasEra = (pieces: readonly PatternPiece[]): boolean =>
  pieces.some((piece) => piece.kind === 'field' && piece.letter === 'G');

/** The names of the eras, for the pattern letter repeated `count` times. */
export const eraNames = (count: number): string[] => (count === 4 ? ['Before Christ', 'Anno Domini'] : ['BC', 'AD']);

export const shortened = (names: readonly string[], count: number): string[] =>
  names.map((name) => (count === 4 ? name : name.slice(0, 3)));
