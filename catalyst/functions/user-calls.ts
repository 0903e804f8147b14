/** Wraps users' functions, which see JavaScript values, as functions over exact values. */
import { isPromise } from 'node:util/types';
import { defineError, messageOf } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import type { DataType } from '../../core/types.ts';
import { describeValue, fromJsConverter } from '../../core/values/from-js.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import { toJsConverter, type ValueOptions } from '../../core/values/to-js.ts';
import type { Value } from '../../core/values/value.ts';

export type Body = (...values: unknown[]) => unknown;

export interface Declared {
  readonly name: string;
  readonly argTypes: readonly DataType[];
  readonly type: DataType;
  readonly takesNulls: boolean;
  readonly options: ValueOptions;
}

const functionFailed = defineError(
  'FAILED_EXECUTE_UDF',
  (p: { name: string; input: string; reason: string }) =>
    `The function ${quoteName(p.name)} failed on (${p.input}): ${p.reason}`,
);

export const failureOf = (name: string, input: readonly unknown[], cause: unknown): Error =>
  functionFailed({ name, input: input.map(describeValue).join(', '), reason: messageOf(cause) }, { cause });

/** Calls `body`, and says which input it was if that fails. */
export function attempt<T>(name: string, input: readonly unknown[], body: () => T): T {
  try {
    return body();
  } catch (cause) {
    throw failureOf(name, input, cause);
  }
}

export function resultConverter({ type }: Declared, zone: TimeZone): (result: unknown) => Value {
  const fromJs = fromJsConverter(type, zone);
  return (result) => {
    if (typeof result !== 'object' || !isPromise(result)) return fromJs(result);
    result.catch(() => undefined);
    throw new TypeError('it gave a promise. Define it with `udf.async`.');
  };
}

export function syncCall(declared: Declared, body: Body, zone: TimeZone): (...values: Value[]) => Value {
  const { name, argTypes, takesNulls, options } = declared;
  const [toJs, fromJs] = [argTypes.map((each) => toJsConverter(each, options)), resultConverter(declared, zone)];
  return (...values) => {
    if (!takesNulls && values.includes(null)) return null;
    try {
      // The usual case needs no array.
      return fromJs(
        toJs.length === 1 ? body(toJs[0](values[0])) : body(...toJs.map((convert, i) => convert(values[i]))),
      );
    } catch (cause) {
      const input = toJs.map((convert, i) => convert(values[i]));
      throw failureOf(name, input, cause);
    }
  };
}

export function asyncCall(declared: Declared, body: Body, zone: TimeZone): (...values: Value[]) => Promise<Value> {
  const { name, argTypes, type, takesNulls, options } = declared;
  const [toJs, fromJs] = [argTypes.map((each) => toJsConverter(each, options)), fromJsConverter(type, zone)];
  return async (...values) => {
    if (!takesNulls && values.includes(null)) return null;
    const input = toJs.map((convert, i) => convert(values[i]));
    try {
      return fromJs(await body(...input));
    } catch (cause) {
      throw failureOf(name, input, cause);
    }
  };
}
