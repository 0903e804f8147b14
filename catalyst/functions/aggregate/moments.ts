/** Aggregates over central moments. They update and merge by Spark's formulas, so that the last digits agree. */
import { Double } from '../../../core/types.ts';
import type { Real } from '../../codegen/sql-value.ts';
import type { Expression } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { type AggregateFunction, defineAggregate, type Fold } from '../definition.ts';
import { arg } from '../signature.ts';
import { lessOne, plain, quotient, realFold } from './real-fold.ts';

/** The state is the count, the mean, and the sums of powers of deviations up to `order`. */
function update([before, mean, m2, m3, m4]: readonly Real[], [value]: readonly Real[]): Real[] {
  const n = before.add(1);
  const delta = value.sub(mean);
  const deltaN = delta.div(n);
  const newM2 = m2.add(delta.mul(delta.sub(deltaN)));
  const state = [n, mean.add(deltaN), newM2];
  if (!m3) return state;
  const [delta2, deltaN2] = [delta.mul(delta), deltaN.mul(deltaN)];
  const newM3 = m3.sub(deltaN.mul(3).mul(newM2)).add(delta.mul(delta2.sub(deltaN2)));
  if (!m4) return [...state, newM3];
  const growth = delta.mul(delta.mul(delta2).sub(deltaN.mul(deltaN2)));
  return [...state, newM3, m4.sub(deltaN.mul(4).mul(newM3)).sub(deltaN2.mul(6).mul(newM2)).add(growth)];
}

function merge([n1, mean1, a2, a3, a4]: readonly Real[], [n2, mean2, b2, b3, b4]: readonly Real[]): Real[] {
  const n = n1.add(n2);
  const delta = mean2.sub(mean1);
  const deltaN = delta.div(n);
  const state = [n, mean1.add(deltaN.mul(n2)), a2.add(b2).add(delta.mul(deltaN).mul(n1).mul(n2))];
  if (!a3) return state;
  const deltaN2 = deltaN.mul(deltaN);
  const m3 = a3
    .add(b3)
    .add(deltaN2.mul(delta).mul(n1).mul(n2).mul(n1.sub(n2)))
    .add(deltaN.mul(3).mul(n1.mul(b2).sub(n2.mul(a2))));
  if (!a4) return [...state, m3];
  const m4 = a4
    .add(b4)
    .add(
      deltaN2
        .mul(deltaN)
        .mul(delta)
        .mul(n1)
        .mul(n2)
        .mul(n1.mul(n1).sub(n1.mul(n2)).add(n2.mul(n2))),
    )
    .add(
      deltaN
        .mul(6)
        .mul(deltaN)
        .mul(n1.mul(n1).mul(b2).add(n2.mul(n2).mul(a2))),
    )
    .add(deltaN.mul(4).mul(n1.mul(b3).sub(n2.mul(a3))));
  return [...state, m3, m4];
}

const momentFold = (order: number, finish: (state: readonly Expression[]) => Expression): Fold =>
  realFold({ size: order + 1, update, merge, finish });

function defineMoment(names: string[], fold: Fold, doc: string, gives: number): AggregateFunction {
  const [name, ...aliases] = names;
  return defineAggregate({
    name,
    aliases,
    signature: { args: [arg('value', Double)], returns: Double },
    fold,
    doc,
    examples: [{ args: [[1, 3, null, 5]], gives }],
  });
}

const ofSample = ([n, , m2]: readonly Expression[]): Expression => quotient(m2, lessOne(n));
const ofPopulation = ([n, , m2]: readonly Expression[]): Expression => quotient(m2, n);

export const varSamp = defineMoment(['var_samp', 'variance'], momentFold(2, ofSample), 'The variance of a sample.', 4);

export const varPop = defineMoment(['var_pop'], momentFold(2, ofPopulation), 'The variance of a population.', 8 / 3);

export const stddevSamp = defineMoment(
  ['stddev_samp', 'stddev', 'std'],
  momentFold(2, (state) => call('sqrt', ofSample(state))),
  'The standard deviation of a sample.',
  2,
);

export const stddevPop = defineMoment(
  ['stddev_pop'],
  momentFold(2, (state) => call('sqrt', ofPopulation(state))),
  'The standard deviation of a population.',
  Math.sqrt(8 / 3),
);

export const skewness = defineMoment(
  ['skewness'],
  momentFold(3, ([n, , m2, m3]) =>
    quotient(call('*', call('sqrt', n), m3), call('sqrt', call('*', call('*', m2, m2), m2))),
  ),
  'How far the values lean to one side of their mean. It is NULL if they are all equal.',
  0,
);

export const kurtosis = defineMoment(
  ['kurtosis'],
  momentFold(4, ([n, , m2, , m4]) => call('-', quotient(call('*', n, m4), call('*', m2, m2)), plain(3))),
  'How much heavier the tails are than those of a normal distribution. It is NULL if the values are all equal.',
  -1.5,
);
