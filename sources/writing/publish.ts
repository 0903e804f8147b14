/** The only steps of a write that change what readers see. They are synchronous, so those of one process never mix. */
import {
  chmodSync,
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { defineError, targetExists } from '../../core/connector/index.ts';
import { formatOfName } from './formats.ts';
import type { FileJob } from './job.ts';
import { folderKey } from './partitions.ts';

const foreignFile = defineError(
  'FOREIGN_FILES',
  (p: { target: string; file: string }) =>
    `'${p.target}' holds '${p.file}', which is no part of a dataset, so it is not overwritten. Choose another folder.`,
);

const wouldDelete = defineError(
  'OVERWRITE_DELETES_PARTITIONS',
  (p: { target: string; partition: string }) =>
    `Overwriting '${p.target}' would delete partitions that the query does not write, such as '${p.partition}'. ` +
    "Set `partitionOverwriteMode` to 'dynamic' to keep them, or to 'static' to delete them.",
);

const otherLayout = defineError(
  'DATASET_LAYOUT_MISMATCH',
  (p: { target: string; file: string }) =>
    `'${p.target}' holds '${p.file}', whose format or partition columns are not those of this write.`,
);

/** What Spark and desktops leave beside data. */
const MARKER = /^(_SUCCESS|_metadata|_common_metadata|\.DS_Store|\..*\.crc)$/;
const PART = /^part-\d{5,}-/;

const backupOf = (target: string): string => join(dirname(target), `.${basename(target)}.replaced`);

/** Puts back a folder whose replacement was killed between its two renames. */
export function recover(target: string): void {
  if (!existsSync(target) && existsSync(backupOf(target))) renameSync(backupOf(target), target);
}

/** An empty folder is as good as none. */
export function isTaken(target: string): boolean {
  const stats = statSync(target, { throwIfNoEntry: false });
  return stats !== undefined && (!stats.isDirectory() || readdirSync(target).length > 0);
}

/** The paths from `root` of all but folders and markers. Links are not followed. */
export function filesUnder(root: string, folder = ''): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    if (entry.isDirectory()) return filesUnder(root, join(folder, entry.name));
    return MARKER.test(entry.name) ? [] : [join(folder, entry.name)];
  });
}

const foldersOf = (file: string): string[] => file.split(sep).slice(0, -1);

/** The files of the dataset that is there, if the write may go ahead beside or over them. */
export function checkDataset(job: FileJob): string[] {
  const { target, mode, encoding } = job;
  const files = existsSync(target) ? filesUnder(target) : [];
  if (mode === 'overwrite') {
    const isPart = (file: string): boolean =>
      PART.test(basename(file)) &&
      formatOfName(file) !== undefined &&
      foldersOf(file).every((name) => name.includes('='));
    const file = files.find((each) => !isPart(each));
    if (file !== undefined) throw foreignFile({ target, file });
    if (encoding.options.partitionOverwriteMode !== 'dynamic') return files;
  }
  checkLayout(job, files);
  return files;
}

/** New files may lie only beside those of the same format and partition columns. */
export function checkLayout({ target, schema, keys, encoding }: FileJob, files: readonly string[]): void {
  const layout = keys.map((key) => folderKey(schema[key].name)).join('/');
  const fits = (file: string): boolean =>
    formatOfName(file) === encoding.format &&
    foldersOf(file)
      .map((name) => name.split('=')[0])
      .join('/') === layout;
  const file = files.find((each) => !/^[._]/.test(each) && formatOfName(each) !== undefined && !fits(each));
  if (file !== undefined) throw otherLayout({ target, file });
}

export function place(from: string, to: string, how: (from: string, to: string) => void = renameSync): void {
  mkdirSync(dirname(to), { recursive: true });
  how(from, to);
}

/** New data must be on the disk before the old is let go. */
function flush(path: string): void {
  const descriptor = openSync(path, 'r+');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Whether there is still something to write: another writer may have made the target since this one began. */
export function mayProceed({ target, mode }: FileJob, exists: boolean = isTaken(target)): boolean {
  if (mode === 'overwrite' || mode === 'append' || !exists) return true;
  if (mode === 'ignore') return false;
  throw targetExists({ target: `'${target}'` });
}

export function publishFile(job: FileJob, ready: string): void {
  if (!mayProceed(job)) return;
  if (existsSync(job.target)) {
    if (job.mode === 'append') throw targetExists({ target: `'${job.target}'` });
    flush(ready);
    chmodSync(ready, statSync(job.target).mode);
  }
  renameSync(ready, job.target);
}

function addFiles(job: FileJob, ready: string): void {
  const { target } = job;
  const files = filesUnder(ready);
  checkDataset(job);
  try {
    for (const file of files) place(join(ready, file), join(target, file));
  } catch (error) {
    for (const file of files) if (existsSync(join(target, file))) rmSync(join(target, file));
    throw error;
  }
}

function replaceFolder({ target, staging }: FileJob, ready: string): void {
  const backup = backupOf(target);
  chmodSync(ready, statSync(target).mode);
  rmSync(backup, { recursive: true, force: true });
  renameSync(target, backup);
  try {
    renameSync(ready, target);
  } finally {
    recover(target);
  }
  renameSync(backup, join(staging, 'old'));
}

function overwriteDataset(job: FileJob, ready: string): void {
  const { target, encoding } = job;
  const [old, fresh] = [checkDataset(job), filesUnder(ready)];
  const written = new Set(fresh.map(dirname));
  const others = old.filter((file) => dirname(file) !== '.' && !written.has(dirname(file)));
  const { partitionOverwriteMode } = encoding.options;
  if (others.length > 0 && !partitionOverwriteMode) throw wouldDelete({ target, partition: dirname(others[0]) });
  if (partitionOverwriteMode === 'dynamic') {
    for (const file of others) place(join(target, file), join(ready, file), linkSync);
  }
  for (const file of fresh) flush(join(ready, file));
  replaceFolder(job, ready);
}

/** Makes the files in the folder `ready` the dataset, or a part of it. */
export function publishDataset(job: FileJob, ready: string): void {
  if (!mayProceed(job)) return;
  if (!existsSync(job.target)) renameSync(ready, job.target);
  else if (job.mode === 'overwrite') overwriteDataset(job, ready);
  else addFiles(job, ready);
}
