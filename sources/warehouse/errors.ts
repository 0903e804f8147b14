import { defineError } from '../../core/connector/index.ts';

export const newerFormat = defineError(
  'UNSUPPORTED_WAREHOUSE_FORMAT',
  (p: { path: string; format: number; known: number }) =>
    `'${p.path}' is in warehouse format ${p.format}, and this Quern knows only format ${p.known}. Upgrade Quern.`,
);

export const damaged = defineError(
  'DAMAGED_WAREHOUSE',
  (p: { path: string; reason: string }) => `The warehouse's file '${p.path}' is damaged: ${p.reason}`,
);

export const writeAbandoned = defineError(
  'WRITE_ABANDONED',
  () => 'The write stood still for so long that its files were cleaned up. It changed nothing. Run it again.',
);

export const tooBusy = defineError(
  'CONCURRENT_TABLE_CHANGE',
  (p: { attempts: number }) =>
    `Other writers committed first ${p.attempts} times, so this statement changed nothing. Run it again.`,
);
