/** A bucket has no rename. One object is replaced in a step, but a dataset's can only be added one by one. */
import { openAsBlob } from 'node:fs';
import { join, sep } from 'node:path';
import pMap from 'p-map';
import { defineError, targetExists } from '../../core/connector/index.ts';
import { readOnlyStore } from '../stores/errors.ts';
import { isWeb, publicPath, storeOf, withSlash } from '../stores/index.ts';
import type { FileJob } from './job.ts';
import { checkLayout, filesUnder, mayProceed } from './publish.ts';

const PARALLEL_UPLOADS = 8;

const prefixOverwrite = defineError(
  'UNSUPPORTED_WRITE_TARGET',
  (p: { target: string }) =>
    `The bare prefix '${p.target}' cannot be overwritten, since a failed write could leave old and new data mixed. ` +
    'Write to a warehouse table, or to a new prefix.',
);

async function objectsUnder(target: string): Promise<string[]> {
  const files = await (await storeOf(target)).list(target);
  return files.map(({ path }) => path.slice(withSlash(target).length).replaceAll('/', sep));
}

export async function isObjectTaken(target: string): Promise<boolean> {
  if (isWeb(target)) throw readOnlyStore({ path: publicPath(target) });
  const object = await (await storeOf(target)).stat(target);
  return (object?.size ?? 0) > 0 || (await objectsUnder(target)).length > 0;
}

/** Refuses a write that could not be published, before the query runs. */
export async function checkObjects(job: FileJob): Promise<void> {
  const { target, mode, isOneFile } = job;
  if (isWeb(target)) throw readOnlyStore({ path: publicPath(target) });
  if (mode === 'overwrite' && !isOneFile) throw prefixOverwrite({ target: publicPath(target) });
  const others = await objectsUnder(target);
  if (!isOneFile) checkLayout(job, others);
  // An object of this name would hide the dataset from readers.
  else if (others.length > 0) throw prefixOverwrite({ target });
}

async function publishDataset(job: FileJob, ready: string): Promise<void> {
  const store = await storeOf(job.target);
  if (!mayProceed(job, await isObjectTaken(job.target))) return;
  const started: string[] = [];
  const uploads: Promise<void>[] = [];
  async function send(file: string): Promise<void> {
    const path = withSlash(job.target) + file.replaceAll(sep, '/');
    const upload = openAsBlob(join(ready, file)).then((contents) => store.put(path, contents));
    started.push(path);
    uploads.push(upload);
    await upload;
  }
  try {
    await pMap(filesUnder(ready), send, { concurrency: PARALLEL_UPLOADS });
  } catch (error) {
    // The names are this write's own, so no old data goes with them.
    await Promise.allSettled(uploads);
    await Promise.allSettled([pMap(started, store.delete, { concurrency: PARALLEL_UPLOADS, stopOnError: false })]);
    throw error;
  }
}

export async function publishObjects(job: FileJob, ready: string): Promise<void> {
  if (!job.isOneFile) return publishDataset(job, ready);
  const [store, contents] = await Promise.all([storeOf(job.target), openAsBlob(ready)]);
  if (job.mode === 'overwrite') return store.put(job.target, contents);
  const isWritten = await store.putIfAbsent(job.target, contents);
  if (!isWritten && job.mode !== 'ignore') throw targetExists({ target: `'${job.target}'` });
}
