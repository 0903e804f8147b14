/** What depends on how the package is laid out. scripts/bundle.js replaces this module in the published bundle. */
import { SHARE_ENV, Worker } from 'node:worker_threads';

export const workerStarter = async (): Promise<() => Worker> => () =>
  new Worker(new URL('./worker.js', import.meta.url), { execArgv: [], env: SHARE_ENV });

/** The modules that have no file of their own, by the names that stand for their URLs. */
export const BUNDLED_MODULES: ReadonlyMap<string, () => Promise<unknown>> = new Map();

const ROOT = new URL('../../', import.meta.url).href;

/** What the bundle calls a module of one of the package's own sources. */
export function builtInName(url: string): string | undefined {
  const path = url.startsWith(ROOT) ? url.slice(ROOT.length) : '';
  return /^(catalyst|sources|dataframe)\//.test(path) ? `quern:${path.replace(/\.js$/, '.ts')}` : undefined;
}
