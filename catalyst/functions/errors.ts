/** Failures that several families of functions share. */
import { defineError } from '../../core/errors.ts';

export const divideByZero = defineError(
  'DIVIDE_BY_ZERO',
  () => 'Division by zero. Use `try_divide` to get NULL for a divisor of zero.',
);

export const remainderByZero = defineError(
  'REMAINDER_BY_ZERO',
  () => 'Remainder by zero. Use `try_mod` to get NULL for a divisor of zero.',
);

export const arithmeticOverflow = defineError(
  'ARITHMETIC_OVERFLOW',
  (p: { operation: string; type: string }) => `${p.operation} overflows ${p.type}. Cast to a wider type first.`,
);

export const decimalOutOfRange = defineError(
  'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION',
  (p: { value: string; type: string }) => `${p.value} does not fit ${p.type}.`,
);

export const operandTypesDiffer = defineError(
  'DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES',
  (p: { expression: string; left: string; right: string }) =>
    `The operands of ${p.expression} have incompatible types, ${p.left} and ${p.right}. Cast one to the other's type.`,
);

export const operandTypeWrong = defineError(
  'DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE',
  (p: { expression: string; expected: string; actual: string }) =>
    `The operands of ${p.expression} must be ${p.expected}, not ${p.actual}.`,
);

export const notOrderable = defineError(
  'DATATYPE_MISMATCH.INVALID_ORDERING_TYPE',
  (p: { type: string }) => `Values of type ${p.type} have no order, and cannot be compared.`,
);

export const invalidTypedLiteral = defineError(
  'INVALID_TYPED_LITERAL',
  (p: { text: string; type: string }) => `'${p.text}' is not a valid ${p.type} literal.`,
);

const describeOverflow = (p: { operation: string; type: string }): string => `${p.operation} overflows ${p.type}.`;

export const intervalOverflow = defineError('INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION', describeOverflow);

export const intervalOverflowInOperator = defineError('INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION', describeOverflow);

export const smallIntegerOverflow = defineError('BINARY_ARITHMETIC_OVERFLOW', describeOverflow);
