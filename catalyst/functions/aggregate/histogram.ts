import {
  arrayOf,
  type DataType,
  Double,
  Int,
  innerTypes,
  isFloating,
  schemaOf,
  structOf,
} from '../../../core/types.ts';
import { isBigintType, type Value } from '../../../core/values/value.ts';
import { typedCall } from '../call.ts';
import { defineAggregate, defineScalar } from '../definition.ts';
import { Any, arg } from '../signature.ts';
import { collected } from './collecting.ts';
import { constantOf, outOfRange } from './errors.ts';
import { OnAScale } from './percentiles.ts';

interface Bin {
  center: number;
  height: number;
}

/** Java's `Random.nextDouble` from Spark's seed, so that ties between gaps fall as they do there. */
function tieBreaker(): () => number {
  const MULTIPLIER = 0x5deece66dn;
  let state = 31_183n ^ MULTIPLIER;
  const bits = (count: bigint): number => {
    state = BigInt.asUintN(48, state * MULTIPLIER + 11n);
    return Number(state >> (48n - count));
  };
  return () => (bits(26n) * 2 ** 27 + bits(27n)) / 2 ** 53;
}

function mergeClosest(bins: Bin[], random: () => number): void {
  const gapAfter = (i: number): number => bins[i + 1].center - bins[i].center;
  let [closest, ties] = [0, 1];
  for (let i = 1; i < bins.length - 1; i++) {
    if (gapAfter(i) < gapAfter(closest)) [closest, ties] = [i, 1];
    else if (gapAfter(i) === gapAfter(closest) && random() <= 1 / ++ties) closest = i;
  }
  const [left, right] = [bins[closest], bins[closest + 1]];
  const height = left.height + right.height;
  bins.splice(closest, 2, {
    center: left.center * (left.height / height) + (right.center / height) * right.height,
    height,
  });
}

/** Ben-Haim and Tom-Tov's streaming histogram. */
function binsOf(points: readonly number[], limit: number): Bin[] {
  const bins: Bin[] = [];
  const random = tieBreaker();
  for (const center of points) {
    const position = bins.findLastIndex((bin) => bin.center <= center);
    if (bins[position]?.center === center) bins[position].height++;
    else bins.splice(position + 1, 0, { center, height: 1 });
    if (bins.length > limit) mergeClosest(bins, random);
  }
  return bins;
}

function asValueOf(type: DataType, center: number): Value {
  if (isFloating(type)) return center;
  const whole = type.kind === 'decimal' ? Math.round(center) : Math.trunc(center);
  return isBigintType(type) ? BigInt(whole) : whole;
}

export const histogramOf = defineScalar({
  name: 'histogram_of',
  signature: { args: [arg('values', Any), arg('bins', Int)] },
  prepare:
    ({ argTypes: [array] }) =>
    (values: readonly (number | bigint)[], limit: number) => {
      const bins = binsOf(values.map(Number), limit);
      return bins.length === 0
        ? null
        : bins.map(({ center, height }) => [asValueOf(innerTypes(array)[0], center), height]);
    },
});

export const histogramNumeric = defineAggregate({
  name: 'histogram_numeric',
  signature: { args: [arg('value', OnAScale), arg('bins', Int, { constant: true })] },
  rewrite([value, bins]) {
    if (Number(constantOf(bins, 'bins')) < 2) throw outOfRange({ parameter: 'bins', range: 'at least 2' });
    const type = arrayOf(structOf(schemaOf({ x: value.type, y: Double })));
    return { ...typedCall('histogram_of', type, collected(value), bins), nullable: true };
  },
  doc: 'A histogram of at most `bins` bins, each with its center `x` and its height `y`. It depends on the order of the rows.',
  examples: [
    {
      args: [[1, 3, 50], 2],
      gives: [
        { x: 2, y: 2 },
        { x: 50, y: 1 },
      ],
    },
  ],
});
