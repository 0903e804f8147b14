/** Staged functions that make new text. */
import { defineError } from '../../../../core/errors.ts';
import { textKernels } from '../../../../core/kernels/generated/text.ts';
import { arrayOf, Binary, Int, Long, Text, Void } from '../../../../core/types.ts';
import { I32 } from '../../../../core/wasm/binary.ts';
import type { Address, Staged } from '../../../../core/wasm/staged.ts';
import type { CallSite } from '../../../codegen/call-site.ts';
import { sequenceElement, sequenceLength } from '../../../codegen/sequence.ts';
import { type Bytes, type SqlValue, SqlVariable } from '../../../codegen/sql-value.ts';
import type { Whole } from '../../../codegen/whole.ts';
import { type Expression, intLiteral, literal, textLiteral } from '../../../expressions/expression.ts';
import { call } from '../../call.ts';
import { defineScalar, type ScalarFunction } from '../../definition.ts';
import { arg, firstArgumentType, oneOf } from '../../signature.ts';
import { alike, allocateChecked, lengthOf, sizeOfFirst, TextOrBinary } from './bytes.ts';

/** ASCII changes case in generated code, and other text by `convert`. */
const caseChanger = (firstLetter: string, convert: (text: string) => string) => ({
  signature: { args: [arg('text', Text)], returns: Text },
  safe: true,
  emit: (site: CallSite, text: Bytes): Bytes =>
    site.usually((notAscii) => {
      const start = site.allocator.allocate(text.length);
      const flip = textKernels.import('flipAsciiCase');
      notAscii.jumpIf(site.g.call(flip, start, text.start, text.length, firstLetter.charCodeAt(0)).not());
      return { ...text, start };
    }, convert),
});

export const upper = defineScalar({
  name: 'upper',
  aliases: ['ucase'],
  ...caseChanger('a', (text) => text.toUpperCase()),
  doc: '`text` in upper case.',
  examples: [
    { args: ['`az{ Quern'], gives: '`AZ{ QUERN' },
    { args: ['Blåbær'], gives: 'BLÅBÆR' },
  ],
});

export const lower = defineScalar({
  name: 'lower',
  aliases: ['lcase'],
  ...caseChanger('A', (text) => text.toLowerCase()),
  doc: '`text` in lower case.',
  examples: [
    { args: ['@AZ[ Quern'], gives: '@az[ quern' },
    { args: ['BLÅBÆR'], gives: 'blåbær' },
  ],
});

export const replace = defineScalar({
  name: 'replace',
  signature: {
    args: [arg('text', Text), arg('search', Text), arg('replacement', Text, { default: textLiteral('') })],
    returns: Text,
  },
  emit(site, text: Bytes, search: Bytes, replacement: Bytes) {
    const { g } = site;
    const operands = [text.start, text.length, search.start, search.length];
    const growth = replacement.length.sub(search.length);
    const count = g.branch(
      I32,
      growth.gt(0),
      () => g.call(textKernels.import('countOccurrences'), ...operands),
      () => 0,
    );
    const { start } = allocateChecked(site, count.extend().mul(growth.extend()).add(text.length.extend()));
    const length = g.call(
      textKernels.import('replaceBytes'),
      start,
      ...operands,
      replacement.start,
      replacement.length,
    );
    return { start, length };
  },
  doc: '`text` with each `search` replaced by `replacement`, or removed.',
  examples: [
    { args: ['a-b-c', '-', ' – '], gives: 'a – b – c' },
    { args: ['aaa', 'aa'], gives: 'a' },
  ],
});

function fill(to: Address, size: Staged<I32>, pattern: Bytes): void {
  to.g.run(textKernels.import('fillRepeating'), to, size, pattern.start, pattern.length);
}

export const repeat = defineScalar({
  name: 'repeat',
  signature: { args: [arg('text', Text), arg('times', Int)], returns: Text },
  emit(site, text: Bytes, times: Whole) {
    const result = allocateChecked(site, times.low.max(0).mul(text.length.extend()));
    fill(result.start, result.length, text);
    return result;
  },
  doc: 'Joins `times` copies of `text`.',
  examples: [
    { args: ['ab', 2], gives: 'abab' },
    { args: ['ab', -1], gives: '' },
    { args: ['ab', 2_000_000_000], fails: 'LIMIT_EXCEEDED' },
  ],
});

export const space = defineScalar({
  name: 'space',
  signature: { args: [arg('count', Int)] },
  rewrite: ([count]) => call('repeat', textLiteral(' '), count),
  doc: 'Text of `count` spaces.',
  examples: [{ args: [2], gives: '  ' }],
});

function padOperands([given, width, padding]: readonly Expression[]): Expression[] {
  const usual = given.type.kind === 'binary' ? literal(Uint8Array.of(0), Binary) : textLiteral(' ');
  const [text, pad] = alike([given, padding ?? usual]);
  return [text, width, pad];
}

function padder(name: string, side: 'start' | 'end', gives: string): ScalarFunction {
  return defineScalar({
    name,
    signature: {
      args: [arg('text', TextOrBinary), arg('width', Int), arg('padding', TextOrBinary, { optional: true })],
      coerce: padOperands,
      returns: firstArgumentType,
    },
    emit(site, text: Bytes, width: Whole, padding: Bytes) {
      const { g } = site;
      const wanted = width.int.max(0);
      const missing = wanted.sub(lengthOf(site, text));
      const [kept, added] = [g.variable(text.length), g.variable(missing.max(0).extend())];
      g.if(missing.lt(0), () => kept.set(sizeOfFirst(site, text, wanted)));
      g.if(missing.gt(0).and(padding.length.ne(1)), () => {
        const period = lengthOf(site, padding).max(1);
        const whole = missing.div(period).extend().mul(padding.length.extend());
        added.set(whole.add(sizeOfFirst(site, padding, missing.rem(period)).extend()));
      });
      const result = allocateChecked(site, added.add(kept.extend()));
      // Each write may spill into what follows it, so they go from left to right.
      if (side === 'end') g.copyLoosely(result.start, text.start, kept);
      fill(side === 'end' ? result.start.add(kept) : result.start, added.wrap(), padding);
      if (side === 'start') g.copyLoosely(result.start.add(added.wrap()), text.start, kept);
      return result;
    },
    doc: `Cuts \`text\` to \`width\` characters, or fills it out at the ${side} with \`padding\`, by default spaces.`,
    examples: [
      { args: ['ab', 5, '·-'], gives },
      { args: ['blåbær', 3], gives: 'blå' },
    ],
  });
}

export const lpad = padder('lpad', 'start', '·-·ab');
export const rpad = padder('rpad', 'end', 'ab·-·');

export const overlay = defineScalar({
  name: 'overlay',
  signature: {
    args: [
      arg('text', TextOrBinary),
      arg('replacement', TextOrBinary),
      arg('position', Int),
      arg('length', Int, { default: intLiteral(-1) }),
    ],
  },
  rewrite([given, placed, position, length]) {
    const [text, replacement] = alike([given, placed]);
    const removed = call('when', call('<', length, intLiteral(0)), call('length', replacement), length);
    const before = call('substring', text, intLiteral(1), call('-', position, intLiteral(1)));
    return call('concat', before, replacement, call('substring', text, call('+', position, removed)));
  },
  doc: 'Puts `replacement` in place of `length` characters of `text` from `position`: by default, as many as it has.',
  examples: [
    { args: ['abcdef', 'XY', 2], gives: 'aXYdef' },
    { args: ['abcdef', 'XY', 2, 0], gives: 'aXYbcdef' },
  ],
});

/** Visits the strings, and the strings in arrays, that are not NULL. */
function forEachString({ g }: CallSite, parts: readonly SqlValue[], visit: (text: Bytes) => void): void {
  const descend = ({ type, isNull, payload }: SqlValue): void =>
    g.unless(isNull, () => {
      const bytes = payload as Bytes;
      if (type.kind === 'array') g.repeat(sequenceLength(bytes), (i) => descend(sequenceElement(bytes, i, Text)));
      else visit(bytes);
    });
  parts.forEach(descend);
}

export const concatWs = defineScalar({
  name: 'concat_ws',
  signature: { args: [arg('separator', Text)], rest: arg('parts', oneOf(Text, arrayOf(Text))), returns: Text },
  nulls: 'handle',
  nullable: ([separator]) => separator.nullable,
  emit(site, { isNull, payload: separator }: SqlValue<Bytes>, ...parts: SqlValue[]) {
    const { g } = site;
    const size = g.variable(g.i64(0));
    forEachString(site, parts, ({ length }) => size.increment(length.add(separator.length).extendU()));
    const { start, length } = allocateChecked(site, size);
    const at = g.variable(start);
    forEachString(site, parts, (text) => {
      for (const piece of [text, separator]) {
        g.copyLoosely(at, piece.start, piece.length);
        at.increment(piece.length);
      }
    });
    return { type: Text, isNull, payload: { start, length: length.sub(separator.length).max(0) } };
  },
  doc: 'Joins strings, and the strings in arrays, with `separator` between them. NULLs are left out.',
  examples: [
    { args: [', ', 'a', null, 3], gives: 'a, 3' },
    { args: [null, 'a'], gives: null },
  ],
});

const noSuchChoice = defineError(
  'INVALID_ARRAY_INDEX',
  (p: { index: number; count: number }) => `\`elt\` has ${p.count} choices, and none is number ${p.index}.`,
);

export const elt = defineScalar({
  name: 'elt',
  signature: {
    args: [arg('index', Int), arg('choice', TextOrBinary)],
    rest: arg('choices', TextOrBinary),
    coerce: ([index, ...choices]) => [index, ...alike(choices)],
    returns: ([, first]) => first.type,
  },
  emitLazily(site, [evaluateIndex, ...choices]) {
    const { g } = site;
    const [result, index] = [new SqlVariable(g, site.type), evaluateIndex()];
    const fail = (given: number): never => {
      throw noSuchChoice({ index: given, count: choices.length });
    };
    g.unless(index.isNull, () => {
      const position = (index.payload as Whole).int.sub(1);
      g.if(position.geU(choices.length), () => site.host(fail, [index], Void));
      for (const [i, choice] of choices.entries()) g.if(position.eq(i), () => result.set(choice()));
    });
    return result.get(!index.isNull);
  },
  doc: 'The choice at `index`, counted from 1.',
  examples: [
    { args: [2, 'tea', 'coffee'], gives: 'coffee' },
    { args: [3, 'tea', 'coffee'], fails: 'INVALID_ARRAY_INDEX' },
  ],
});

export const chr = defineScalar({
  name: 'chr',
  aliases: ['char'],
  signature: { args: [arg('code', Long)], returns: Text },
  safe: true,
  emit({ g, allocator }, given: Whole) {
    const [start, code] = [allocator.allocate(g.i32(2)), given.int.and(0xff)];
    const isWide = code.shr(7);
    g.store('u16', start, isWide.choose(code.shr(6).or(code.and(0x3f).shl(8)).or(0x80c0), code));
    return { start, length: given.isNegative().choose(g.i32(0), isWide.add(1)) };
  },
  doc: 'The character whose code point is `code` modulo 256, or empty text if `code` is negative.',
  examples: [
    { args: [65], gives: 'A' },
    { args: [229], gives: 'å' },
  ],
});
