import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const builtProgram = (folder) =>
  fileURLToPath(new URL(`../../dist/${folder === 'cli' ? 'bundle/cli' : `${folder}/main`}.js`, import.meta.url));

/** A way to run the built program of `folder` in a scratch folder, which is removed after the file's tests. */
export function programIn(folder) {
  const cwd = mkdtempSync(join(tmpdir(), 'quern-'));
  afterAll(() => rmSync(cwd, { recursive: true }));
  return {
    cwd,
    write(name, content) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), content);
    },
    run: (args, input = '') =>
      spawnSync(process.execPath, [builtProgram(folder), ...args], { cwd, input, encoding: 'utf8', timeout: 55_000 }),
  };
}
