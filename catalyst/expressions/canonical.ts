import { getOrCreate } from '../../core/collections.ts';
import { typeName } from '../../core/types.ts';
import { type Expression, expressionKey } from './expression.ts';

const COMMUTATIVE = new Set(['+', '*', '=', '<>', '<=>', 'and', 'or', '&', '|', '^', 'greatest', 'least']);

const known = new WeakMap<Expression, string>();

/** Like `expressionKey`, but `a + b` and `b + a` share it. So GROUP BY can have one and the select list the other. */
export function canonicalKey(expression: Expression): string {
  if (expression.kind !== 'call') return expressionKey(expression);
  return getOrCreate(known, expression, () => {
    const { name, args, orNull, type } = expression;
    const operands = args.map(canonicalKey);
    return `${name}${orNull ? '?' : ''}(${COMMUTATIVE.has(name) ? operands.sort() : operands}):${typeName(type)}`;
  });
}
