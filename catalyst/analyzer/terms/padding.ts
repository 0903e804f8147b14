/** A CHAR(n) column is stored with blanks at its end, so what it is compared with gets them too. */
import { columnsIn, type Expression, intLiteral } from '../../expressions/expression.ts';
import { call } from '../../functions/call.ts';
import type { Context } from '../context.ts';

const COMPARISONS = new Set('= == <> != < <= > >= <=> between in'.split(' '));

/** A cast to STRING would give the very column back, which must no longer count as a CHAR. */
export const asPlainText = (operand: Expression, { paddedColumns }: Context): Expression =>
  operand.kind === 'column' && paddedColumns.has(operand.id) ? call('concat', operand) : operand;

export function withPadding(name: string, args: Expression[], { paddedColumns }: Context): Expression[] {
  if (paddedColumns.size === 0 || !COMPARISONS.has(name)) return args;
  const widths = args.map((arg) => (arg.kind === 'column' ? paddedColumns.get(arg.id) : undefined));
  const isConstantText = (arg: Expression): boolean =>
    ['string', 'void'].includes(arg.type.kind) && columnsIn([arg]).length === 0;
  if (widths.every((width) => width === undefined)) return args;
  if (!args.every((arg, i) => widths[i] !== undefined || isConstantText(arg))) return args;

  const lengths = args.map(
    (arg, i) => widths[i] ?? (arg.kind === 'literal' ? [...String(arg.value ?? '')].length : undefined),
  );
  const known = Math.max(...lengths.map((length) => length ?? 0));
  const computed = args.filter((_, i) => lengths[i] === undefined).map((arg) => call('length', arg));
  if (computed.length === 0)
    return args.map((arg, i) => (lengths[i] === known ? arg : call('rpad', arg, intLiteral(known))));
  return args.map((arg) => call('rpad', arg, call('greatest', intLiteral(known), ...computed)));
}
