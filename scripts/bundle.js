// Bundles the package into dist/bundle. A few files load several times as fast as hundreds, and with the worker's code
// inside as text, threads still start when an application bundles Quern in turn.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { withStableShapes } from './stable-shapes.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = join(root, 'dist', 'bundle');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** Libraries that threads need for the main job are part of their code. Others are found beside the package. */
const INLINED_IN_WORKER = /^(hyparquet|hyparquet-writer|p-map)(\/|$)/;

/** A module gives its own URL like this so that threads can load it. */
const OWN_URL = /(?<=[:=] )import\.meta\.url\b/g;

const nameOf = (path) => `quern:${relative(root, path).replaceAll(sep, '/')}`;

const selfNamingModules = ['catalyst', 'sources', 'dataframe']
  .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => join(root, folder, file)))
  .filter((path) => /(?<!\.test)\.ts$/.test(path) && readFileSync(path, 'utf8').search(OWN_URL) >= 0);

const layoutModule = `
import { SHARE_ENV, Worker } from 'node:worker_threads';
export async function workerStarter() {
  const { default: code } = await import('worker:code');
  return () => new Worker(code, { eval: true, execArgv: [], env: SHARE_ENV, workerData: { packageUrl: import.meta.url ?? __filename } });
}
export const BUNDLED_MODULES = new Map([
${selfNamingModules.map((path) => `[${JSON.stringify(nameOf(path))}, () => import(${JSON.stringify(path)})],`).join('\n')}
]);
export const builtInName = (url) => (BUNDLED_MODULES.has(url) ? url : undefined);`;

const layout = (workerCode) => ({
  name: 'layout',
  setup(bundler) {
    bundler.onResolve({ filter: /^worker:code$/ }, () => ({ path: 'worker', namespace: 'text' }));
    bundler.onLoad({ filter: /./, namespace: 'text' }, () => ({ contents: workerCode, loader: 'text' }));
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      if (nameOf(path) === 'quern:runtime/executors/bundled.ts') return { contents: layoutModule };
      if (!selfNamingModules.includes(path)) return undefined;
      return { contents: readFileSync(path, 'utf8').replace(OWN_URL, JSON.stringify(nameOf(path))), loader: 'ts' };
    });
  },
});

const librariesBesidePackage = {
  name: 'libraries',
  setup(bundler) {
    bundler.onResolve({ filter: /^[@a-z][^:]*$/ }, ({ path }) =>
      isBuiltin(path) || INLINED_IN_WORKER.test(path) ? undefined : { path, namespace: 'library' },
    );
    bundler.onLoad({ filter: /./, namespace: 'library' }, ({ path }) => ({
      contents: `module.exports = require('./core/libraries.ts').requireLibrary(${JSON.stringify(path)});`,
      resolveDir: root,
    }));
  },
};

/**
 * esbuild starts a chunk for each set of lazy modules that share some code, and each chunk slows start-up. If all of
 * them import the main entry point, its code stays together.
 */
const fewChunks = {
  name: 'few-chunks',
  setup(bundler) {
    bundler.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' ? { path: relative(root, resolve(resolveDir, path)), namespace: 'lazy' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `import './dataframe/index.ts'; export * from ${JSON.stringify(join(root, path))};`,
      resolveDir: root,
    }));
  },
};

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  minifySyntax: true,
  write: false,
};

const worker = await build({
  ...common,
  entryPoints: ['runtime/executors/worker.ts'],
  format: 'cjs',
  minify: true,
  define: { 'import.meta.url': 'packageUrl' },
  banner: { js: "const { packageUrl } = require('node:worker_threads').workerData;" },
  plugins: [layout(''), librariesBesidePackage],
});

/** Each export's source is where its types are. */
const entryPoints = Object.values(manifest.exports)
  .filter((target) => target.types)
  .map((target) => ({
    in: target.types.replace('./dist/', './').replace('.d.ts', '.ts'),
    out: target.default.replace('./dist/bundle/', '').replace('.js', ''),
  }));

const { outputFiles } = await build({
  ...common,
  entryPoints: [...entryPoints, { in: 'cli/main.ts', out: 'cli' }],
  outdir,
  format: 'esm',
  splitting: true,
  // Node prints the line that an uncaught error comes from.
  lineLimit: 120,
  packages: 'external',
  plugins: [layout(withStableShapes(worker.outputFiles[0].text)), fewChunks],
});

rmSync(outdir, { recursive: true, force: true });
for (const { path, text } of outputFiles) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, withStableShapes(text), { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
