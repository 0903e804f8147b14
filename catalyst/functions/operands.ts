import { isIntegral, sqlTypeName } from '../../core/types.ts';
import { castTo, decimalTypeOf, widerType } from '../expressions/coercion.ts';
import type { Expression } from '../expressions/expression.ts';
import { printExpression } from '../expressions/print.ts';
import { operandTypesDiffer } from './errors.ts';

export const printOperation = (name: string, operands: readonly Expression[]): string =>
  `(${operands.map((operand) => printExpression(operand)).join(` ${name} `)})`;

/** Beside a decimal, an integer becomes a decimal too. */
export function integersBesideDecimals(operands: readonly Expression[]): readonly Expression[] {
  if (!operands.some(({ type }) => type.kind === 'decimal')) return operands;
  return operands.map((operand) => (isIntegral(operand.type) ? castTo(operand, decimalTypeOf(operand)) : operand));
}

/** Casts both operands of the operator `name` to one type. */
export function unifyOperands(operands: readonly Expression[], name: string): Expression[] {
  const [left, right] = integersBesideDecimals(operands);
  const type = widerType(left.type, right.type);
  if (type) return [castTo(left, type), castTo(right, type)];
  const [leftType, rightType] = operands.map((operand) => sqlTypeName(operand.type));
  throw operandTypesDiffer({ expression: printOperation(name, operands), left: leftType, right: rightType });
}
