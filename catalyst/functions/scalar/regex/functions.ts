import { defineError } from '../../../../core/errors.ts';
import { arrayOf, Bool, Int, Text } from '../../../../core/types.ts';
import type { CallSite } from '../../../codegen/call-site.ts';
import type { HostFunction } from '../../../codegen/host-call.ts';
import { type Bytes, type Payload, present, SqlVariable } from '../../../codegen/sql-value.ts';
import { TextBuilder } from '../../../codegen/text.ts';
import { Whole } from '../../../codegen/whole.ts';
import { intLiteral } from '../../../expressions/expression.ts';
import { defineScalar, type ScalarFunction } from '../../definition.ts';
import { arg } from '../../signature.ts';
import { compilePattern, type Match, type Pattern } from './pattern.ts';
import { partsOf, replacers } from './replacement.ts';
import { type StagedMatch, StagedMatcher, stagedPattern } from './staged.ts';

const searching = [arg('text', Text), arg('pattern', Text, { specialize: true })];
const groupNumber = arg('group', Int, { default: intLiteral(1), specialize: true });

/** Searches in generated code if it can. `search` gives `undefined` if the other arguments do not let it. */
function compiledOr(
  general: HostFunction,
  search: (site: CallSite, pattern: Pattern) => ((matcher: StagedMatcher) => Payload) | undefined,
): Pick<ScalarFunction, 'costly' | 'emit'> {
  return {
    costly: true,
    emit(site, text: Bytes) {
      const pattern = stagedPattern(site);
      const run = pattern && search(site, pattern);
      if (!run) return site.host(general).payload;
      return site.usually((unusual) => run(new StagedMatcher(pattern, text, unusual)), general);
    },
  };
}

/** What `pick` makes of the first match, or else false or empty text. */
function fromFirstMatch({ g, type }: CallSite, matcher: StagedMatcher, pick: (match: StagedMatch) => Payload): Payload {
  const result = new SqlVariable(g, type);
  g.block((found) =>
    matcher.forEachMatch((match) => {
      result.set(present(type, pick(match)));
      found.jump();
    }),
  );
  return result.get().payload;
}

export const rlike = defineScalar({
  name: 'rlike',
  aliases: ['regexp', 'regexp_like'],
  signature: { args: searching, returns: Bool },
  ...compiledOr(
    (text: string, pattern: string) => compilePattern(pattern).test(text),
    (site) => (matcher) => fromFirstMatch(site, matcher, () => site.g.i32(1)),
  ),
  doc: "Whether the regular expression `pattern`, in Java's syntax, matches somewhere in `text`.",
  examples: [
    { args: ['Order 66', '(?i)^order \\d+$'], gives: true },
    { args: ['a', '(a'], fails: 'INVALID_PARAMETER_VALUE.PATTERN' },
  ],
});

const noSuchGroup = defineError(
  'INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX',
  (p: { group: number; count: number }) => `The pattern's groups are numbered from 0 to ${p.count}, not ${p.group}.`,
);

function extract(pattern: Pattern, match: Match, group: number): string {
  if (group < 0 || group > pattern.groupCount) throw noSuchGroup({ group, count: pattern.groupCount });
  return pattern.group(match, group) ?? '';
}

function extractFirst(text: string, written: string, group: number): string {
  const pattern = compilePattern(written);
  const match = pattern.find(text, 0);
  return match ? extract(pattern, match, group) : '';
}

export const regexpExtract = defineScalar({
  name: 'regexp_extract',
  signature: { args: [...searching, groupNumber], returns: Text },
  ...compiledOr(extractFirst, (site, { groupCount }) => {
    const [, , group] = site.constants;
    if (typeof group !== 'number' || group < 0 || group > groupCount) return undefined;
    return (matcher) => fromFirstMatch(site, matcher, (match) => match.group(group));
  }),
  doc: 'A group of the first match of `pattern`, or empty text. Group 0 is the whole match.',
  examples: [
    { args: ['3x4 5x6', '(\\d)x(\\d)', 2], gives: '4' },
    { args: ['3x4', '\\d'], fails: 'INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX' },
  ],
});

export const regexpExtractAll = defineScalar({
  name: 'regexp_extract_all',
  signature: { args: [...searching, groupNumber], returns: arrayOf(Text) },
  impl(text: string, written: string, group: number) {
    const pattern = compilePattern(written);
    const found: string[] = [];
    pattern.forEachMatch(text, (match) => found.push(extract(pattern, match, group)));
    return found;
  },
  doc: 'A group of each match of `pattern`.',
  examples: [{ args: ['3x4 5x6', '(\\d)x(\\d)'], gives: ['3', '5'] }],
});

export const regexpSubstr = defineScalar({
  name: 'regexp_substr',
  signature: { args: searching, returns: Text },
  nullable: true,
  impl: (text: string, pattern: string) => compilePattern(pattern).find(text, 0)?.[0] || null,
  doc: 'The first match of `pattern`, or NULL if there is none or it is empty.',
  examples: [{ args: ['row 12', '\\d+'], gives: '12' }],
});

function countMatches(text: string, pattern: string): number {
  let count = 0;
  compilePattern(pattern).forEachMatch(text, () => count++);
  return count;
}

export const regexpCount = defineScalar({
  name: 'regexp_count',
  signature: { args: searching, returns: Int },
  ...compiledOr(countMatches, ({ g }) => (matcher) => {
    const count = g.variable(g.i32(0));
    matcher.forEachMatch(() => count.increment());
    return Whole.ofInt(count);
  }),
  doc: 'How many times `pattern` matches in `text`.',
  examples: [{ args: ['1, 22, 333', '\\d+'], gives: 3 }],
});

export const regexpInstr = defineScalar({
  name: 'regexp_instr',
  signature: { args: [...searching, arg('group', Int, { optional: true })], returns: Int },
  impl: (text: string, pattern: string) => (compilePattern(pattern).find(text, 0)?.index ?? -1) + 1,
  doc: 'The position, from 1, of the first match of `pattern`, or 0. As in Spark, `group` makes no difference.',
  examples: [{ args: ['row 12', '\\d+'], gives: 5 }],
});

const positionNotPositive = defineError(
  'DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE',
  () => 'The `position` of `regexp_replace` must be at least 1.',
);

function replaceFrom(text: string, pattern: string, replacement: string, position: number): string {
  if (position > 1 && position > text.length) return text;
  const start = position - 1;
  return text.slice(0, start) + replacers(pattern)(replacement)(text.slice(start));
}

const LONGEST_STAGED_REPLACEMENT = 64;

function replaceStaged(
  { g, allocator, args }: CallSite,
  matcher: StagedMatcher,
  parts: readonly (string | number)[],
): Bytes {
  const [result, copied] = [new TextBuilder(allocator), g.variable(g.i32(0))];
  matcher.forEachMatch(({ from, to, group }) => {
    result.add(matcher.slice(copied, from));
    for (const part of parts) result.add(typeof part === 'string' ? part : group(part));
    copied.set(to);
  });
  result.add(matcher.slice(copied, (args[0].payload as Bytes).length));
  return result.built;
}

export const regexpReplace = defineScalar({
  name: 'regexp_replace',
  signature: {
    args: [
      ...searching,
      arg('replacement', Text, { specialize: true }),
      arg('position', Int, { constant: true, default: intLiteral(1) }),
    ],
    coerce(args) {
      const position = args[3].kind === 'literal' ? args[3].value : null;
      if (position !== null && (position as number) < 1) throw positionNotPositive({});
      return args;
    },
    returns: Text,
  },
  ...compiledOr(replaceFrom, (site, pattern) => {
    const [, , replacement, position] = site.constants;
    const isShort = typeof replacement === 'string' && replacement.length <= LONGEST_STAGED_REPLACEMENT;
    const parts = isShort && position === 1 ? partsOf(replacement, pattern) : undefined;
    return parts && ((matcher) => replaceStaged(site, matcher, parts));
  }),
  doc: 'Replaces each match of `pattern` from `position` on. In `replacement`, `$1` is a group, and a backslash escapes.',
  examples: [{ args: ['3x4 5x6', '(\\d)x(\\d)', '$2\\$$1'], gives: '4$3 6$5' }],
});

function splitAtMatches(text: string, pattern: Pattern, limit: number): string[] {
  const pieces: string[] = [];
  let start = 0;
  pattern.forEachMatch(text, ({ index, 0: separator = '' }) => {
    if (pieces.length + 1 === limit) return false;
    if (index > 0 || separator !== '') pieces.push(text.slice(start, index));
    start = index + separator.length;
    return true;
  });
  pieces.push(text.slice(start));
  return pieces;
}

const PLAIN_CHARACTER = /^[^\\^$.|?*+()[{]$/;

export const split = defineScalar({
  name: 'split',
  signature: { args: [...searching, arg('limit', Int, { default: intLiteral(-1) })], returns: arrayOf(Text) },
  impl(text: string, pattern: string, limit: number) {
    if (limit <= 0 && PLAIN_CHARACTER.test(pattern)) return text.split(pattern);
    return splitAtMatches(text, compilePattern(pattern || '(?s)(?=.)'), limit);
  },
  doc: 'Cuts `text` at the matches of `pattern`, into at most `limit` pieces if that is positive.',
  examples: [
    { args: ['a, b,c,', ', ?'], gives: ['a', 'b', 'c', ''] },
    { args: ['abc', '', 2], gives: ['a', 'bc'] },
  ],
});
