import { type Bounds, STORAGE_BOUNDS, within } from '../../../core/storage.ts';
import {
  Bool,
  type DataType,
  Double,
  isAnsiInterval,
  isFloating,
  isNumeric,
  Long,
  sqlTypeName,
} from '../../../core/types.ts';
import type { I64 } from '../../../core/wasm/binary.ts';
import type { Flag, Staged } from '../../../core/wasm/staged.ts';
import type { CallSite, Failure } from '../../codegen/call-site.ts';
import { flagValue, isTrue, present, type Real } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { asDecimal, boundedDecimal, castTo } from '../../expressions/coercion.ts';
import type { Expression } from '../../expressions/expression.ts';
import { call, orNull, typedCall } from '../call.ts';
import { defineAggregate, defineScalar, type Fold, type Slot, sql } from '../definition.ts';
import { arithmeticOverflow } from '../errors.ts';
import { arg, family, type TypeFamily } from '../signature.ts';

const Amount = family('a number or an interval', (type) => isNumeric(type) || isAnsiInterval(type), Double);

/** A timestamp counts as its seconds since 1970. */
const Summable: TypeFamily = {
  ...Amount,
  convert: (type) => (type.kind === 'timestamp' ? Double : Amount.convert(type)),
};

const overflow =
  (type: DataType): Failure =>
  () =>
    arithmeticOverflow({ operation: 'A sum', type: sqlTypeName(type) });

const MODEST: Bounds = { min: -(2n ** 62n), max: 2n ** 62n - 1n };

const wordIn = (slot: Slot): Staged<I64> => (slot.get().payload as Whole).low;

const wrapped = (a: Staged<I64>, b: Staged<I64>, sum: Staged<I64>): Flag => a.xor(sum).and(b.xor(sum)).lt(0);

const markLost = (slot: Slot, isLost: Flag): void => slot.set(flagValue(isTrue(slot.get()).or(isLost)));

/**
 * An exact sum is `high` × 2^64 + `low`, both signed. So a row costs one addition, and `high` is touched only when
 * that addition wraps or the value itself is over 64 bits.
 */
function addExact(
  site: CallSite,
  [lowSlot, highSlot, lostSlot]: readonly Slot[],
  low: Whole,
  high?: Staged<I64>,
): void {
  const before = wordIn(lowSlot);
  const after = before.add(low.low);
  // Adding a modest value can only wrap to a total that is not modest, and that is the cheaper test.
  const mayWrap = within(low.bounds, MODEST) ? after.add(MODEST.max + 1n).lt(0) : wrapped(before, low.low, after);
  site.g.if(high ? mayWrap.or(high.ne(0)) : mayWrap, () => {
    const carry = wrapped(before, low.low, after).choose(low.top.or(1), 0);
    const [highBefore, amount] = [wordIn(highSlot), high ? high.add(carry) : carry];
    const highAfter = highBefore.add(amount);
    const isLost = wrapped(highBefore, amount, highAfter);
    if (lostSlot) markLost(lostSlot, isLost);
    else site.failIf(isLost, overflow(site.type));
    highSlot.set(present(Long, Whole.of(highAfter)));
  });
  lowSlot.set(present(Long, Whole.of(after)));
}

const addReal = ([total]: readonly Slot[], value: Real): void =>
  total.set(present(Double, (total.get().payload as Real).add(value)));

function sumType([{ type }]: readonly Expression[]): DataType {
  if (type.kind === 'decimal') return boundedDecimal(type.precision + 10, type.scale);
  return isAnsiInterval(type) ? type : isFloating(type) ? Double : Long;
}

const sumFold = {
  state: ([type], alwaysUpdated) => [
    { type: isFloating(type) ? Double : Long, nullable: !alwaysUpdated },
    ...(isFloating(type) ? [] : [{ type: Long, nullable: false }]),
  ],
  update(site, state) {
    const value = site.args[0].payload;
    if (value instanceof Whole)
      addExact(site, state, value.high ? Whole.of(value.low) : value, value.high?.sub(value.low.shr(63)));
    else addReal(state, value as Real);
  },
  merge(site, state) {
    const [{ isNull, payload }, high] = site.args;
    site.g.unless(isNull, () => {
      if (payload instanceof Whole) addExact(site, state, payload, (high.payload as Whole).low);
      else addReal(state, payload as Real);
    });
  },
  finish: (state, type) => (isFloating(type) ? state[0] : typedCall('exact_sum', type, ...state)),
} satisfies Fold;

export const sum = defineAggregate({
  name: 'sum',
  signature: { args: [arg('value', Summable)], returns: sumType },
  fold: sumFold,
  doc: 'The total of the values. Integers and decimals add up exactly, and fail if the total does not fit.',
  examples: [
    { args: [[1, null, 3]], gives: 4 },
    { args: [[2n ** 63n - 1n, 1n]], fails: 'ARITHMETIC_OVERFLOW' },
  ],
});

export const trySum = defineAggregate({
  name: 'try_sum',
  signature: sum.signature,
  rewrite: ([value]) => (isFloating(value.type) ? call('sum', value) : undefined),
  fold: {
    // The third slot says that the total has passed 128 bits.
    state: (types, alwaysUpdated) => [...sumFold.state(types, alwaysUpdated), { type: Bool, nullable: false }],
    update: sumFold.update,
    merge(site, state) {
      sumFold.merge(site, state);
      markLost(state[2], isTrue(site.args[2]));
    },
    finish: ([low, high, isLost], type) => call('when', call('not', isLost), orNull(sumFold.finish([low, high], type))),
  },
  doc: 'Like `sum`, but NULL if the total does not fit.',
  examples: [
    { args: [[1, null, 3]], gives: 4 },
    { args: [[2n ** 63n - 1n, 1n]], gives: null },
    { args: [Array(4).fill(sql(`${'9'.repeat(38)}BD`))], gives: null },
  ],
});

export const exactSum = defineScalar({
  name: 'exact_sum',
  signature: { args: [arg('low', Long), arg('high', Long)] },
  emit: (site, low: Whole, high: Whole) =>
    site.checked(Whole.wide(low.low, high.low.add(low.low.shr(63)), STORAGE_BOUNDS.i128), overflow(site.type)),
});

function mean(value: Expression, summing: 'sum' | 'try_sum'): Expression {
  const { type } = value;
  const total = call(summing, type.kind === 'bigint' ? castTo(value, asDecimal(type)) : value);
  const rows = call('count', value);
  if (type.kind !== 'decimal') return call('/', isAnsiInterval(type) ? total : castTo(total, Double), rows);
  return typedCall('/', boundedDecimal(type.precision + 4, type.scale + 4), total, castTo(rows, asDecimal(Long)));
}

export const avg = defineAggregate({
  name: 'avg',
  aliases: ['mean'],
  signature: { args: [arg('value', Summable)] },
  rewrite: ([value]) => mean(value, 'sum'),
  doc: 'The mean of the values. That of decimals is a decimal with four more digits.',
  examples: [
    { args: [[1, null, 2]], gives: 1.5 },
    { args: [[sql('1.0'), sql('0.0'), sql('1.0')]], gives: '0.66667' },
  ],
});

export const tryAvg = defineAggregate({
  name: 'try_avg',
  signature: avg.signature,
  rewrite: ([value]) => orNull(mean(value, 'try_sum')),
  doc: 'Like `avg`, but NULL if the total or the mean does not fit.',
  examples: [
    { args: [[1, 2]], gives: 1.5 },
    { args: [[sql("INTERVAL '2147483647' MONTH"), sql("INTERVAL '1' MONTH")]], gives: null },
  ],
});
