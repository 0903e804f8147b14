import { defineError, messageOf, QuernError } from '../../core/connector/index.ts';
import { publicPath } from '../stores/locations.ts';

export const newerFormat = defineError(
  'UNSUPPORTED_WAREHOUSE_FORMAT',
  (p: { path: string; format: number; known: number }) =>
    `'${p.path}' is in warehouse format ${p.format}, and this Quern knows only format ${p.known}. Upgrade Quern.`,
);

export const damaged = defineError(
  'DAMAGED_WAREHOUSE',
  (p: { path: string; reason: string }) => `The warehouse's file '${p.path}' is damaged: ${p.reason}`,
);

const unusable = defineError(
  'WAREHOUSE_FAILED',
  (p: { root: string; reason: string }) => `The warehouse '${p.root}' cannot be used: ${p.reason}.`,
);

/** Names the warehouse in an error of the file system. */
export const explained = <T>(root: string, work: Promise<T>): Promise<T> =>
  work.catch((cause: unknown) => {
    throw cause instanceof QuernError
      ? cause
      : unusable({ root: publicPath(root), reason: messageOf(cause) }, { cause });
  });

export const writeAbandoned = defineError(
  'WRITE_ABANDONED',
  () => 'The write stood still for so long that its files were cleaned up. It changed nothing. Run it again.',
);

export const tooBusy = defineError(
  'CONCURRENT_TABLE_CHANGE',
  (p: { attempts: number }) =>
    `Other writers committed first ${p.attempts} times, so this statement changed nothing. Run it again.`,
);
