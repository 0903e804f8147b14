import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ModuleExport } from '../../catalyst/expressions/expression.ts';
import type { Body } from '../../catalyst/functions/user-calls.ts';
import { defineError, messageOf } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import { loadModule } from '../../runtime/executors/load-module.ts';

const cannotLoad = defineError(
  'CANNOT_LOAD_FUNCTION_CLASS',
  (p: { name: string; module: string; reason: string }) =>
    `The function ${quoteName(p.name)} cannot be loaded from '${p.module}': ${p.reason}`,
);

/** The export of that name, or else the default one. */
export async function loadFunction(
  name: string,
  module: URL | string,
): Promise<{ body: Body; exported: ModuleExport }> {
  const url = isAbsolute(String(module)) ? pathToFileURL(String(module)).href : String(module);
  const failure = (reason: string, cause?: unknown): Error => cannotLoad({ name, module: url, reason }, { cause });
  if (!URL.canParse(url)) throw failure("give its URL, as in `new URL('./functions.js', import.meta.url)`.");
  const exports = await loadModule<Record<string, unknown>>(url).catch((cause: unknown) => {
    throw failure(messageOf(cause), cause);
  });
  const found = [name, 'default'].find((candidate) => typeof exports[candidate] === 'function');
  if (!found) throw failure('the module exports no function of that name, and none by default.');
  return { body: exports[found] as Body, exported: { url, name: found } };
}
