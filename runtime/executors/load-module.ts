import { getOrCreate } from '../../core/collections.ts';
import { defineError } from '../../core/errors.ts';
import { BUNDLED_MODULES } from './bundled.ts';

/** Even a repeated `import` takes a tenth of a millisecond. */
const loaded = new Map<string, Promise<unknown>>();

export const moduleNotLoaded = defineError(
  'MODULE_NOT_LOADED',
  (p: { module: string }) => `The worker was not started with \`--load\` for the module ${p.module}.`,
);

let allowed: readonly string[] | undefined;

/** On the threads of a pool's worker, whose tasks come from elsewhere. */
export function allowOnlyModules(urls: readonly string[]): void {
  allowed = urls;
}

/** The module that a source or a sink names as its `module`. */
export function loadModule<Exports>(url: string): Promise<Exports> {
  if (allowed?.includes(url) === false) return Promise.reject(moduleNotLoaded({ module: url }));
  return getOrCreate(loaded, url, () => BUNDLED_MODULES.get(url)?.() ?? import(url)) as Promise<Exports>;
}
