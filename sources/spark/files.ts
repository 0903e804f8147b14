import { basename, dirname, resolve } from 'node:path';
import { sparkType } from '../../catalyst/index.ts';
import { quoteName, type StoredFiles, type Table } from '../../core/connector/index.ts';
import { isRemote } from '../stores/locations.ts';
import type { DataSource } from './messages.ts';

/** These describe their own types. Spark would read text files by other rules than those that gave their schema. */
const FORMATS = new Set(['parquet', 'orc']);

/** Spark passes over the first two without a word, and Hadoop cannot name the third. */
const UNREADABLE_NAME = /^[._]|\._COPYING_$|:/;

const hadoopPath = (path: string): string => (isRemote(path) ? path.replace(/^s3:/i, 's3a:') : `file:${resolve(path)}`);

const withoutWildcards = (path: string): string => path.replace(/[\\*?[\]{}]/g, '\\$&');

/** The folder above a file's partition folders, if those lie right above the file. */
function baseOf({ path, folders = [] }: StoredFiles['files'][number]): string | undefined {
  const [folder, suffix] = [dirname(hadoopPath(path)), `/${folders.join('/')}`];
  return folder.endsWith(suffix) ? folder.slice(0, -suffix.length) : undefined;
}

/** How Spark reads the very files of `table`, with its schema, if it can see them all. */
export function dataSourceOf({ storedIn, schema }: Table, isShared: (path: string) => boolean): DataSource | undefined {
  if (!storedIn || !FORMATS.has(storedIn.format)) return undefined;
  const { format, files } = storedIn;
  if (!files.every(({ path }) => isShared(path) && !UNREADABLE_NAME.test(basename(path)))) return undefined;
  const options: Record<string, string> = {};
  if (files.some(({ folders }) => folders?.length)) {
    const [base, ...others] = new Set(files.map(baseOf));
    if (base === undefined || others.length > 0) return undefined;
    options.basePath = base;
  }
  return {
    format,
    options,
    schema: schema.map(({ name, type }) => `${quoteName(name)} ${sparkType(type)}`).join(', '),
    paths: files.map(({ path }) => withoutWildcards(hadoopPath(path))),
  };
}
