import type { DataFile } from '../files/data-file.ts';
import { unknownScheme } from './errors.ts';
import { isWeb, publicPath, schemeOf } from './locations.ts';
import type { Store } from './store.ts';

export * from './locations.ts';
export type { Store } from './store.ts';

/** A store's code is loaded only when a path leads to it. Hadoop spells S3 as `s3a`. */
export async function storeOf(path: string): Promise<Store> {
  const scheme = schemeOf(path);
  if (scheme === undefined) return (await import('./local.ts')).localStore;
  if (scheme === 's3' || scheme === 's3a') return (await import('./s3.ts')).s3Store;
  if (isWeb(path)) return (await import('./http.ts')).httpStore;
  throw unknownScheme({ path: publicPath(path) });
}

export async function readWhole(file: DataFile, signal?: AbortSignal): Promise<Buffer> {
  const contents = Buffer.alloc(file.size);
  await (await storeOf(file.path)).read(file, contents, 0, signal);
  return contents;
}
