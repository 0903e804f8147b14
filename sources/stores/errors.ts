import { defineError } from '../../core/connector/index.ts';

export const unknownScheme = defineError(
  'UNSUPPORTED_FILE_SYSTEM',
  (p: { path: string }) => `'${p.path}' is not a local path, nor an s3://, http:// or https:// address.`,
);

export const requestFailed = defineError(
  'STORE_REQUEST_FAILED',
  (p: { path: string; reason: string }) => `A request for '${p.path}' failed: ${p.reason}.`,
);

export const readOnlyStore = defineError(
  'UNSUPPORTED_WRITE_TARGET',
  (p: { path: string }) => `'${p.path}' cannot be written: files on the web are only read.`,
);
