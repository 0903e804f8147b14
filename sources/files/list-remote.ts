import { isWeb, publicPath, storeOf, withSlash } from '../stores/index.ts';
import { type DataFile, partitionFolders } from './data-file.ts';
import { pathNotFound } from './errors.ts';
import { globMatcher, isGlob, isHidden, splitGlob } from './glob.ts';

/** Hadoop marks a folder with an empty object. */
const isData = (name: string): boolean => !isHidden(name) && !name.endsWith('_$folder$');

/** The objects that a URL names, by the rules for local paths. On the web, a URL is always one file. */
export async function listRemote(path: string, signal: AbortSignal | undefined): Promise<DataFile[]> {
  const store = await storeOf(path);
  const file = await store.stat(path, signal);
  // Some stores show a folder as an empty object.
  if (file && (file.size > 0 || isWeb(path))) return [file];
  const { base, steps: pattern } = isGlob(path) ? splitGlob(path) : { base: withSlash(path), steps: ['**'] };
  const matches = await globMatcher(pattern.join('/'));
  const files = (await store.list(base, signal)).flatMap((listed) => {
    const steps = listed.path.slice(base.length).split('/');
    const isWanted = steps.every(isData) && steps.some((_, i) => matches(steps.slice(0, i + 1).join('/')));
    return isWanted ? { ...listed, folders: partitionFolders(steps) } : [];
  });
  if (files.length > 0) return files;
  if (file) return [file];
  throw pathNotFound({ path: publicPath(path), nearest: undefined });
}
