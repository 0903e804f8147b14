import { defineError, messageOf, QuernError, suggestion } from '../../core/connector/index.ts';

export const pathNotFound = defineError(
  'PATH_NOT_FOUND',
  (p: { path: string; nearest: string | undefined }) =>
    `There is no file or folder '${p.path}'.${suggestion(p.nearest)}`,
);

export const noFiles = defineError(
  'UNABLE_TO_INFER_SCHEMA',
  (p: { path: string }) => `There are no data files in '${p.path}'.`,
);

export const unreadableFile = defineError(
  'FAILED_READ_FILE.NO_HINT',
  (p: { path: string; reason: string }) => `'${p.path}' cannot be read: ${p.reason}.`,
);

export const fileChanged = defineError(
  'FAILED_READ_FILE.FILE_CHANGED',
  (p: { path: string }) => `'${p.path}' changed while the query was reading it. Run the query again.`,
);

export const conflictingFolders = defineError(
  'CONFLICTING_PARTITION_COLUMN_NAMES',
  (p: { path: string; other: string }) =>
    `Partition folders must name the same columns, each once, but those of '${p.path}' and '${p.other}' do not.`,
);

export const misfitFolder = defineError(
  'INVALID_PARTITION_VALUE',
  (p: { path: string; column: string; type: string }) =>
    `The folder for '${p.column}' in '${p.path}' does not name a ${p.type}. Change the \`schema\`.`,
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
