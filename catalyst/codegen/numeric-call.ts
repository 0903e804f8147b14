/** Calls a user's function of numbers without the general conversions, and without allocating its arguments. */
import { threadHeap } from '../../core/memory/heap.ts';
import { type DataType, isFloating, isIntegral } from '../../core/types.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import { bigintForm, toJsConverter } from '../../core/values/to-js.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { ScalarCode } from '../expressions/expression.ts';
import { type Declared, failureOf, resultConverter } from '../functions/user-calls.ts';
import type { CallSite } from './call-site.ts';
import { hostFrame } from './host-call.ts';
import { anyFlag, type Real, type SqlValue, SqlVariable } from './sql-value.ts';
import { Whole } from './whole.ts';

const SLOT_SIZE = 8;

const isNumber = (type: DataType): boolean => isFloating(type) || isIntegral(type);

export const isNumericCall = ({ argTypes, type, takesNulls }: Declared): boolean =>
  !takesNulls && argTypes.every(isNumber) && ['double', 'int', 'bigint'].includes(type.kind);

/** A BIGINT is read in halves, since making a `bigint` of it would cost more than most functions do. */
function slotReader(type: DataType, { options }: Declared, address: number): () => unknown {
  const heap = threadHeap();
  if (type.kind !== 'bigint') return () => heap.view.getFloat64(address, true);
  const [toJs, mayBeNumber] = [toJsConverter(type, options), bigintForm(type, options) !== 'bigint'];
  return () => {
    const { view } = heap;
    const value = view.getInt32(address + 4, true) * 2 ** 32 + view.getUint32(address, true);
    return mayBeNumber && Number.isSafeInteger(value) ? value : toJs(view.getBigInt64(address, true));
  };
}

/** Reads the arguments from `frame`, and writes the result over the first. It gives 1 for NULL. */
function numericBody({ declared, body }: ScalarCode, zone: TimeZone, frame: number): () => number {
  const [heap, convert] = [threadHeap(), resultConverter(declared, zone)];
  const readers = declared.argTypes.map((type, i) => slotReader(type, declared, frame + SLOT_SIZE * i));
  const [[first, second], count, { kind }] = [readers, readers.length, declared.type];
  const allArguments = (): unknown[] => readers.map((read) => read());
  return () => {
    try {
      let result = count === 1 ? body(first()) : count === 2 ? body(first(), second()) : body(...allArguments());
      const fits =
        typeof result === 'number' &&
        (kind === 'double' || (kind === 'int' ? (result | 0) === result : Number.isSafeInteger(result)));
      if (!fits) result = convert(result);
      if (result === null) return 1;
      const { view } = heap;
      if (typeof result === 'bigint') view.setBigInt64(frame, result, true);
      else if (kind === 'double') view.setFloat64(frame, result as number, true);
      else {
        view.setInt32(frame, result as number, true);
        view.setInt32(frame + 4, Math.floor((result as number) / 2 ** 32), true);
      }
      return 0;
    } catch (cause) {
      throw failureOf(declared.name, allArguments(), cause);
    }
  };
}

export function callNumeric({ g, type, zone }: CallSite, code: ScalarCode, args: readonly SqlValue[]): SqlValue {
  const frame = g.i32(hostFrame());
  const result = new SqlVariable(g, type);
  const call = (): void => {
    for (const [i, { type, payload }] of args.entries()) {
      if (type.kind === 'bigint') g.store('i64', frame, (payload as Whole).low, SLOT_SIZE * i);
      else g.store('f64', frame, payload instanceof Whole ? payload.low.i64ToF64() : (payload as Real), SLOT_SIZE * i);
    }
    const isNull = g.call({ params: [], result: I32, implementation: numericBody(code, zone, hostFrame()) });
    const whole = (): Whole =>
      type.kind === 'int' ? Whole.ofInt(g.load('i32', frame)) : Whole.of(g.load('i64', frame));
    result.set({ type, isNull, payload: type.kind === 'double' ? g.load('f64', frame) : whole() });
  };
  const anyIsNull = anyFlag(args.map(({ isNull }) => isNull));
  if (anyIsNull) g.if(anyIsNull.not(), call);
  else call();
  return result.get();
}
