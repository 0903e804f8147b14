import { Double, Int, isAnsiInterval, isFloating, Long, Text } from '../../../../core/types.ts';
import { castTo } from '../../../expressions/coercion.ts';
import { type Expression, intLiteral } from '../../../expressions/expression.ts';
import { call } from '../../call.ts';
import { defineScalar } from '../../definition.ts';
import { arithmeticOverflow } from '../../errors.ts';
import { Any, acceptArgument, arg, family, oneOf } from '../../signature.ts';

export const pmod = defineScalar({
  name: 'pmod',
  signature: { args: [arg('dividend', Any), arg('divisor', Any)] },
  rewrite([dividend, given]) {
    const remainder = call('%', dividend, given);
    const divisor = remainder.kind === 'call' ? remainder.args[1] : given;
    const raised = castTo(call('+', remainder, divisor), remainder.type);
    const wraps = call('and', call('<', remainder, intLiteral(0)), call('>', divisor, intLiteral(0)));
    return call('when', wraps, isFloating(raised.type) ? call('%', raised, divisor) : raised, remainder);
  },
  doc: 'The remainder of a division, which is never negative if `divisor` is positive.',
  examples: [
    { args: [-7, 3], gives: 2 },
    { args: [7, 0], fails: 'REMAINDER_BY_ZERO' },
  ],
});

const LARGEST_FACTORIAL = 20;
const factorialOf = (n: bigint): bigint => (n === 0n ? 1n : n * factorialOf(n - 1n));

export const factorial = defineScalar({
  name: 'factorial',
  signature: { args: [arg('n', Int)], returns: Long },
  nullable: true,
  safe: true,
  impl: (n: number) => (n < 0 || n > LARGEST_FACTORIAL ? null : factorialOf(BigInt(n))),
  doc: 'The product of the numbers from 1 to `n`, or NULL unless `n` is from 0 to 20.',
  examples: [
    { args: [6], gives: 720 },
    { args: [21], gives: null },
  ],
});

export const bin = defineScalar({
  name: 'bin',
  signature: { args: [arg('value', Long)], returns: Text },
  safe: true,
  impl: (value: bigint) => BigInt.asUintN(64, value).toString(2),
  doc: "The binary digits of `value`, in 64-bit two's complement.",
  examples: [{ args: [10], gives: '1010' }],
});

const isRadix = (base: number): boolean => base >= 2 && base <= 36;

/** Reads digits up to the first that is not one. */
function parseUnsigned(digits: string, base: number): bigint {
  let value = 0n;
  for (const character of digits) {
    const digit = Number.parseInt(character, base);
    if (Number.isNaN(digit)) break;
    value = value * BigInt(base) + BigInt(digit);
    if (value >> 64n) throw arithmeticOverflow({ operation: `Converting '${digits}'`, type: '64 bits' });
  }
  return value;
}

export const conv = defineScalar({
  name: 'conv',
  signature: { args: [arg('digits', Text), arg('fromBase', Int), arg('toBase', Int)], returns: Text },
  nullable: true,
  impl(given: string, fromBase: number, toBase: number) {
    const text = given.replace(/^ +/, '');
    if (!isRadix(fromBase) || !isRadix(Math.abs(toBase)) || text === '') return null;
    const isNegative = text.startsWith('-');
    const bits = BigInt.asIntN(64, parseUnsigned(text.slice(Number(isNegative)), fromBase));
    const spell = (value: bigint): string => BigInt.asUintN(64, value).toString(Math.abs(toBase)).toUpperCase();
    if (toBase > 0) return spell(isNegative ? (bits < 0n ? -1n : -bits) : bits);
    return bits < 0n ? `-${spell(-bits)}` : `${isNegative ? '-' : ''}${spell(bits)}`;
  },
  doc: 'Respells a 64-bit number in another base, from 2 to 36. It is unsigned unless `toBase` is negative.',
  examples: [
    { args: ['255', 10, 16], gives: 'FF' },
    { args: ['-ff', 16, -10], gives: '-255' },
    { args: ['1', 1, 10], gives: null },
  ],
});

const Measure = oneOf(Double, family('an interval', isAnsiInterval));

const sameMeasures = (args: readonly Expression[], name: string): Expression[] =>
  args.map((argument, i) => {
    const { kind } = args[0].type;
    const isOfItsKind = i === 3 || argument.type.kind === kind;
    return isOfItsKind ? argument : acceptArgument(name, i, argument, args[0].type);
  });

export const widthBucket = defineScalar({
  name: 'width_bucket',
  signature: {
    args: [arg('value', Measure), arg('from', Measure), arg('to', Measure), arg('buckets', Long)],
    coerce: sameMeasures,
    returns: Long,
  },
  nullable: true,
  safe: true,
  impl(given: number | bigint, start: number | bigint, end: number | bigint, buckets: bigint) {
    const [value, from, to] = [Number(given), Number(start), Number(end)];
    const hasRange = from !== to && Number.isFinite(from) && Number.isFinite(to);
    if (!hasRange || Number.isNaN(value) || buckets <= 0n || buckets === 2n ** 63n - 1n) return null;
    if (from < to ? value < from : value > from) return 0n;
    if (from < to ? value >= to : value <= to) return buckets + 1n;
    const passed = (Number(buckets) * (value - from)) / (to - from);
    return BigInt(Math.trunc(Math.min(passed || 0, Number(buckets)))) + 1n;
  },
  doc: 'Which of `buckets` equal parts of the range `from` to `to` holds `value`: 0 before the range, and `buckets` + 1 after it.',
  examples: [
    { args: [35, 0, 100, 10], gives: 4 },
    { args: [35, 100, 0, 10], gives: 7 },
    { args: [100, 0, 100, 10], gives: 11 },
  ],
});
