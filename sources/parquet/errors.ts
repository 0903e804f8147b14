import { defineError, messageOf, QuernError } from '../../core/connector/index.ts';
import { unreadableFile } from '../files/errors.ts';

export const unreadableFooter = defineError(
  'FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER',
  (p: { path: string; reason: string }) => `'${p.path}' cannot be read as Parquet: ${p.reason}.`,
);

export const unsupportedColumn = defineError(
  'PARQUET_TYPE_NOT_SUPPORTED',
  (p: { path: string; column: string; what: string }) =>
    `Column '${p.column}' of '${p.path}' has ${p.what}, which is not supported. The other columns can be read.`,
);

export const conflictingTypes = defineError(
  'CANNOT_MERGE_SCHEMAS',
  (p: { path: string; column: string; found: string; expected: string }) =>
    `Column '${p.column}' is ${p.found} in '${p.path}', which cannot be read as ${p.expected}.`,
);

/** Decoders say only what is wrong; `columnFailure` adds where. */
export function check(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}

export const columnFailure = (path: string, column: string, cause: unknown): QuernError =>
  cause instanceof QuernError
    ? cause
    : unreadableFile({ path, reason: `in column '${column}', ${messageOf(cause)}` }, { cause });
