import { defineError, quoteName } from '../../core/connector/index.ts';
import { describePlace, type Place } from '../text/errors.ts';

export const malformedRecord = defineError(
  'MALFORMED_CSV_RECORD',
  (p: Place & { fault: string; remedy: string }) => `${describePlace(p)}: ${p.fault}. ${p.remedy}.`,
);

export const emptyFiles = defineError(
  'UNABLE_TO_INFER_SCHEMA',
  (p: { path: string }) => `'${p.path}' is empty, so its columns are unknown. Declare a \`schema\`.`,
);

export const otherColumns = defineError(
  'CSV_COLUMNS_MISMATCH',
  (p: { path: string; found: readonly string[]; expected: readonly string[] }) =>
    `'${p.path}' has the columns ${p.found.map(quoteName).join(', ')}, but the table has ` +
    `${p.expected.map(quoteName).join(', ')}. Check \`schema\`, \`sep\` and \`header\`, or read the file by itself.`,
);
