import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { defineError } from './errors.ts';

const missingPackage = defineError(
  'MISSING_PACKAGE',
  (p: { name: string }) => `This needs the package ${p.name}. Install it with \`npm install ${p.name}\`.`,
);

// An application that is bundled as CommonJS has no `import.meta`.
const loader = (): NodeJS.Require => createRequire(import.meta.url ?? __filename);

/** The path of a file beside a package's main one. */
export const libraryFile = (name: string, file: string): string => join(dirname(loader().resolve(name)), file);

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
