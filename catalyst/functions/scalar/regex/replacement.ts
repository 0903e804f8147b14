import { remembering, sumOf } from '../../../../core/collections.ts';
import { defineError, limitExceeded } from '../../../../core/errors.ts';
import { LONGEST_STRING, stringTooLong } from '../text/bytes.ts';
import { compilePattern, type Pattern } from './pattern.ts';

const invalidReplacement = defineError(
  'INVALID_REGEXP_REPLACE',
  (p: { replacement: string }) =>
    `The replacement '${p.replacement}' ends in a backslash, or has a $ that names no group. Write \\$ for a dollar sign.`,
);

/** Pieces of text, and numbers of groups; or `undefined` if the replacement is not valid. */
export function partsOf(replacement: string, { groupCount, groupNames }: Pattern): (string | number)[] | undefined {
  const parts: (string | number)[] = [];
  for (const token of replacement.match(/\\.|\$\d+|\$\{\w+\}|[^\\$]+|./gs) ?? []) {
    if (token === '\\') return undefined;
    if (token[0] !== '$') {
      parts.push(token[0] === '\\' ? token.slice(1) : token);
      continue;
    }
    // A number takes as many digits as still name a group.
    let end = token.length;
    while (end > 2 && Number(token.slice(1, end)) > groupCount) end--;
    const group = token[1] === '{' ? groupNames.get(token.slice(2, -1)) : Number.parseInt(token.slice(1, end), 10);
    if (group === undefined || !(group <= groupCount)) return undefined;
    parts.push(group, token.slice(end));
  }
  return parts.filter((part) => part !== '');
}

/** Empty groups add nothing to the result, so its length alone does not bound the work. */
const MOST_PARTS = 2 ** 25;

function replaceMatches(text: string, pattern: Pattern, parts: readonly (string | number)[]): string {
  let [result, end, partCount] = ['', 0, 0];
  pattern.forEachMatch(text, (match) => {
    partCount += parts.length;
    if (partCount > MOST_PARTS)
      throw limitExceeded({ what: 'The number of pieces in one replacement', limit: MOST_PARTS });
    const pieces = parts.map((part) => (typeof part === 'string' ? part : (pattern.group(match, part) ?? '')));
    if (result.length + sumOf(pieces, ({ length }) => length) > LONGEST_STRING) throw stringTooLong();
    result += text.slice(end, match.index) + pieces.join('');
    end = match.index + (match[0] as string).length;
  });
  return result + text.slice(end);
}

function replacerFor(pattern: Pattern, replacement: string): (text: string) => string {
  const parts = partsOf(replacement, pattern);
  if (parts) {
    const quickly = pattern.replacer(parts);
    return (text) => quickly(text) ?? replaceMatches(text, pattern, parts);
  }
  // As in Java, a fault in the replacement shows only at a match.
  return (text) => {
    if (pattern.test(text)) throw invalidReplacement({ replacement });
    return text;
  };
}

/** By pattern, and then by replacement. */
export const replacers = remembering((pattern) =>
  remembering((replacement) => replacerFor(compilePattern(pattern), replacement)),
);
