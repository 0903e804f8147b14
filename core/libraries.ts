import { createRequire } from 'node:module';
import { defineError } from './errors.ts';

const missingPackage = defineError(
  'MISSING_PACKAGE',
  (p: { name: string }) => `This needs the package ${p.name}. Install it with \`npm install ${p.name}\`.`,
);

/** Loads a package that may be absent, or that holds more than JavaScript. Bundlers do not follow this. */
export function requireLibrary<Library>(name: string): Library {
  // An application that is bundled as CommonJS has no `import.meta`.
  const load = createRequire(import.meta.url ?? __filename);
  try {
    load.resolve(name);
  } catch (cause) {
    throw missingPackage({ name: name.split('/', name.startsWith('@') ? 2 : 1).join('/') }, { cause });
  }
  return load(name);
}
