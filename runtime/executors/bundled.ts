/** What depends on how the package is laid out. scripts/bundle.js replaces this module in the published bundle. */
import { SHARE_ENV, Worker } from 'node:worker_threads';

export const workerStarter = async (): Promise<() => Worker> => () =>
  new Worker(new URL('./worker.js', import.meta.url), { execArgv: [], env: SHARE_ENV });

/** The modules that have no file of their own, by the names that stand for their URLs. */
export const BUNDLED_MODULES: ReadonlyMap<string, () => Promise<unknown>> = new Map();
