/** Aggregates of truth values and of bits. */
import { defineError } from '../../../core/errors.ts';
import { Binary, Bool, Long } from '../../../core/types.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { present } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { literal } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { type AggregateFunction, defineAggregate, defineScalar, type Slot } from '../definition.ts';
import { Any, arg, firstArgumentType, Integral } from '../signature.ts';
import { collected, collectedOnce } from './collecting.ts';

export const boolAnd = defineAggregate({
  name: 'bool_and',
  aliases: ['every'],
  signature: { args: [arg('condition', Bool)], returns: Bool },
  rewrite: ([condition]) => call('min', condition),
  doc: 'Whether all values are true.',
  examples: [{ args: [[true, null, false]], gives: false }],
});

export const boolOr = defineAggregate({
  name: 'bool_or',
  aliases: ['any', 'some'],
  signature: { args: [arg('condition', Bool)], returns: Bool },
  rewrite: ([condition]) => call('max', condition),
  doc: 'Whether any value is true.',
  examples: [{ args: [[true, null, false]], gives: true }],
});

function defineBitwise(operator: 'and' | 'or' | 'xor', gives: number): AggregateFunction {
  const combine = ({ g, type, args: [value] }: CallSite, [slot]: readonly Slot[]): void =>
    g.unless(value.isNull, () => {
      const { isNull, payload } = slot.get();
      const bits = (value.payload as Whole).low;
      const combined = (payload as Whole).low[operator](bits);
      slot.set(present(type, Whole.of(isNull ? isNull.choose(bits, combined) : combined)));
    });
  return defineAggregate({
    name: `bit_${operator}`,
    signature: { args: [arg('value', Integral)], returns: firstArgumentType },
    ignoresDuplicates: operator !== 'xor',
    fold: { state: ([type]) => [{ type, nullable: true }], update: combine, merge: combine },
    doc: `The bitwise ${operator.toUpperCase()} of the values.`,
    examples: [{ args: [[6, null, 3]], gives }],
  });
}

export const bitAnd = defineBitwise('and', 2);
export const bitOr = defineBitwise('or', 7);
export const bitXor = defineBitwise('xor', 5);

const BITMAP_BYTES = 4096;

const invalidPosition = defineError(
  'INVALID_BITMAP_POSITION',
  (p: { position: string }) => `A bitmap has the bits 0 to ${8 * BITMAP_BYTES - 1}, and no bit ${p.position}.`,
);

const bitmapStartingWith = (byte: number): Uint8Array => new Uint8Array(BITMAP_BYTES).fill(byte, 0, 1);

export const bitmapOfPositions = defineScalar({
  name: 'bitmap_of_positions',
  signature: { args: [arg('positions', Any)], returns: Binary },
  impl(positions: readonly bigint[]) {
    const bitmap = new Uint8Array(BITMAP_BYTES);
    for (const position of positions) {
      if (position < 0 || position >= 8 * BITMAP_BYTES) throw invalidPosition({ position: String(position) });
      bitmap[Number(position) >> 3] |= 1 << (Number(position) & 7);
    }
    return bitmap;
  },
});

export const bitmapConstructAgg = defineAggregate({
  name: 'bitmap_construct_agg',
  signature: { args: [arg('position', Long)], returns: Binary },
  rewrite: ([position]) => call('bitmap_of_positions', collectedOnce(position)),
  ignoresDuplicates: true,
  doc: 'A bitmap of 32,768 bits, in which those at the given positions are set.',
  examples: [
    { args: [[0, 2, 2]], gives: bitmapStartingWith(5) },
    { args: [[-1]], fails: 'INVALID_BITMAP_POSITION' },
  ],
});

export const combineBitmaps = defineScalar({
  name: 'combine_bitmaps',
  signature: { args: [arg('bitmaps', Any), arg('intersect', Bool)], returns: Binary },
  impl(bitmaps: readonly Uint8Array[], intersect: boolean) {
    const result = new Uint8Array(BITMAP_BYTES).fill(intersect ? 0xff : 0);
    for (const bitmap of bitmaps)
      for (let i = 0; i < BITMAP_BYTES; i++)
        result[i] = intersect ? result[i] & (bitmap[i] ?? 0) : result[i] | (bitmap[i] ?? 0);
    return result;
  },
});

const defineBitmapAggregate = (operator: 'and' | 'or', gives: number): AggregateFunction =>
  defineAggregate({
    name: `bitmap_${operator}_agg`,
    signature: { args: [arg('bitmap', Binary)], returns: Binary },
    rewrite: ([bitmap]) => call('combine_bitmaps', collected(bitmap), literal(operator === 'and', Bool)),
    doc: `The bitwise ${operator.toUpperCase()} of bitmaps that \`bitmap_construct_agg\` made.`,
    examples: [{ args: [[Uint8Array.of(6), Uint8Array.of(3)]], gives: bitmapStartingWith(gives) }],
  });

export const bitmapAndAgg = defineBitmapAggregate('and', 2);
export const bitmapOrAgg = defineBitmapAggregate('or', 7);
