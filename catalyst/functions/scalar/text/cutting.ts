/** Functions that find a place in text, or give a piece of it without copying. */
import { defineError } from '../../../../core/errors.ts';
import { textKernels } from '../../../../core/kernels/generated/text.ts';
import { Binary, Int, Text } from '../../../../core/types.ts';
import type { Bytes } from '../../../codegen/sql-value.ts';
import { Whole } from '../../../codegen/whole.ts';
import { castTo } from '../../../expressions/coercion.ts';
import { intLiteral, textLiteral } from '../../../expressions/expression.ts';
import { call } from '../../call.ts';
import { defineScalar, type ScalarFunction } from '../../definition.ts';
import { arg } from '../../signature.ts';
import { lengthOf, offsetOf, sizeOfFirst, skip, TextOrBinary } from './bytes.ts';

const withCount = { args: [arg('text', TextOrBinary), arg('count', Int)] };

export const left = defineScalar({
  name: 'left',
  signature: withCount,
  rewrite: ([text, count]) => call('substring', text, intLiteral(1), count),
  doc: 'The first `count` characters of `text`.',
  examples: [{ args: ['blåbær', 3], gives: 'blå' }],
});

export const right = defineScalar({
  name: 'right',
  signature: { args: [arg('text', Text), arg('count', Int)], returns: Text },
  safe: true,
  emit: (site, text: Bytes, count: Whole) =>
    skip(text, sizeOfFirst(site, text, lengthOf(site, text).sub(count.int.max(0)).max(0))),
  doc: 'The last `count` characters of `text`.',
  examples: [
    { args: ['blåbær', 3], gives: 'bær' },
    { args: ['blåbær', -1], gives: '' },
  ],
});

function trimmer(name: string, sides: readonly ('start' | 'end')[], gives: string): ScalarFunction {
  return defineScalar({
    name,
    signature: { args: [arg('characters', Text), arg('text', Text, { optional: true })], returns: Text },
    rewrite: (args) => (args.length === 1 ? call(name, textLiteral(' '), ...args) : undefined),
    safe: true,
    emit({ g }, set: Bytes, text: Bytes) {
      const run = (kernel: 'leadingRun' | 'trailingRun', { start, length }: Bytes) =>
        g.call(textKernels.import(kernel), start, length, set.start, set.length);
      const rest = sides.includes('start') ? skip(text, run('leadingRun', text)) : text;
      return sides.includes('end') ? { ...rest, length: rest.length.sub(run('trailingRun', rest)) } : rest;
    },
    doc: `Removes any of \`characters\` from the ${sides.join(' and ')} of \`text\`. Given the text alone, it removes spaces.`,
    examples: [
      { args: [' a '], gives: gives.replace(/·-|-·/g, ' ') },
      { args: ['-·', '·-a-·'], gives },
    ],
  });
}

export const trim = trimmer('trim', ['start', 'end'], 'a');
export const ltrim = trimmer('ltrim', ['start'], 'a-·');
export const rtrim = trimmer('rtrim', ['end'], '·-a');

export const btrim = defineScalar({
  name: 'btrim',
  signature: { args: [arg('text', Text), arg('characters', Text, { default: textLiteral(' ') })] },
  rewrite: ([text, characters]) => call('trim', characters, text),
  doc: 'Removes any of `characters`, by default spaces, from both ends of `text`.',
  examples: [{ args: ['[a]', ']['], gives: 'a' }],
});

export const instr = defineScalar({
  name: 'instr',
  signature: { args: [arg('text', Text), arg('part', Text)], returns: Int },
  safe: true,
  emit(site, text: Bytes, part: Bytes) {
    const position = site.g.variable(site.g.i32(0));
    const offset = offsetOf(text, part);
    site.g.if(offset.ge(0), () => position.set(lengthOf(site, { ...text, length: offset }).add(1)));
    return Whole.ofInt(position);
  },
  doc: 'The position, from 1, of the first `part` in `text`, or 0 if there is none.',
  examples: [
    { args: ['blåbær', 'bæ'], gives: 4 },
    { args: ['blåbær', 'x'], gives: 0 },
  ],
});

export const locate = defineScalar({
  name: 'locate',
  aliases: ['position'],
  signature: { args: [arg('part', Text), arg('text', Text), arg('from', Int, { optional: true })], returns: Int },
  rewrite([part, text, from]) {
    if (!from) return call('instr', text, part);
    const startsAt = call('coalesce', from, intLiteral(0));
    return from.nullable
      ? call('when', call('isnull', from), intLiteral(0), call('locate', part, text, startsAt))
      : undefined;
  },
  safe: true,
  emit(site, part: Bytes, text: Bytes, from: Whole) {
    const { g } = site;
    const position = g.variable(g.i32(0));
    g.if(from.int.ge(1), () => {
      const rest = skip(text, sizeOfFirst(site, text, from.int.sub(1)));
      const offset = offsetOf(rest, part);
      g.if(offset.ge(0), () => position.set(lengthOf(site, { ...rest, length: offset }).add(from.int)));
      g.if(part.length.not(), () => position.set(1));
    });
    return Whole.ofInt(position);
  },
  doc: 'The position, from 1, of the first `part` in `text` at or after `from`, or 0 if there is none.',
  examples: [
    { args: ['b', 'blåbær', 2], gives: 4 },
    { args: ['b', 'blåbær', null], gives: 0 },
  ],
});

const fieldZero = defineError('INVALID_INDEX_OF_ZERO', () => 'There is no field 0: the first is 1, and the last -1.');

export const splitPart = defineScalar({
  name: 'split_part',
  signature: { args: [arg('text', Text), arg('delimiter', Text), arg('field', Int)], returns: Text },
  emit(site, text: Bytes, delimiter: Bytes, field: Whole) {
    const { g } = site;
    site.failIf(field.isZero(), () => fieldZero({}));
    const search = [text.start, text.length, delimiter.start, delimiter.length];
    const before = g.variable(field.int.sub(1));
    g.if(field.isNegative(), () =>
      before.set(field.int.add(1).add(g.call(textKernels.import('countOccurrences'), ...search))),
    );
    const [start, length] = [g.variable(text.start), g.variable(g.i32(0))];
    g.block((done) => {
      g.if(before.not(), () => length.set(text.length));
      done.jumpIf(before.lt(0).or(delimiter.length.not()));
      const offset = g.call(textKernels.import('findNth'), ...search, before, delimiter.length);
      done.jumpIf(before.gt(0).and(offset.lt(0)));
      const rest = skip(text, offset.add(delimiter.length));
      const end = offsetOf(rest, delimiter);
      start.set(rest.start);
      length.set(end.lt(0).choose(rest.length, end));
    });
    return { start, length };
  },
  doc: 'One field of `text`, counted from 1, or from the end if `field` is negative. Past the last field it is empty.',
  examples: [
    { args: ['a::b::c', '::', 2], gives: 'b' },
    { args: ['a::b::c', '::', -3], gives: 'a' },
    { args: ['a::b::c', '::', 4], gives: '' },
    { args: ['a', ',', 0], fails: 'INVALID_INDEX_OF_ZERO' },
  ],
});

export const substringIndex = defineScalar({
  name: 'substring_index',
  signature: { args: [arg('text', Text), arg('delimiter', Text), arg('count', Int)], returns: Text },
  safe: true,
  emit({ g }, text: Bytes, delimiter: Bytes, count: Whole) {
    const search = [text.start, text.length, delimiter.start, delimiter.length];
    const [skipped, end] = [g.variable(g.i32(0)), g.variable(text.length)];
    const keepStart = (): void => {
      const offset = g.call(textKernels.import('findNth'), ...search, count.int, 1);
      g.if(offset.ge(0), () => end.set(offset));
    };
    const keepEnd = (): void => {
      const offset = g.call(textKernels.import('findNthLast'), ...search, count.negate().int);
      g.if(offset.ge(0), () => skipped.set(offset.add(delimiter.length)));
    };
    g.if(
      count.isZero().or(delimiter.length.not()),
      () => end.set(0),
      () => g.if(count.isNegative(), keepEnd, keepStart),
    );
    return skip({ ...text, length: end }, skipped);
  },
  doc: 'The text before delimiter number `count`, or after it, counting from the end, if `count` is negative.',
  examples: [
    { args: ['a.b.c', '.', 2], gives: 'a.b' },
    { args: ['a.b.c', '.', -2], gives: 'b.c' },
  ],
});

export const octetLength = defineScalar({
  name: 'octet_length',
  signature: { args: [arg('text', TextOrBinary)] },
  rewrite: ([text]) => call('length', castTo(text, Binary)),
  doc: 'The number of bytes in `text`.',
  examples: [{ args: ['blå'], gives: 4 }],
});

export const bitLength = defineScalar({
  name: 'bit_length',
  signature: octetLength.signature,
  rewrite: ([text]) => call('*', call('octet_length', text), intLiteral(8)),
  doc: 'The number of bits in `text`.',
  examples: [{ args: ['blå'], gives: 32 }],
});

export const ascii = defineScalar({
  name: 'ascii',
  signature: { args: [arg('text', Text)], returns: Int },
  safe: true,
  emit: ({ g }, { start, length }: Bytes) => Whole.ofInt(g.call(textKernels.import('firstCodePoint'), start, length)),
  doc: 'The code point of the first character of `text`, or 0 if it is empty.',
  examples: [
    { args: ['Ab'], gives: 65 },
    { args: ['🫐'], gives: 129744 },
  ],
});
