import { defineError } from '../../../../core/errors.ts';
import { boundsOf, type FixedStorage, storageOf, WIDTH } from '../../../../core/storage.ts';
import { type DataType, Int, isIntegral, Long, sqlTypeName, TinyInt } from '../../../../core/types.ts';
import type { Flag } from '../../../../core/wasm/staged.ts';
import type { Bytes } from '../../../codegen/sql-value.ts';
import { Whole } from '../../../codegen/whole.ts';
import { castTo } from '../../../expressions/coercion.ts';
import type { Expression } from '../../../expressions/expression.ts';
import { defineScalar, type ScalarFunction, sql } from '../../definition.ts';
import { operandTypeWrong } from '../../errors.ts';
import { printOperation, unifyOperands } from '../../operands.ts';
import { Any, arg, family, firstArgumentType, Integral, oneOf } from '../../signature.ts';

function integralOperands(given: readonly Expression[], name: string): Expression[] {
  const operands = unifyOperands(given, name);
  const { type } = operands[0];
  if (type.kind === 'void') return operands.map((operand) => castTo(operand, Int));
  if (isIntegral(type)) return operands;
  throw operandTypeWrong({ expression: printOperation(name, given), expected: 'integers', actual: sqlTypeName(type) });
}

const operator = (name: string, instruction: 'and' | 'or' | 'xor', where: string, gives: number): ScalarFunction =>
  defineScalar({
    name,
    signature: { args: [arg('left', Any), arg('right', Any)], coerce: integralOperands, returns: firstArgumentType },
    safe: true,
    emit: ({ type }, left: Whole, right: Whole) => Whole.of(left.low[instruction](right.low), boundsOf(type)),
    doc: `The bits that are set in ${where} of two integers.`,
    examples: [{ args: [12, 10], gives }],
  });

export const bitwiseAnd = operator('&', 'and', 'both', 8);
export const bitwiseOr = operator('|', 'or', 'either', 14);
export const bitwiseXor = operator('^', 'xor', 'exactly one', 6);

export const bitwiseNot = defineScalar({
  name: '~',
  aliases: ['bitwise_not'],
  signature: { args: [arg('value', Integral)], returns: firstArgumentType },
  safe: true,
  emit: ({ type }, value: Whole) => Whole.of(value.low.xor(-1), boundsOf(type)),
  doc: '`value` with every bit flipped.',
  examples: [{ args: [5], gives: -6 }],
});

const shift = (names: string[], instruction: 'shl' | 'shr' | 'shrU', how: string, gives: number): ScalarFunction =>
  defineScalar({
    name: names[0],
    aliases: names.slice(1),
    signature: { args: [arg('value', oneOf(Int, Long)), arg('bits', Int)], returns: firstArgumentType },
    safe: true,
    emit: ({ type }, value: Whole, bits: Whole) =>
      type.kind === 'int' ? Whole.ofInt(value.int[instruction](bits.int)) : Whole.of(value.low[instruction](bits.low)),
    doc: `Moves the bits of \`value\` ${how}. \`bits\` is taken modulo the width, 32 or 64.`,
    examples: [{ args: [-8, 1], gives }],
  });

export const shiftLeft = shift(['shiftleft', '<<'], 'shl', 'left', -16);
export const shiftRight = shift(['shiftright', '>>'], 'shr', 'right, keeping its sign', -4);
export const shiftRightUnsigned = shift(['shiftrightunsigned', '>>>'], 'shrU', 'right, filling with zeros', 2147483644);

const bitsIn = (type: DataType): number => 8 * WIDTH[storageOf(type) as FixedStorage];

const Bits = family('an integer or a boolean', (type) => isIntegral(type) || ['boolean', 'void'].includes(type.kind));

export const bitCount = defineScalar({
  name: 'bit_count',
  signature: { args: [arg('value', Bits)], returns: Int },
  safe: true,
  emit: (_, value: Whole | Flag) =>
    Whole.ofInt(value instanceof Whole ? value.low.countBits('popcnt').wrap() : value, { min: 0n, max: 64n }),
  doc: 'How many bits are set in `value`, taken as a BIGINT.',
  examples: [
    { args: [11], gives: 3 },
    { args: [sql('-1L')], gives: 64 },
  ],
});

const noSuchBit = defineError(
  'INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE',
  (p: { position: number; size: number }) => `A bit's position must be from 0 to ${p.size - 1}, not ${p.position}.`,
);

export const bitGet = defineScalar({
  name: 'bit_get',
  aliases: ['getbit'],
  signature: { args: [arg('value', Integral), arg('position', Int)], returns: TinyInt },
  emit(site, value: Whole, at: Whole) {
    const size = bitsIn(site.argTypes[0]);
    site.failIf(at.low.geU(size), (_: unknown, position: number) => noSuchBit({ position, size }));
    return Whole.of(value.low.shr(at.low).and(1), { min: 0n, max: 1n });
  },
  doc: 'The bit of `value` at `position`, where 0 is the lowest.',
  examples: [
    { args: [4, 2], gives: 1 },
    { args: [4, 32], fails: 'INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE' },
  ],
});

const BITMAP_BITS = 32_768;

export const bitmapBitPosition = defineScalar({
  name: 'bitmap_bit_position',
  signature: { args: [arg('value', Long)], returns: Long },
  safe: true,
  emit: ({ g }, { low }: Whole) => Whole.of(low.gt(0).choose(low.sub(1), g.i64(0).sub(low)).rem(BITMAP_BITS)),
  doc: 'The bit that stands for `value` in its bitmap of 32,768 bits.',
  examples: [{ args: [32_770], gives: 1 }],
});

export const bitmapBucketNumber = defineScalar({
  name: 'bitmap_bucket_number',
  signature: { args: [arg('value', Long)], returns: Long },
  safe: true,
  emit: (_, { low }: Whole) => Whole.of(low.gt(0).choose(low.sub(1).div(BITMAP_BITS).add(1), low.div(BITMAP_BITS))),
  doc: 'Which bitmap of 32,768 bits holds `value`.',
  examples: [{ args: [32_770], gives: 2 }],
});

export const bitmapCount = defineScalar({
  name: 'bitmap_count',
  signature: {
    args: [
      arg(
        'bitmap',
        family('BINARY', (type) => type.kind === 'binary'),
      ),
    ],
    returns: Long,
  },
  safe: true,
  emit({ g }, bitmap: Bytes) {
    const count = g.variable(g.i64(0));
    g.repeat(bitmap.length, (i) => count.increment(g.load('u8', bitmap.start.add(i)).countBits('popcnt').extendU()));
    return Whole.of(count);
  },
  doc: 'How many bits are set in `bitmap`.',
  examples: [{ args: [Uint8Array.of(255, 1)], gives: 9 }],
});
