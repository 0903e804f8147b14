/** Calls of users' JavaScript. The first argument names the code, so that equal calls, and only those, share results. */
import { unsupported } from '../../../core/errors.ts';
import { type DataType, Text } from '../../../core/types.ts';
import type { Value } from '../../../core/values/value.ts';
import type { CallShape } from '../../codegen/call-site.ts';
import type { HostFunction } from '../../codegen/host-call.ts';
import { type Call, type Expression, textLiteral, type UserCode } from '../../expressions/expression.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg } from '../signature.ts';

export const misplacedAsyncCall = ({ name }: UserCode): Error =>
  unsupported({
    feature: `Calling the async function \`${name}\` anywhere but in a select list, WHERE or an aggregate`,
  });

function prepare(shape: CallShape): HostFunction {
  const code = shape.code as UserCode;
  if (code.concurrency !== undefined) throw misplacedAsyncCall(code);
  const run = code.run as (...args: Value[]) => Value;
  if (shape.argTypes.length === 2) return (_key: Value, value: Value) => run(value);
  return (_key: Value, ...values: Value[]) => run(...values);
}

export const javascript = defineScalar({
  name: 'javascript',
  signature: { args: [arg('key', Text, { specialize: true })], rest: arg('value', Any) },
  nulls: 'handle',
  prepare,
});

export const volatileJavascript = defineScalar({ ...javascript, name: 'volatile_javascript', volatile: true });

export const javascriptCall = (
  key: string,
  code: UserCode,
  args: readonly Expression[],
  { type, volatile }: { readonly type: DataType; readonly volatile: boolean },
): Call => ({
  kind: 'call',
  name: (volatile ? volatileJavascript : javascript).name,
  args: [textLiteral(key), ...args],
  type,
  nullable: true,
  code,
});
