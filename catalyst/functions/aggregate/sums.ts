import { type Bounds, STORAGE_BOUNDS, within } from '../../../core/storage.ts';
import {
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
import { present, type Real } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { asDecimal, boundedDecimal, castTo } from '../../expressions/coercion.ts';
import type { Expression } from '../../expressions/expression.ts';
import { call, typedCall } from '../call.ts';
import { defineAggregate, defineScalar, type Slot, sql } from '../definition.ts';
import { arithmeticOverflow } from '../errors.ts';
import { arg, family } from '../signature.ts';

const Summable = family('a number or an interval', (type) => isNumeric(type) || isAnsiInterval(type), Double);

const overflow =
  (type: DataType): Failure =>
  () =>
    arithmeticOverflow({ operation: 'A sum', type: sqlTypeName(type) });

const MODEST: Bounds = { min: -(2n ** 62n), max: 2n ** 62n - 1n };

const wordIn = (slot: Slot): Staged<I64> => (slot.get().payload as Whole).low;

const wrapped = (a: Staged<I64>, b: Staged<I64>, sum: Staged<I64>): Flag => a.xor(sum).and(b.xor(sum)).lt(0);

/**
 * An exact sum is `high` × 2^64 + `low`, both signed. So a row costs one addition, and `high` is touched only when
 * that addition wraps or the value itself is over 64 bits.
 */
function addExact(site: CallSite, [lowSlot, highSlot]: readonly Slot[], low: Whole, high?: Staged<I64>): void {
  const before = wordIn(lowSlot);
  const after = before.add(low.low);
  // Adding a modest value can only wrap to a total that is not modest, and that is the cheaper test.
  const mayWrap = within(low.bounds, MODEST) ? after.add(MODEST.max + 1n).lt(0) : wrapped(before, low.low, after);
  site.g.if(high ? mayWrap.or(high.ne(0)) : mayWrap, () => {
    const carry = wrapped(before, low.low, after).choose(low.top.or(1), 0);
    const [highBefore, amount] = [wordIn(highSlot), high ? high.add(carry) : carry];
    const highAfter = highBefore.add(amount);
    site.failIf(wrapped(highBefore, amount, highAfter), overflow(site.type));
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

export const sum = defineAggregate({
  name: 'sum',
  signature: { args: [arg('value', Summable)], returns: sumType },
  fold: {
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
  },
  doc: 'The total of the values. Integers and decimals add up exactly, and fail if the total does not fit.',
  examples: [
    { args: [[1, null, 3]], gives: 4 },
    { args: [[2n ** 63n - 1n, 1n]], fails: 'ARITHMETIC_OVERFLOW' },
  ],
});

export const exactSum = defineScalar({
  name: 'exact_sum',
  signature: { args: [arg('low', Long), arg('high', Long)] },
  emit: (site, low: Whole, high: Whole) =>
    site.checked(Whole.wide(low.low, high.low.add(low.low.shr(63)), STORAGE_BOUNDS.i128), overflow(site.type)),
});

export const avg = defineAggregate({
  name: 'avg',
  aliases: ['mean'],
  signature: { args: [arg('value', family('a number', isNumeric, Double))] },
  rewrite([value]) {
    const { type } = value;
    const total = call('sum', type.kind === 'bigint' ? castTo(value, asDecimal(type)) : value);
    const rows = call('count', value);
    if (type.kind !== 'decimal') return call('/', castTo(total, Double), rows);
    return typedCall('/', boundedDecimal(type.precision + 4, type.scale + 4), total, castTo(rows, asDecimal(Long)));
  },
  doc: 'The mean of the values. That of decimals is a decimal with four more digits.',
  examples: [
    { args: [[1, null, 2]], gives: 1.5 },
    { args: [[sql('1.0'), sql('0.0'), sql('1.0')]], gives: '0.66667' },
  ],
});
