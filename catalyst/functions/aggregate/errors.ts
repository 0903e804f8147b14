import { defineError } from '../../../core/errors.ts';
import type { Value } from '../../../core/values/value.ts';
import type { Expression, Literal } from '../../expressions/expression.ts';

const unexpectedNull = defineError(
  'DATATYPE_MISMATCH.UNEXPECTED_NULL',
  (p: { parameter: string }) => `\`${p.parameter}\` cannot be NULL.`,
);

export const outOfRange = defineError(
  'DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE',
  (p: { parameter: string; range: string }) => `\`${p.parameter}\` must be ${p.range}.`,
);

export const orderingMissing = defineError(
  'INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING',
  (p: { name: string }) => `\`${p.name}\` needs WITHIN GROUP (ORDER BY …).`,
);

export const wrongOrderingCount = defineError(
  'INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS',
  (p: { name: string }) =>
    `\`${p.name}\` takes its values from exactly one key of WITHIN GROUP, and from nowhere else.`,
);

export const distinctUnsupported = defineError(
  'INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED',
  (p: { name: string }) => `\`${p.name}\` cannot be used with DISTINCT.`,
);

/** The value of an argument whose parameter is `constant`. */
export function constantOf(argument: Expression, parameter: string): NonNullable<Value> {
  const { value } = argument as Literal;
  if (value === null) throw unexpectedNull({ parameter });
  return value;
}
