/** Calls a user's function of numbers with its arguments and its result in registers, and not in the heap. */
import { threadHeap } from '../../core/memory/heap.ts';
import { type DataType, isFloating } from '../../core/types.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import { F64, I32 } from '../../core/wasm/binary.ts';
import type { Staged } from '../../core/wasm/staged.ts';
import type { ScalarCode } from '../expressions/expression.ts';
import { attempt, type Declared, failureOf, resultConverter } from '../functions/user-calls.ts';
import type { CallSite } from './call-site.ts';
import { hostFrame } from './host-call.ts';
import { anyFlag, type Real, type SqlValue, SqlVariable } from './sql-value.ts';
import { Whole } from './whole.ts';

const isNumber = (type: DataType): boolean => isFloating(type) || ['tinyint', 'smallint', 'int'].includes(type.kind);

export const isNumericCall = ({ argTypes, type, takesNulls }: Declared): boolean =>
  !takesNulls && argTypes.every(isNumber) && (type.kind === 'double' || type.kind === 'int');

/** Gives the result as a number, and sets the byte at `nullFlag` for NULL. */
function numericBody(
  { declared, body }: ScalarCode,
  zone: TimeZone,
  nullFlag: number,
): (...values: number[]) => number {
  const [{ name, argTypes }, convert] = [declared, resultConverter(declared, zone)];
  const isInt = declared.type.kind === 'int';
  const checked = (result: unknown): number => {
    if (typeof result === 'number' && (!isInt || (result | 0) === result)) return result;
    const value = convert(result);
    threadHeap().bytes[nullFlag] = Number(value === null);
    return Number(value);
  };
  // The usual numbers of arguments need no array.
  if (argTypes.length === 1) {
    return (a) => {
      try {
        return checked(body(a));
      } catch (cause) {
        throw failureOf(name, [a], cause);
      }
    };
  }
  if (argTypes.length === 2) {
    return (a, b) => {
      try {
        return checked(body(a, b));
      } catch (cause) {
        throw failureOf(name, [a, b], cause);
      }
    };
  }
  return (...values) => attempt(name, values, () => checked(body(...values)));
}

export function callNumeric({ g, type, zone }: CallSite, code: ScalarCode, args: readonly SqlValue[]): SqlValue {
  const [nullFlag, isInt] = [hostFrame(), type.kind === 'int'];
  const implementation = numericBody(code, zone, nullFlag);
  const result = new SqlVariable(g, type);
  const call = (): void => {
    const numbers = args.map(({ payload }) => (payload instanceof Whole ? payload.low.i64ToF64() : (payload as Real)));
    g.store('u8', g.i32(nullFlag), 0);
    const value = g.call({ params: numbers.map(() => F64), result: isInt ? I32 : F64, implementation }, ...numbers);
    const payload = isInt ? Whole.ofInt(value as Staged<I32>) : (value as Real);
    result.set({ type, isNull: g.load('u8', g.i32(nullFlag)), payload });
  };
  const anyIsNull = anyFlag(args.map(({ isNull }) => isNull));
  if (anyIsNull) g.if(anyIsNull.not(), call);
  else call();
  return result.get();
}
