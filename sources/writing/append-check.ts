import { defineError, QuernError } from '../../core/connector/index.ts';
import type { DataFile } from '../files/data-file.ts';
import { noFiles } from '../files/errors.ts';
import { listFiles } from '../files/list-files.ts';
import { FORMATS } from '../formats.ts';
import { publicPath } from '../stores/locations.ts';
import { formatOfName, writtenFormat } from './formats.ts';
import type { FileJob } from './job.ts';

/** An append should not take longer as its dataset grows. */
const MAX_COMPARED_FILES = 64;

const otherType = defineError(
  'DATASET_SCHEMA_MISMATCH',
  (p: { target: string; column: string; found: string; expected: string }) =>
    `Cannot append to '${p.target}': its column '${p.column}' is ${p.expected}, and could not be read together ` +
    `with ${p.found}. Cast the column first.`,
);

/** A folder may hold only markers. */
const filesIn = (target: string): Promise<DataFile[]> =>
  listFiles([target]).catch((error) => (error.code === noFiles({ path: target }).code ? [] : Promise.reject(error)));

/** Refuses a new file that would leave the dataset unreadable. Text has no types to conflict. */
export async function checkAppendable({ target, encoding: { format: name } }: FileJob, added: string): Promise<void> {
  const known = FORMATS.get(name);
  if (!known || writtenFormat(name).isText) return;
  const old = (await filesIn(target)).filter(({ path }) => formatOfName(path) === name);
  const files = [...old.slice(0, MAX_COMPARED_FILES), ...(await listFiles([added]))];
  const open = (await known.load()).format.read({ paths: [target], files, options: {} });
  try {
    await open({ timeZone: 'UTC', signal: new AbortController().signal });
  } catch (cause) {
    if (!(cause instanceof QuernError && cause.code === 'CANNOT_MERGE_SCHEMAS')) throw cause;
    const { column, found, expected } = cause.params as Record<string, string>;
    throw otherType({ target: publicPath(target), column, found, expected }, { cause });
  }
}
