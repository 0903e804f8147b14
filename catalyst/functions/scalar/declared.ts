import { defineError } from '../../../core/errors.ts';
import { quoteName } from '../../../core/names.ts';
import { Text, Void } from '../../../core/types.ts';
import { defineScalar } from '../definition.ts';
import { arg } from '../signature.ts';

const unexpectedNull = defineError(
  'NOT_NULL_ASSERT_VIOLATION',
  (p: { column: string }) => `${quoteName(p.column)} holds a NULL, but its schema does not declare it nullable.`,
);

/** Stands where a column that is declared to have no NULLs has one. */
export const missingValue = defineScalar({
  name: 'missing_value',
  signature: { args: [arg('column', Text)], returns: Void },
  impl(column: string) {
    throw unexpectedNull({ column });
  },
});
