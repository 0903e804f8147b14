/** Cleans up after dropped and replaced data, and after writers that died. */
import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { getOrCreate } from '../../core/connector/index.ts';
import { type DataFile, IMMUTABLE } from '../files/data-file.ts';
import { isRemote, readWhole, type Store } from '../stores/index.ts';
import { segmentsIn } from './format.ts';
import type { ManifestLog } from './manifest-log.ts';
import { dataFolder, leasePath, manifestFolder, SEGMENT_ID, segmentFolder, startOf } from './paths.ts';
import { removeFolder } from './segment-write.ts';

export const HOUR = 3_600_000;

/** A writer renews its lease every minute. One that has been silent for this long counts as dead. */
const LEASE = HOUR;

/** By segment, when its writer last gave a sign of life. */
async function lastSigns(root: string, store: Store): Promise<Map<string, number>> {
  const signs = new Map<string, number>();
  for (const file of await store.list(dataFolder(root))) {
    const id = basename(dirname(file.path));
    if (!SEGMENT_ID.test(id)) continue;
    getOrCreate(signs, id, () => startOf(id));
    if (basename(file.path) === basename(leasePath(id))) signs.set(id, await renewalOf(file));
  }
  return signs;
}

/** A lease that has gone since it was listed belongs to a writer that has just finished. */
const renewalOf = (lease: DataFile): Promise<number> =>
  readWhole({ ...lease, version: IMMUTABLE }).then((contents) => Number(String(contents)) || Date.now(), Date.now);

/** A local manifest is written under a hidden name first. */
async function removeDrafts(root: string, store: Store, before: number): Promise<void> {
  for (const { path } of isRemote(root) ? [] : await store.list(manifestFolder(root))) {
    const written = path.endsWith('.draft') ? statSync(path, { throwIfNoEntry: false })?.mtimeMs : undefined;
    if (written !== undefined && written < before) await store.delete(path);
  }
}

/**
 * Deletes the segments that no table has had for `retention` milliseconds. Those of dead writers are retired by a
 * commit first, so that a writer which wakes up after all is refused, and never commits files that are going.
 */
export async function sweep(root: string, store: Store, log: ManifestLog, retention: number): Promise<void> {
  await log.refresh();
  const earlier = new Set(log.latest.retired.map(({ id }) => id));
  const signs = await lastSigns(root, store);
  const now = Date.now();
  await log.commit(async (latest) => {
    const known = new Set([...segmentsIn(latest), ...latest.retired.map(({ id }) => id)]);
    const dead = [...signs].filter(([id, sign]) => !known.has(id) && sign < now - LEASE);
    // A segment is forgotten once it was retired before the listing, and the listing did not have it.
    const remaining = latest.retired.filter(({ id }) => signs.has(id) || !earlier.has(id));
    return { ...latest, retired: [...remaining, ...dead.map(([id, since]) => ({ id, since }))], sweptAt: now };
  });
  for (const { id, since } of log.latest.retired)
    if (since <= now - retention) await removeFolder(segmentFolder(root, id), store);
  await log.emptyOldManifests();
  await removeDrafts(root, store, now - LEASE);
}
