import { remembering } from '../../../../core/collections.ts';
import { defineError } from '../../../../core/errors.ts';
import { LONGEST_STRING, stringTooLong } from '../text/bytes.ts';
import type { Pattern } from './pattern.ts';

const invalidReplacement = defineError(
  'INVALID_REGEXP_REPLACE',
  (p: { replacement: string }) =>
    `The replacement '${p.replacement}' ends in a backslash, or has a $ that names no group. Write \\$ for a dollar sign.`,
);

const tokensOf = remembering((replacement) => replacement.match(/\\.|\$\d+|\$\{\w+\}|[^\\$]+|./gs) ?? []);

/** Pieces of text, and numbers of groups. */
function partsOf(replacement: string, { groupCount, groupNames }: Pattern): (string | number)[] {
  const parts: (string | number)[] = [];
  for (const token of tokensOf(replacement)) {
    if (token === '\\') throw invalidReplacement({ replacement });
    if (token[0] !== '$') {
      parts.push(token[0] === '\\' ? token.slice(1) : token);
      continue;
    }
    // A number takes as many digits as still name a group.
    let end = token.length;
    while (end > 2 && Number(token.slice(1, end)) > groupCount) end--;
    const group = token[1] === '{' ? groupNames.get(token.slice(2, -1)) : Number.parseInt(token.slice(1, end), 10);
    if (group === undefined || !(group <= groupCount)) throw invalidReplacement({ replacement });
    parts.push(group, token.slice(end));
  }
  return parts;
}

export function replaceMatches(text: string, pattern: Pattern, replacement: string): string {
  const matches = pattern.findAll(text);
  if (matches.length === 0) return text;
  const parts = partsOf(replacement, pattern);
  let [result, end] = ['', 0];
  for (const match of matches) {
    result += text.slice(end, match.index);
    for (const part of parts) {
      result += typeof part === 'string' ? part : (pattern.group(match, part) ?? '');
      if (result.length > LONGEST_STRING) throw stringTooLong();
    }
    end = match.index + (match[0] as string).length;
  }
  return result + text.slice(end);
}
