/** Calls a user's function of numbers without the general conversions, and without allocating its arguments. */
import { threadHeap } from '../../core/memory/heap.ts';
import { type DataType, isFloating } from '../../core/types.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { ScalarCode } from '../expressions/expression.ts';
import { type Declared, failureOf, resultConverter } from '../functions/user-calls.ts';
import type { CallSite } from './call-site.ts';
import { hostFrame } from './host-call.ts';
import { anyFlag, type Real, type SqlValue, SqlVariable } from './sql-value.ts';
import { Whole } from './whole.ts';

const DOUBLE_SIZE = 8;

const isNumber = (type: DataType): boolean => isFloating(type) || ['tinyint', 'smallint', 'int'].includes(type.kind);

export const isNumericCall = ({ argTypes, type, takesNulls }: Declared): boolean =>
  !takesNulls && argTypes.every(isNumber) && (type.kind === 'double' || type.kind === 'int');

/** Reads doubles from `frame`, and writes the result over the first. It gives 1 for NULL. */
function numericBody({ declared, body }: ScalarCode, zone: TimeZone, frame: number): () => number {
  const { name, argTypes, type } = declared;
  const [heap, convert, count, isInt] = [
    threadHeap(),
    resultConverter(declared, zone),
    argTypes.length,
    type.kind === 'int',
  ];
  const argument = (i: number): number => heap.view.getFloat64(frame + DOUBLE_SIZE * i, true);
  const allArguments = (): number[] => argTypes.map((_, i) => argument(i));
  return () => {
    try {
      let result =
        count === 1 ? body(argument(0)) : count === 2 ? body(argument(0), argument(1)) : body(...allArguments());
      if (typeof result !== 'number' || (isInt && (result | 0) !== result)) result = convert(result);
      if (result === null) return 1;
      if (isInt) heap.view.setInt32(frame, result as number, true);
      else heap.view.setFloat64(frame, result as number, true);
      return 0;
    } catch (cause) {
      throw failureOf(name, allArguments(), cause);
    }
  };
}

export function callNumeric({ g, type, zone }: CallSite, code: ScalarCode, args: readonly SqlValue[]): SqlValue {
  const frame = g.i32(hostFrame());
  const result = new SqlVariable(g, type);
  const call = (): void => {
    for (const [i, { payload }] of args.entries())
      g.store('f64', frame, payload instanceof Whole ? payload.low.i64ToF64() : (payload as Real), DOUBLE_SIZE * i);
    const isNull = g.call({ params: [], result: I32, implementation: numericBody(code, zone, hostFrame()) });
    result.set({
      type,
      isNull,
      payload: type.kind === 'int' ? Whole.ofInt(g.load('i32', frame)) : g.load('f64', frame),
    });
  };
  const anyIsNull = anyFlag(args.map(({ isNull }) => isNull));
  if (anyIsNull) g.if(anyIsNull.not(), call);
  else call();
  return result.get();
}
