import { getOrCreate } from '../../core/collections.ts';
import { BUNDLED_MODULES } from './bundled.ts';

/** Even a repeated `import` takes a tenth of a millisecond. */
const loaded = new Map<string, Promise<unknown>>();

/** The module that a source or a sink names as its `module`. */
export const loadModule = <Exports>(url: string): Promise<Exports> =>
  getOrCreate(loaded, url, () => BUNDLED_MODULES.get(url)?.() ?? import(url)) as Promise<Exports>;
