/** Aggregates of pairs. They skip a row in which either value is NULL. */
import { Double, Long } from '../../../core/types.ts';
import type { Real } from '../../codegen/sql-value.ts';
import { type Expression, literal } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { type AggregateFunction, defineAggregate } from '../definition.ts';
import { arg, Numeric } from '../signature.ts';
import { lessOne, plain, quotient, realFold } from './real-fold.ts';

/** The count, the means, and the sums of products of deviations from them. */
type State<T> = Record<'n' | 'meanY' | 'meanX' | 'xy' | 'yy' | 'xx', T>;

const named = <T>([n, meanY, meanX, xy, yy, xx]: readonly T[]): State<T> => ({ n, meanY, meanX, xy, yy, xx });

function update(state: readonly Real[], [y, x]: readonly Real[]): Real[] {
  const old = named(state);
  const n = old.n.add(1);
  const [dy, dx] = [y.sub(old.meanY), x.sub(old.meanX)];
  const [meanY, meanX] = [old.meanY.add(dy.div(n)), old.meanX.add(dx.div(n))];
  const [restY, restX] = [y.sub(meanY), x.sub(meanX)];
  return [n, meanY, meanX, old.xy.add(dy.mul(restX)), old.yy.add(dy.mul(restY)), old.xx.add(dx.mul(restX))];
}

function merge(ours: readonly Real[], theirs: readonly Real[]): Real[] {
  const [a, b] = [named(ours), named(theirs)];
  const n = a.n.add(b.n);
  const [dy, dx] = [b.meanY.sub(a.meanY), b.meanX.sub(a.meanX)];
  const shift = (first: Real, second: Real): Real => first.mul(second.div(n)).mul(a.n).mul(b.n);
  return [
    n,
    a.meanY.add(dy.div(n).mul(b.n)),
    a.meanX.add(dx.div(n).mul(b.n)),
    a.xy.add(b.xy).add(shift(dy, dx)),
    a.yy.add(b.yy).add(shift(dy, dy)),
    a.xx.add(b.xx).add(shift(dx, dx)),
  ];
}

const PAIRS = [
  [3, 5, 7, null],
  [1, 2, 3, 4],
];

const definePaired = (
  name: string,
  finish: (state: State<Expression>) => Expression,
  doc: string,
  gives: number,
): AggregateFunction =>
  defineAggregate({
    name,
    signature: { args: [arg('y', Double), arg('x', Double)], returns: Double },
    fold: realFold({ size: 6, update, merge, finish: (state) => finish(named(state)) }),
    doc,
    examples: [{ args: PAIRS, gives }],
  });

const ifAbove = (value: Expression, bound: number, result: Expression): Expression =>
  call('if', call('>', value, plain(bound)), result, literal(null, Double));

const correlation = ({ xy, yy, xx }: State<Expression>): Expression => call('/', xy, call('sqrt', call('*', yy, xx)));

export const covarPop = definePaired(
  'covar_pop',
  ({ n, xy }) => quotient(xy, n),
  'The covariance of a population.',
  4 / 3,
);

export const covarSamp = definePaired(
  'covar_samp',
  ({ n, xy }) => quotient(xy, lessOne(n)),
  'The covariance of a sample.',
  2,
);

export const corr = definePaired(
  'corr',
  (state) => ifAbove(state.n, 1, correlation(state)),
  "Pearson's coefficient of correlation.",
  1,
);

export const regrSlope = definePaired(
  'regr_slope',
  ({ xy, xx }) => quotient(xy, xx),
  'The slope of the least-squares line.',
  2,
);

export const regrIntercept = definePaired(
  'regr_intercept',
  ({ meanY, meanX, xy, xx }) => call('-', meanY, call('*', quotient(xy, xx), meanX)),
  'The `y` of the least-squares line where `x` is 0.',
  1,
);

export const regrR2 = definePaired(
  'regr_r2',
  (state) => {
    const squared = call('*', correlation(state), correlation(state));
    return ifAbove(state.xx, 0, call('if', call('=', state.yy, plain(0)), plain(1), squared));
  },
  'The share of the variance of `y` that the least-squares line explains.',
  1,
);

export const regrSxx = definePaired(
  'regr_sxx',
  ({ n, xx }) => ifAbove(n, 0, xx),
  'The sum of squared deviations of `x`.',
  2,
);

export const regrSyy = definePaired(
  'regr_syy',
  ({ n, yy }) => ifAbove(n, 0, yy),
  'The sum of squared deviations of `y`.',
  8,
);

export const regrSxy = definePaired(
  'regr_sxy',
  ({ n, xy }) => ifAbove(n, 0, xy),
  'The sum of products of the deviations of `x` and `y`.',
  4,
);

export const regrCount = defineAggregate({
  name: 'regr_count',
  signature: { args: [arg('y', Numeric), arg('x', Numeric)], returns: Long },
  rewrite: (pair) => call('count', ...pair),
  empty: 0n,
  doc: 'The number of rows in which neither value is NULL.',
  examples: [{ args: PAIRS, gives: 3 }],
});

const defineMean = (axis: 'y' | 'x', gives: number): AggregateFunction =>
  defineAggregate({
    name: `regr_avg${axis}`,
    signature: { args: [arg('y', Numeric), arg('x', Numeric)] },
    rewrite([y, x]) {
      const [value, other] = axis === 'y' ? [y, x] : [x, y];
      return call('avg', call('when', call('isnotnull', other), value));
    },
    doc: `The mean of \`${axis}\` in the rows where neither value is NULL.`,
    examples: [{ args: PAIRS, gives }],
  });

export const regrAvgx = defineMean('x', 2);
export const regrAvgy = defineMean('y', 5);
