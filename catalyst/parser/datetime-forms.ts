/** Calls whose first argument is a bare unit, such as `timestampadd(MONTH, 1, t)`. */
import { Text } from '../../core/types.ts';
import { findUnit, invalidUnit } from '../functions/datetime/units.ts';
import { callTerm, literalTerm, type Term } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';

/** `dateadd` and `datediff` also have forms of two arguments, with no unit. */
function unitCall(cursor: Cursor, name: string): Term {
  const { kind, value } = cursor.peek();
  const args = cursor.at(')') ? [] : cursor.list(expression);
  if (args.length !== 3 && name.startsWith('date')) return callTerm(name, ...args);
  if (kind !== 'word' || !findUnit(value)) throw invalidUnit({ unit: kind === 'string' ? `'${value}'` : value });
  return callTerm(
    name.endsWith('add') ? 'timestamp_add' : 'timestamp_diff',
    literalTerm(value, Text),
    ...args.slice(1),
  );
}

export const unitForms = (): [string, typeof unitCall][] =>
  ['timestampadd', 'dateadd', 'date_add', 'timestampdiff', 'datediff', 'date_diff', 'timediff'].map((name) => [
    name,
    unitCall,
  ]);
