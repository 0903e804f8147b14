// Installs the package outside the checkout, from `npm pack` and from a git URL, and uses it as an application would.
// The arguments are other Node programs to try beside this one. The git URL has only what is committed.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';

const { values: options, positionals } = parseArgs({
  options: { 'no-git': { type: 'boolean' } },
  allowPositionals: true,
});
const nodes = [process.execPath, ...positionals];
const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'quern-package-'));

function run(cwd, program, args, env = {}) {
  try {
    return execFileSync(program, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' });
  } catch ({ message, stdout }) {
    throw new Error(`${message}\n${stdout}`);
  }
}

function newFolder(name) {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

const install = (app, packages, env) =>
  run(app, 'npm', ['install', '--no-audit', '--no-fund', '--prefer-offline', ...packages], env);

function newApp(name, source, env) {
  const app = newFolder(name);
  writeFileSync(join(app, 'package.json'), '{ "private": true }');
  for (const extension of ['mts', 'cts'])
    copyFileSync(join(root, 'test/package/app.ts'), join(app, `app.${extension}`));
  install(app, [source], env);
  return app;
}

function megabytesIn(folder) {
  const entries = readdirSync(folder, { recursive: true }).map((name) => lstatSync(join(folder, name)));
  return (entries.reduce((bytes, entry) => bytes + (entry.isFile() ? entry.size : 0), 0) / 1e6).toFixed(1);
}

function checkProgram(folder, args, expected = 'done\n') {
  for (const node of nodes) {
    assert.equal(run(folder, node, args), expected);
    console.log(`ok: ${args[0]} on Node ${run(folder, node, ['--version']).trim()}`);
  }
}

/** It reads the files that the application wrote. */
function checkCommand(app) {
  const query = "SELECT sum(total) AS revenue FROM 'orders'";
  checkProgram(app, ['node_modules/.bin/quern', 'sql', query, '--format', 'csv'], 'revenue\n3000000\n');
}

const TYPESCRIPT = { current: join(root, 'node_modules/typescript/bin/tsc'), 5: 'node_modules/typescript/bin/tsc' };
const RESOLUTIONS = {
  bundler: ['--module', 'preserve', '--moduleResolution', 'bundler', '--noEmit', 'app.mts'],
  nodenext: ['--module', 'nodenext', 'app.mts', 'app.cts'],
};

/** Leaves app.mjs and app.cjs. */
function compile(app, version, resolution) {
  const settings = ['--strict', '--target', 'es2022', '--types', 'node', ...RESOLUTIONS[resolution]];
  run(app, process.execPath, [TYPESCRIPT[version], ...settings]);
  console.log(`ok: types under ${resolution}, with TypeScript ${version}`);
}

function checkBundles(app) {
  const elsewhere = newFolder('elsewhere');
  for (const [format, name] of Object.entries({ esm: 'bundle.mjs', cjs: 'bundle.cjs' })) {
    buildSync({
      entryPoints: [join(app, 'app.mts')],
      outfile: join(app, name),
      bundle: true,
      platform: 'node',
      format,
    });
    checkProgram(app, [name]);
    copyFileSync(join(app, name), join(elsewhere, name));
    checkProgram(elsewhere, [name, 'alone']);
  }
}

function checkTarball() {
  const tarball = run(root, 'npm', ['pack', '--silent', '--ignore-scripts', '--pack-destination', scratch]).trim();
  const app = newApp('from-tarball', join(scratch, tarball));
  const [all, own] = ['node_modules', 'node_modules/quern'].map((folder) => megabytesIn(join(app, folder)));
  console.log(`Installed size: ${all} MB, of which Quern itself is ${own} MB`);
  install(app, ['typescript@5', '@types/node@20']);
  for (const version of Object.keys(TYPESCRIPT)) {
    for (const resolution of Object.keys(RESOLUTIONS)) compile(app, version, resolution);
  }
  checkProgram(app, ['app.mjs']);
  checkProgram(app, ['app.cjs']);
  checkCommand(app);
  checkBundles(app);
}

/** A git install gets the development dependencies too. This offers it the checkout's SQLite, which takes minutes to compile. */
function prebuiltSqlite() {
  const folder = newFolder('prebuilt');
  const { version } = createRequire(import.meta.url)('better-sqlite3/package.json');
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  run(join(root, 'node_modules/better-sqlite3'), 'tar', [
    'czf',
    join(folder, name),
    'build/Release/better_sqlite3.node',
  ]);
  return { npm_config_better_sqlite3_local_prebuilds: folder };
}

function checkGitUrl() {
  const commit = run(root, 'git', ['rev-parse', 'HEAD']).trim();
  const app = newApp('from-git', `git+${pathToFileURL(root)}#${commit}`, prebuiltSqlite());
  console.log('Installed from a git URL');
  install(app, ['@types/node@20']);
  compile(app, 'current', 'nodenext');
  checkProgram(app, ['app.mjs']);
  checkCommand(app);
}

try {
  checkTarball();
  if (!options['no-git']) checkGitUrl();
} finally {
  rmSync(scratch, { recursive: true });
}
