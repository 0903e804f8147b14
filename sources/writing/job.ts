import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import {
  defineError,
  foldName,
  invalidArgument,
  quoteName,
  type SaveMode,
  type Schema,
  type WriteRequest,
} from '../../core/connector/index.ts';
import { isRemote, publicPath } from '../stores/locations.ts';
import type { Encoding } from './encoder.ts';
import { formatOfName, writtenFormat } from './formats.ts';
import type { WriteOptions } from './options.ts';
import { partitionColumns } from './partitions.ts';

/** One write to a path, as plain data. */
export interface FileJob {
  readonly target: string;
  readonly isOneFile: boolean;
  /** A hidden folder beside the target, so that a rename can publish what is in it. For S3, a temporary one. */
  readonly staging: string;
  readonly mode: SaveMode;
  readonly schema: Schema;
  /** The positions of the partition columns. */
  readonly keys: readonly number[];
  readonly encoding: Encoding;
}

const duplicateColumn = defineError(
  'COLUMN_ALREADY_EXISTS',
  (p: { name: string }) => `Two columns are named ${quoteName(p.name)}. Rename one before writing them.`,
);

/** Writing to a link writes to what it points at. */
export const targetOf = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

/** What the name of a single file implies. People open such files in spreadsheets. */
function exportOptions(path: string, options: WriteOptions): WriteOptions {
  const name = foldName(path);
  const sep = /\.tsv(\.gz)?$/.test(name) ? '\t' : /\.psv(\.gz)?$/.test(name) ? '|' : ',';
  const isGzipped = name.endsWith('.gz');
  const { compression = isGzipped ? 'gzip' : undefined } = options;
  const { isText = false } = writtenFormat(formatOfName(path) as string);
  if (isGzipped !== (isText && compression === 'gzip')) {
    throw invalidArgument({
      detail: `A name ends in .gz if, and only if, it is gzipped CSV or JSON, unlike '${path}'`,
    });
  }
  return { sep, allowFormulas: false, ...options, compression };
}

export async function planJob(
  path: string,
  format: string,
  { schema, mode, partitionBy, options }: WriteRequest,
): Promise<FileJob> {
  const refusal = (reason: string): Error =>
    invalidArgument({ detail: `Cannot write to '${publicPath(path)}': ${reason}` });
  const names = new Set<string>();
  for (const { name } of schema) if (names.size === names.add(foldName(name)).size) throw duplicateColumn({ name });

  const target = isRemote(path) ? path : targetOf(path);
  const stats = isRemote(path) ? undefined : statSync(target, { throwIfNoEntry: false });
  const isOneFile = formatOfName(path) !== undefined && !stats?.isDirectory();
  const folderHint = 'End the path with / for a folder';
  if (isOneFile) {
    if (formatOfName(path) !== format) throw refusal(`its extension is not that of ${format}`);
    if (partitionBy.length > 0) throw refusal(`one file cannot be partitioned. ${folderHint}`);
    if (stats && !stats.isFile()) throw refusal('it is not an ordinary file');
    if (stats && mode === 'append') throw refusal(`one file cannot be appended to. ${folderHint}`);
  } else if (stats && !stats.isDirectory()) {
    throw refusal("it is not a folder, and its name has no format's extension");
  }

  // It needs zod, which the threads that load this module should not wait for.
  const { checkOptions } = await import('./options.ts');
  const checked = checkOptions(format, writtenFormat(format), options);
  const keys = partitionColumns(schema, partitionBy);
  const id = randomUUID();
  const encoding = {
    format,
    id,
    schema: schema.filter((_, position) => !keys.includes(position)),
    options: isOneFile ? exportOptions(path, checked) : checked,
  };
  const staging = isRemote(path)
    ? join(tmpdir(), `quern-${id}.staging`)
    : join(dirname(target), `.${basename(target).slice(0, 40)}.${id}.staging`);
  return { target, isOneFile, staging, mode, schema, keys, encoding };
}
