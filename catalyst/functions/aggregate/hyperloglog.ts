/**
 * HyperLogLog with Spark's hash. A row becomes a small code for a register and a rank, of which there are few
 * different ones, and the registers are filled from those at the end.
 */
import { Double, Int, Long } from '../../../core/types.ts';
import { Whole } from '../../codegen/whole.ts';
import { type Expression, intLiteral, literal } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineAggregate, defineScalar } from '../definition.ts';
import { Any, arg } from '../signature.ts';
import { collectedOnce, WithoutMaps } from './collecting.ts';
import { constantOf, outOfRange } from './errors.ts';

const RANK_BITS = 6;
const [LEAST_PRECISION, MOST_PRECISION] = [4, 25];

export const registerAndRank = defineScalar({
  name: 'register_and_rank',
  signature: { args: [arg('hash', Long), arg('precision', Int)], returns: Int },
  safe: true,
  emit({ g }, { low: hash }: Whole, { low: precision }: Whole) {
    const rank = hash
      .shl(precision)
      .or(g.i64(1).shl(precision.sub(1)))
      .countBits('clz')
      .add(1);
    return Whole.of(hash.shrU(g.i64(64).sub(precision)).shl(RANK_BITS).or(rank), { min: 0n, max: 2n ** 31n - 1n });
  },
});

const SMALL_ALPHAS: Readonly<Record<number, number>> = { 16: 0.673, 32: 0.697, 64: 0.709 };

export const estimateDistinct = defineScalar({
  name: 'estimate_distinct',
  signature: { args: [arg('codes', Any), arg('precision', Int)], returns: Long },
  impl(codes: readonly number[], precision: number) {
    const ranks = new Map<number, number>();
    for (const code of codes)
      ranks.set(code >> RANK_BITS, Math.max(ranks.get(code >> RANK_BITS) ?? 0, code % 2 ** RANK_BITS));
    const size = 2 ** precision;
    const unused = size - ranks.size;
    const alpha = SMALL_ALPHAS[size] ?? 0.7213 / (1 + 1.079 / size);
    const estimate = (alpha * size * size) / [...ranks.values()].reduce((sum, rank) => sum + 2 ** -rank, unused);
    return BigInt(Math.round(unused > 0 && estimate <= 2.5 * size ? size * Math.log(size / unused) : estimate));
  },
});

export const approxCountDistinct = defineAggregate({
  name: 'approx_count_distinct',
  signature: {
    args: [arg('value', WithoutMaps), arg('relativeError', Double, { constant: true, default: literal(0.05, Double) })],
    returns: Long,
  },
  rewrite([value, error]): Expression {
    const bits = Math.ceil(2 * Math.log2(1.106 / Number(constantOf(error, 'relativeError'))));
    if (!(bits >= LEAST_PRECISION && bits <= MOST_PRECISION))
      throw outOfRange({ parameter: 'relativeError', range: 'from 0.0002 to 0.39' });
    const code = call('register_and_rank', call('xxhash64', value), intLiteral(bits));
    return call('estimate_distinct', collectedOnce(call('when', call('isnotnull', value), code)), intLiteral(bits));
  },
  empty: 0n,
  ignoresDuplicates: true,
  doc: 'About how many different values there are, with `relativeError` as the standard deviation.',
  examples: [{ args: [['a', 'b', null, 'a']], gives: 2 }],
});
