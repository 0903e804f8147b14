import type { CallTerm } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import { rejectLeftOut } from './left-out.ts';

/** What stands between the parentheses of a call: values, each perhaps after `name =>`. */
export function argumentList(cursor: Cursor): Pick<CallTerm, 'args' | 'argumentNames'> {
  if (cursor.at(')')) return { args: [] };
  const argumentNames: (string | undefined)[] = [];
  const args = cursor.list(() => {
    argumentNames.push(cursor.peek(1).key === '=>' ? cursor.name() : undefined);
    if (argumentNames.at(-1) !== undefined) cursor.expect('=>');
    rejectLeftOut(cursor, 'tableArgument');
    return expression(cursor);
  });
  return argumentNames.some((name) => name !== undefined) ? { args, argumentNames } : { args };
}

/** The call of a table function or a generator, after its name. */
export const rowsCall = (cursor: Cursor, name: readonly string[]): CallTerm => ({
  kind: 'call',
  name: name.join('.').toLowerCase(),
  ...cursor.parenthesized(argumentList),
});
