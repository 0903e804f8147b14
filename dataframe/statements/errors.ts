import type { Name } from '../../catalyst/syntax/statements.ts';
import { defineError } from '../../core/errors.ts';
import { quoteName, quoteParts } from '../../core/names.ts';

const describeTaken = (p: { path: Name }): string =>
  `There is already a table or view named ${quoteParts(p.path)}. Replace it, or drop it first.`;

export const nameTaken = defineError('TABLE_OR_VIEW_ALREADY_EXISTS', describeTaken);
export const temporaryNameTaken = defineError('TEMP_TABLE_OR_VIEW_ALREADY_EXISTS', describeTaken);

type Misuse = { path: Name; operation: string };

export const notATable = defineError(
  'EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE',
  (p: Misuse) => `${p.operation} needs a table, but ${quoteParts(p.path)} is a view.`,
);

export const notAView = defineError(
  'EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE',
  (p: Misuse) => `${p.operation} needs a view, but ${quoteParts(p.path)} is a table.`,
);

export const notAPartitionColumn = defineError(
  'NON_PARTITION_COLUMN',
  (p: { name: string }) => `The table is not partitioned by ${quoteName(p.name)}.`,
);
