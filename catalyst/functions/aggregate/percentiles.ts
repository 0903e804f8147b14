/** Aggregates that find values by their rank. */
import { defineError } from '../../../core/errors.ts';
import {
  arrayOf,
  Bool,
  type DataType,
  Double,
  dayTime,
  isAnsiInterval,
  isDatetime,
  isNumeric,
  Long,
  yearMonth,
} from '../../../core/types.ts';
import { compareValues, isBigintType, type Value } from '../../../core/values/value.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, literal, longLiteral } from '../../expressions/expression.ts';
import { typedCall } from '../call.ts';
import { type AggregateFunction, defineAggregate, defineScalar, sql } from '../definition.ts';
import { Any, acceptArgument, arg, family, Integral, oneOf } from '../signature.ts';
import { collected, collectedRows } from './collecting.ts';
import { constantOf, distinctUnsupported, orderingMissing, outOfRange, wrongOrderingCount } from './errors.ts';
import { plain } from './real-fold.ts';

const negativeFrequency = defineError(
  'NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION',
  () => 'A frequency cannot be negative.',
);

const isAmount = (type: DataType): boolean => isNumeric(type) || isAnsiInterval(type);
const Amount = family('a number or an interval', isAmount, Double);
export const OnAScale = family(
  'a number, a date, a time or an interval',
  (type) => isAmount(type) || isDatetime(type),
  Double,
);
const percentages = arg('percentage', oneOf(Double, arrayOf(Double)), { constant: true });

type Point = number | bigint;

/** Values in order, by rank from 0. */
interface Ranked {
  readonly count: number;
  at(rank: number): Point;
}

function rankValues(values: readonly Point[]): Ranked {
  const sorted =
    typeof values[0] === 'number'
      ? new Float64Array(values as number[]).sort()
      : values.toSorted((a, b) => (a < b ? -1 : Number(a > b)));
  return { count: sorted.length, at: (rank) => sorted[rank] };
}

function rankWeighted(rows: readonly (readonly [Point | null, bigint | null])[]): Ranked {
  const sorted = rows
    .filter(([value, frequency]) => value !== null && frequency)
    .sort(([a], [b]) => compareValues(a, b));
  if (sorted.some(([, frequency]) => Number(frequency) < 0)) throw negativeFrequency({});
  let count = 0;
  const ends = Float64Array.from(sorted, ([, frequency]) => {
    count += Number(frequency);
    return count;
  });
  return { count, at: (rank) => sorted[ends.findIndex((end) => end > rank)][0] as Point };
}

const reversed = ({ count, at }: Ranked): Ranked => ({ count, at: (rank) => at(count - 1 - rank) });

/** The first value with at least this share of the values at or before it. */
const nearestRank = ({ count, at }: Ranked, share: number): Point => at(Math.max(Math.ceil(count * share) - 1, 0));

function interpolated({ count, at }: Ranked, share: number, type: DataType): Point {
  const position = (count - 1) * share;
  const [below, above] = [Math.floor(position), Math.ceil(position)];
  const [low, high] = [at(below), at(above)];
  if (low === high) return low;
  const between = (above - position) * Number(low) + (position - below) * Number(high);
  if (!isAnsiInterval(type)) return between;
  return isBigintType(type) ? BigInt(Math.trunc(between)) : Math.trunc(between);
}

export const percentileOf = defineScalar({
  name: 'percentile_of',
  signature: { args: [arg('values', Any), percentages, arg('discrete', Bool), arg('descending', Bool)] },
  prepare:
    ({ type }) =>
    (values: readonly Value[], shares: number | readonly number[], discrete: boolean, descending: boolean) => {
      const ascending = Array.isArray(values[0]) ? rankWeighted(values as never) : rankValues(values as Point[]);
      const ranked = descending ? reversed(ascending) : ascending;
      const find = (share: number): Point =>
        discrete
          ? nearestRank(ranked, share)
          : interpolated(ranked, share, type.kind === 'array' ? type.element : type);
      if (ranked.count === 0) return null;
      return typeof shares === 'number' ? find(shares) : shares.length === 0 ? null : shares.map(find);
    },
});

interface Method {
  readonly discrete?: boolean;
  readonly descending?: boolean;
}

function percentileCall(
  values: Expression,
  type: DataType,
  shares: Expression,
  { discrete = false, descending = false }: Method,
): Expression {
  const isValid = (share: Value): boolean => typeof share === 'number' && share >= 0 && share <= 1;
  if (![constantOf(shares, 'percentage')].flat().every(isValid))
    throw outOfRange({ parameter: 'percentage', range: 'from 0 to 1' });
  const result = shares.type.kind === 'array' ? arrayOf(type) : type;
  return {
    ...typedCall('percentile_of', result, values, shares, literal(discrete, Bool), literal(descending, Bool)),
    nullable: true,
  };
}

function exactPercentile(
  value: Expression,
  shares: Expression,
  method: Method = {},
  frequency?: Expression,
): Expression {
  const { kind } = value.type;
  const type = kind === 'year_month' ? yearMonth() : kind === 'day_time' ? dayTime() : Double;
  const point = castTo(value, type);
  return percentileCall(frequency ? collectedRows([point, frequency]) : collected(point), type, shares, method);
}

export const percentile = defineAggregate({
  name: 'percentile',
  signature: { args: [arg('value', Amount), percentages, arg('frequency', Integral, { optional: true })] },
  rewrite: ([value, shares, frequency]) => exactPercentile(value, shares, {}, frequency && castTo(frequency, Long)),
  doc: 'The value at a share from 0 to 1 of the way through the sorted values, between two of them if need be. An array of shares gives an array. A row counts `frequency` times.',
  examples: [
    { args: [[10, 0, null], 0.25], gives: 2.5 },
    { args: [[10, 0], sql('array(0.5, 1)'), [1, 2]], gives: [0, 10] },
  ],
});

export const median = defineAggregate({
  name: 'median',
  signature: { args: [arg('value', Amount)] },
  rewrite: ([value]) => exactPercentile(value, plain(0.5)),
  needsWholePartition: true,
  doc: 'The middle value, or the mean of the two middle ones.',
  examples: [{ args: [[9, 1, 2, 3]], gives: 2.5 }],
});

const defineOrdered = (name: string, discrete: boolean, doc: string, gives: number): AggregateFunction =>
  defineAggregate({
    name,
    signature: { args: [percentages] },
    withinGroup([shares], orders, distinct) {
      if (orders.length === 0) throw orderingMissing({ name });
      if (distinct) throw distinctUnsupported({ name });
      if (orders.length > 1) throw wrongOrderingCount({ name });
      const [{ expression, descending }] = orders;
      return exactPercentile(acceptArgument(name, 0, expression, Amount), shares, { discrete, descending });
    },
    needsWholePartition: true,
    doc,
    examples: [{ args: [0.25], withinGroup: [10, 0], gives }],
  });

export const percentileCont = defineOrdered(
  'percentile_cont',
  false,
  'Like `percentile`, of the key of `WITHIN GROUP (ORDER BY …)`.',
  2.5,
);

export const percentileDisc = defineOrdered(
  'percentile_disc',
  true,
  'The first key of `WITHIN GROUP (ORDER BY …)` that has at least this share of the rows at or before it.',
  0,
);

export const percentileApprox = defineAggregate({
  name: 'percentile_approx',
  aliases: ['approx_percentile'],
  signature: {
    args: [
      arg('value', OnAScale),
      percentages,
      arg('accuracy', Integral, { constant: true, default: longLiteral(10_000) }),
    ],
  },
  rewrite([value, shares, accuracy]) {
    if (Number(constantOf(accuracy, 'accuracy')) <= 0) throw outOfRange({ parameter: 'accuracy', range: 'above 0' });
    return percentileCall(collected(value), value.type, shares, { discrete: true });
  },
  doc: 'The least value that has at least this share of the values at or below it. It is exact, whatever `accuracy` allows.',
  examples: [{ args: [[4, 1, 3, 2], 0.5], gives: 2 }],
});
