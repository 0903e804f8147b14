import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { filesOf } from './samples.ts';

const MANUAL = readdirSync('docs', { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name));

/** The reference is written from the functions' examples, which have a test of their own. */
const PAGES_WITH_SAMPLES = ['README.md', ...MANUAL].filter((page) => page !== 'docs/sql/functions.md');

const read = (path: string): string => readFileSync(path, 'utf8');
const proseOf = (page: string): string => read(page).replace(/^```.*?^```/gms, '');
const linksIn = (page: string): string[] =>
  proseOf(page)
    .replace(/`[^`\n]*`/g, '')
    .match(/(?<=\]\()(?!https?:)[^)\s]+(?=\))/g) ?? [];

const anchorsIn = (page: string): string[] =>
  (proseOf(page).match(/(?<=^#+ ).*/gm) ?? []).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('links lead to files and headings that exist', () => {
  const broken = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...MANUAL].flatMap((page) =>
    linksIn(page)
      .filter((link) => {
        const [path, anchor] = link.split('#');
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(target) || (anchor !== undefined && !anchorsIn(target).includes(anchor));
      })
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the README lists every page', () => {
  expect(MANUAL.filter((page) => !linksIn('README.md').includes(page))).toEqual([]);
});

test('the samples compile and run', () => {
  // Inside the package, where its own name and its dependencies resolve. It is left there for reading after a failure.
  const folder = resolve('dist/samples');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  copyFileSync('test/docs/tables.ts', join(folder, 'tables.ts'));
  copyFileSync('test/fixtures/xlsx/sales.xlsx', join(folder, 'budget.xlsx'));
  const files = PAGES_WITH_SAMPLES.flatMap((page) => filesOf(page.replaceAll('/', '-'), read(page)));
  for (const [name, content] of files) writeFileSync(join(folder, name), content);
  const names = files.map(([name]) => name);
  const programs = names.filter((name) => name.endsWith('.ts'));
  const node = (...args: string[]) =>
    spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8', timeout: 60_000 });

  const settings =
    '--ignoreConfig --strict --skipLibCheck --module nodenext --types node --allowJs --rootDir . --outDir built --rewriteRelativeImportExtensions';
  const compiled = node(resolve('node_modules/typescript/bin/tsc'), ...settings.split(' '), ...names);
  expect([compiled.stdout, compiled.status]).toEqual(['', 0]);

  const main = `await (await import('./built/tables.js')).writeFiles();
    for (const program of ${JSON.stringify(programs)}) {
      await import('./built/' + program.replace(/ts$/, 'js')).catch((error) => console.error(program, String(error)));
    }
    process.exit(); // A stream never ends.`;
  const { stderr, status } = node('--input-type=module', '--eval', main);
  expect([stderr, status]).toEqual(['', 0]);
});
