import { Binary, Int, Text } from '../../../core/types.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Bytes } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, intLiteral } from '../../expressions/expression.ts';
import { defineScalar } from '../definition.ts';
import { concatArrays } from '../nested/arrays.ts';
import { AnyArray } from '../nested/types.ts';
import { arg, firstArgumentType, oneOf } from '../signature.ts';
import { lengthOf, sizeOfFirst, TextOrBinary } from './text/bytes.ts';

const LONGEST = 2 ** 31 - 1;

export const length = defineScalar({
  name: 'length',
  aliases: ['len', 'char_length', 'character_length'],
  signature: { args: [arg('text', TextOrBinary)], returns: Int },
  safe: true,
  emit: (site, text: Bytes) => Whole.ofInt(lengthOf(site, text)),
  doc: 'The number of characters in `text`, or of bytes if it is binary.',
  examples: [{ args: ['blåbær 🫐'], gives: 8 }],
});

export const substring = defineScalar({
  name: 'substring',
  aliases: ['substr'],
  signature: {
    args: [arg('text', TextOrBinary), arg('position', Int), arg('length', Int, { default: intLiteral(LONGEST) })],
    returns: firstArgumentType,
  },
  safe: true,
  emit(site, text: Bytes, position: Whole, count: Whole) {
    const { g } = site;
    const first = g.branch(
      I32,
      position.isNegative(),
      () => lengthOf(site, text).add(position.int),
      () => position.int.max(1).sub(1),
    );
    const kept = count.low.add(first.min(0).extend()).max(0).wrap();
    const skipped = g.branch(
      I32,
      first.gt(0),
      () => sizeOfFirst(site, text, first),
      () => 0,
    );
    const rest: Bytes = { start: text.start.add(skipped), length: text.length.sub(skipped) };
    return { start: rest.start, length: sizeOfFirst(site, rest, kept) };
  },
  doc: 'Up to `length` characters of `text` from `position`, which counts from 1, or from the end if it is negative.',
  examples: [
    { args: ['blåbær', 3, 2], gives: 'åb' },
    { args: ['blåbær', -3], gives: 'bær' },
    { args: ['abc', -5, 3], gives: 'a' },
  ],
});

const allBinary = (parts: readonly Expression[]): boolean =>
  parts.length > 0 && parts.every(({ type }) => type.kind === 'binary');

export const concat = defineScalar({
  name: 'concat',
  aliases: ['||'],
  signature: {
    args: [],
    rest: arg('parts', oneOf(Text, Binary, AnyArray)),
    coerce: (parts) => (allBinary(parts) ? parts : parts.map((part) => castTo(part, Text))),
    returns: (parts) => (allBinary(parts) ? Binary : Text),
  },
  rewrite: concatArrays,
  safe: true,
  emit({ g, allocator }, ...parts: Bytes[]) {
    const total = parts.reduce((size, part) => size.add(part.length), g.i32(0));
    const start = allocator.allocate(total);
    let at = start;
    for (const part of parts) {
      g.copyLoosely(at, part.start, part.length);
      at = at.add(part.length);
    }
    return { start, length: total };
  },
  doc: 'Joins its arguments end to end.',
  examples: [
    { args: ['row ', 7], gives: 'row 7' },
    { args: ['a', null], gives: null },
    { args: [[1], [2, 3]], gives: [1, 2, 3] },
  ],
});
