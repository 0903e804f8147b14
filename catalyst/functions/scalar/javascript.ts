/** Calls of users' JavaScript. The first argument names the code, so that equal calls, and only those, share results. */
import { unsupported } from '../../../core/errors.ts';
import { type DataType, Text } from '../../../core/types.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import type { HostFunction } from '../../codegen/host-call.ts';
import { callNumeric, isNumericCall } from '../../codegen/numeric-call.ts';
import type { SqlValue } from '../../codegen/sql-value.ts';
import { type Call, type Expression, textLiteral, type UserCode } from '../../expressions/expression.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg } from '../signature.ts';
import { syncCall } from '../user-calls.ts';

export const misplacedAsyncCall = ({ name }: UserCode): Error =>
  unsupported({
    feature: `Calling the async function \`${name}\` anywhere but in a select list, WHERE or an aggregate`,
  });

function emit(site: CallSite, _key: SqlValue, ...args: SqlValue[]): SqlValue {
  const code = site.code as UserCode;
  if (code.concurrency !== undefined) throw misplacedAsyncCall(code);
  if ('run' in code) return site.host(code.run as HostFunction, args);
  if (isNumericCall(code.declared) && !site.isTry) return callNumeric(site, code, args);
  return site.host(syncCall(code.declared, code.body, site.zone), args);
}

export const javascript = defineScalar({
  name: 'javascript',
  signature: { args: [arg('key', Text, { specialize: true })], rest: arg('value', Any) },
  nulls: 'handle',
  emit,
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
