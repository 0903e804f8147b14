import { defineError } from '../../core/connector/index.ts';

export const unreadableFooter = defineError(
  'FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER',
  (p: { path: string; reason: string }) => `'${p.path}' cannot be read as Parquet: ${p.reason}.`,
);

export const unsupportedColumn = defineError(
  'PARQUET_TYPE_NOT_SUPPORTED',
  (p: { path: string; column: string; what: string }) =>
    `Column '${p.column}' of '${p.path}' has ${p.what}, which is not supported. The other columns can be read.`,
);
