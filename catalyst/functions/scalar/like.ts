import { defineError } from '../../../core/errors.ts';
import { bytesKernels } from '../../../core/kernels/generated/bytes.ts';
import { Bool, Text } from '../../../core/types.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Flag } from '../../../core/wasm/staged.ts';
import { equalBytes } from '../../codegen/compare.ts';
import type { Bytes } from '../../codegen/sql-value.ts';
import { type Call, type Literal, textLiteral } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { arg, type Signature } from '../signature.ts';
import { alike, TextOrBinary } from './text/bytes.ts';

const escapeAtEnd = defineError(
  'INVALID_FORMAT.ESC_AT_THE_END',
  (p: { pattern: string }) => `The pattern '${p.pattern}' ends with its escape character.`,
);

const needlessEscape = defineError(
  'INVALID_FORMAT.ESC_IN_THE_MIDDLE',
  (p: { pattern: string }) => `In the pattern '${p.pattern}', only %, _ and the escape character can be escaped.`,
);

const ANY_RUN = -1;
const ANY_CHARACTER = -2;

/** Code points, with `ANY_RUN` for % and `ANY_CHARACTER` for _. */
function parsePattern(pattern: string, escapeCharacter: string): number[] {
  const characters = [...pattern];
  const parts: number[] = [];
  for (let i = 0; i < characters.length; i++) {
    const isEscaped = characters[i] === escapeCharacter;
    if (isEscaped && ++i === characters.length) throw escapeAtEnd({ pattern });
    const character = characters[i];
    if (isEscaped && !['%', '_', escapeCharacter].includes(character)) throw needlessEscape({ pattern });
    const wildcard = character === '%' ? ANY_RUN : character === '_' ? ANY_CHARACTER : undefined;
    parts.push(wildcard !== undefined && !isEscaped ? wildcard : (character.codePointAt(0) as number));
  }
  return parts;
}

/** Backtracks to the last % only, so no pattern takes exponential time. */
function matches(text: string, pattern: readonly number[]): boolean {
  const step = (at: number): number => at + ((text.codePointAt(at) as number) > 0xffff ? 2 : 1);
  let [at, part, retryAt, retryPart] = [0, 0, 0, -1];
  while (at < text.length) {
    if (pattern[part] === ANY_RUN) [retryAt, retryPart] = [at, ++part];
    else if (pattern[part] === ANY_CHARACTER || pattern[part] === text.codePointAt(at))
      [at, part] = [step(at), part + 1];
    else if (retryPart < 0) return false;
    else [at, retryAt, part] = [step(retryAt), step(retryAt), retryPart];
  }
  return pattern.slice(part).every((rest) => rest === ANY_RUN);
}

/** A pattern whose only special character is %: a prefix, parts to find in order, and a suffix. */
function matchSegments(text: Bytes, pattern: Bytes, written: string): Flag {
  const { g } = text.start;
  let offset = 0;
  const segments = written.split('%').map((segment) => {
    const size = Buffer.byteLength(segment);
    const bytes: Bytes = { start: pattern.start.add(offset), length: g.i32(size) };
    offset += size + 1;
    return { ...bytes, size };
  });
  if (segments.length === 1) return equalBytes(text, pattern);

  const [prefix, suffix] = [segments[0], segments[segments.length - 1]];
  const matched = g.variable(g.i32(0));
  g.block((mismatch) => {
    mismatch.jumpIf(text.length.ltU(offset - segments.length));
    const at = g.variable(text.start.add(prefix.size));
    const end = text.start.add(text.length).sub(suffix.size);
    if (prefix.size > 0) mismatch.jumpIf(equalBytes(prefix, { start: text.start, length: prefix.length }).not());
    if (suffix.size > 0) mismatch.jumpIf(equalBytes(suffix, { start: end, length: suffix.length }).not());
    for (const { start, length, size } of segments.slice(1, -1)) {
      const found = g.call(bytesKernels.import('findBytes'), at, end.sub(at), start, length);
      mismatch.jumpIf(found.lt(0));
      at.increment(found.add(size));
    }
    matched.set(1);
  });
  return matched;
}

const isSegmented = (pattern: unknown, escapeCharacter: string): pattern is string =>
  typeof pattern === 'string' && !pattern.includes('_') && !pattern.includes(escapeCharacter);

/** The pattern of a LIKE whose only special character is %. */
export function segmentedPattern({ args: [, pattern, escapeCharacter] }: Call): string | undefined {
  const written = pattern.kind === 'literal' ? pattern.value : undefined;
  return isSegmented(written, (escapeCharacter as Literal).value as string) ? written : undefined;
}

export const like = defineScalar({
  name: 'like',
  signature: {
    args: [
      arg('text', Text),
      arg('pattern', Text, { specialize: true }),
      arg('escape', Text, { constant: true, default: textLiteral('\\') }),
    ],
    returns: Bool,
  },
  safe: (call) => segmentedPattern(call) !== undefined,
  emit(site, text: Bytes, pattern: Bytes) {
    const [, written, escapeCharacter] = site.constants as [undefined, unknown, string];
    if (isSegmented(written, escapeCharacter)) return matchSegments(text, pattern, written);
    let last = { pattern: '', parts: [] as number[] };
    const test = (value: string, current: string): boolean => {
      if (current !== last.pattern) last = { pattern: current, parts: parsePattern(current, escapeCharacter) };
      return matches(value, last.parts);
    };
    return site.host(test, site.args.slice(0, 2)).payload;
  },
  doc: 'Whether all of `text` matches `pattern`, in which % is any run of characters and _ is any one.',
  examples: [
    { args: ['green oak', '%een%k'], gives: true },
    { args: ['åk', '_k'], gives: true },
    { args: ['5%', '5!%', '!'], gives: true },
    { args: ['aba', 'ab%ba'], gives: false },
  ],
});

export const ilike = defineScalar({
  name: 'ilike',
  signature: like.signature,
  rewrite: ([text, pattern, escapeCharacter]) =>
    call('like', call('lower', text), call('lower', pattern), escapeCharacter),
  doc: '`like`, without regard to case.',
  examples: [{ args: ['Blåbær', 'BLÅ%'], gives: true }],
});

const twoTexts = (second: string): Signature => ({
  args: [arg('text', TextOrBinary), arg(second, TextOrBinary)],
  coerce: alike,
  returns: Bool,
});

function equalsAt(text: Bytes, part: Bytes, start: Bytes['start']): Flag {
  return start.g.branch(
    I32,
    part.length.leU(text.length),
    () => equalBytes(part, { start, length: part.length }),
    () => 0,
  );
}

export const startswith = defineScalar({
  name: 'startswith',
  signature: twoTexts('prefix'),
  safe: true,
  emit: (_, text: Bytes, prefix: Bytes) => equalsAt(text, prefix, text.start),
  doc: 'Whether `text` starts with `prefix`.',
  examples: [{ args: ['quern', 'qu'], gives: true }],
});

export const endswith = defineScalar({
  name: 'endswith',
  signature: twoTexts('suffix'),
  safe: true,
  emit: (_, text: Bytes, suffix: Bytes) => equalsAt(text, suffix, text.start.add(text.length).sub(suffix.length)),
  doc: 'Whether `text` ends with `suffix`.',
  examples: [{ args: ['rn', 'quern'], gives: false }],
});

export const contains = defineScalar({
  name: 'contains',
  signature: twoTexts('part'),
  safe: true,
  emit: ({ g }, text: Bytes, part: Bytes) =>
    g.call(bytesKernels.import('findBytes'), text.start, text.length, part.start, part.length).ge(0),
  doc: 'Whether `part` occurs in `text`.',
  examples: [{ args: ['quern', 'er'], gives: true }],
});
