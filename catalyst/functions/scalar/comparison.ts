import { Bool, type DataType, sqlTypeName } from '../../../core/types.ts';
import { compareValues, type Value } from '../../../core/values/value.ts';
import type { Flag } from '../../../core/wasm/staged.ts';
import { equal, less, notDistinct } from '../../codegen/compare.ts';
import { sequenceElement, sequenceLength } from '../../codegen/sequence.ts';
import { anyFlag, type Bytes, flagValue, type Payload, type SqlValue } from '../../codegen/sql-value.ts';
import { unify } from '../../expressions/coercion.ts';
import type { Expression } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineScalar, type Example, type ScalarFunction } from '../definition.ts';
import { notOrderable } from '../errors.ts';
import { unifyOperands } from '../operands.ts';
import { Any, arg, isOrderable, type Signature } from '../signature.ts';
import { shortCircuit } from './logic.ts';
import { comparable } from './sort-key.ts';

function comparableOperands(operands: readonly Expression[]): Expression[] {
  const { type } = operands[0];
  if (!isOrderable(type)) throw notOrderable({ type: sqlTypeName(type) });
  return operands.map(comparable);
}

const comparing: Signature = {
  args: [arg('left', Any), arg('right', Any)],
  coerce: (operands, name) => comparableOperands(unifyOperands(operands, name)),
  returns: Bool,
};

function defineComparison(
  [name, ...aliases]: string[],
  relation: string,
  test: (type: DataType, left: Payload, right: Payload) => Flag,
  examples: Example[],
): ScalarFunction {
  return defineScalar({
    name,
    aliases,
    signature: comparing,
    safe: true,
    emit: (site, left: Payload, right: Payload) => test(site.argTypes[0], left, right),
    doc: `Whether \`left\` ${relation} \`right\`.`,
    examples,
  });
}

export const equalTo = defineComparison(['=', '=='], 'equals', equal, [
  { args: [2, '2'], gives: true },
  { args: [Number.NaN, Number.NaN], gives: true },
  { args: [null, null], gives: null },
]);

export const notEqual = defineComparison(['<>', '!='], 'differs from', (type, a, b) => equal(type, a, b).not(), [
  { args: ['oak', 'OAK'], gives: true },
]);

export const lessThan = defineComparison(['<'], 'sorts before', less, [
  { args: ['\uff5e', '\u{1f600}'], gives: true },
  { args: [1e300, Number.NaN], gives: true },
]);

export const greaterThan = defineComparison(['>'], 'sorts after', (type, a, b) => less(type, b, a), [
  { args: [2, 1], gives: true },
]);

export const atMost = defineComparison(['<='], 'is at most', (type, a, b) => less(type, b, a).not(), [
  { args: [2, 2], gives: true },
]);

export const atLeast = defineComparison(['>='], 'is at least', (type, a, b) => less(type, a, b).not(), [
  { args: [1, 2], gives: false },
]);

export const nullSafeEqual = defineScalar({
  name: '<=>',
  aliases: ['equal_null'],
  signature: comparing,
  nulls: 'handle',
  nullable: false,
  safe: true,
  emit: (_, left: SqlValue, right: SqlValue) => notDistinct(left, right),
  doc: 'Whether `left` equals `right`, where NULL equals NULL and nothing else.',
  examples: [
    { args: [null, null], gives: true },
    { args: [1, null], gives: false },
  ],
});

export const between = defineScalar({
  name: 'between',
  signature: { args: [arg('value', Any), arg('low', Any), arg('high', Any)] },
  rewrite: ([value, low, high]) => call('and', call('>=', value, low), call('<=', value, high)),
  doc: 'Whether `value` lies from `low` to `high`, both included.',
  examples: [{ args: [3, 1, 3], gives: true }],
});

export const inList = defineScalar({
  name: 'in',
  signature: {
    args: [arg('value', Any), arg('candidate', Any)],
    rest: arg('candidates', Any),
    coerce: (args, name) => comparableOperands(unify(name, args)),
    returns: Bool,
  },
  safe: true,
  emitLazily(site, [evaluateValue, ...candidates]) {
    const value = evaluateValue();
    const matches = (candidate: SqlValue): SqlValue =>
      flagValue(equal(value.type, value.payload, candidate.payload), anyFlag([value.isNull, candidate.isNull]));
    return shortCircuit(
      site,
      candidates.map((candidate) => () => matches(candidate())),
      true,
    );
  },
  doc: 'Whether `value` equals one of the candidates. With no match, a NULL among them makes the result NULL.',
  examples: [
    { args: [2, 1, 2], gives: true },
    { args: [3, 1, null], gives: null },
  ],
});

/** The values of a long IN list as `in_sorted` wants them. */
export const sortedCandidates = (values: readonly Value[]): Value[] =>
  values.filter((value) => value !== null).sort(compareValues);

/** A binary search of a sorted array that is not empty and has no NULLs. */
export const inSorted = defineScalar({
  name: 'in_sorted',
  signature: { args: [arg('value', Any), arg('sorted', Any)], returns: Bool },
  safe: true,
  emit({ g, argTypes: [type] }, value: Payload, sorted: Bytes) {
    const first = g.variable(g.i32(0));
    const remaining = g.variable(sequenceLength(sorted));
    g.while(
      () => remaining.gtU(1),
      () => {
        const half = remaining.shrU(1);
        const middle = first.add(half);
        first.set(less(type, value, sequenceElement(sorted, middle, type).payload).choose(first, middle));
        remaining.set(remaining.sub(half));
      },
    );
    return equal(type, value, sequenceElement(sorted, first, type).payload);
  },
});
