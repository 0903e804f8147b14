import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { defineError } from './errors.ts';

const missingPackage = defineError(
  'MISSING_PACKAGE',
  (p: { name: string }) => `This needs the package ${p.name}. Install it with \`npm install ${p.name}\`.`,
);

// An application that is bundled as CommonJS has no `import.meta`.
const loader = (): NodeJS.Require => createRequire(import.meta.url ?? __filename);

/** Loads a package that may be absent, or that holds more than JavaScript. Bundlers do not follow this. */
export function requireLibrary<Library>(name: string): Library {
  const load = loader();
  try {
    load.resolve(name);
  } catch (cause) {
    throw missingPackage({ name: name.split('/', name.startsWith('@') ? 2 : 1).join('/') }, { cause });
  }
  return load(name);
}

/** Loads a file that lies beside a package's main one, apart from any copy that the application has, and gives its folder too. */
export function requireOwnCopy<Library>(name: string, file: string): { library: Library; folder: string } {
  const load = loader();
  requireLibrary(name);
  const folder = dirname(load.resolve(name));
  const path = join(folder, file);
  const shared = load.cache[path];
  delete load.cache[path];
  try {
    return { library: load(path), folder };
  } finally {
    load.cache[path] = shared;
  }
}
