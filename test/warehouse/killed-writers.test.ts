import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolders, segmentsOnDisk, sessionOf } from './support.ts';

const newFolder = scratchFolders();
const WRITER = fileURLToPath(new URL('dying-writer.js', import.meta.url));
const STATEMENT = "INSERT OVERWRITE t VALUES (4, 'new'), (3, 'new')";
/** Each of two segments takes a lease, a data file and an index, and linking the manifest is the last step. */
const STEPS_BEFORE_COMMIT = 11;
const [OLD, NEW] = [
  ['1', '2'],
  ['3', '4'],
];

test('a writer that is killed at any step leaves the old table or the new, and its leftovers are swept', async () => {
  const model = newFolder();
  await sessionOf({ warehouse: model })(`CREATE TABLE t AS SELECT * FROM VALUES (2, 'old'), (1, 'old') AS t (n, s);
    CREATE PROJECTION p ON t (n) ORDER BY n`);
  const [finished, killed, copies] = [newFolder(), newFolder(), newFolder()];
  const write = (warehouse: string, ...rest: string[]) => {
    cpSync(model, warehouse, { recursive: true });
    return spawnSync(process.execPath, [WRITER, warehouse, STATEMENT, ...rest], { encoding: 'utf8' });
  };
  expect(write(finished, copies)).toMatchObject({ status: 0, stderr: '' });
  expect(write(killed, newFolder(), String(STEPS_BEFORE_COMMIT))).toMatchObject({ signal: 'SIGKILL', stderr: '' });

  const outcomes: string[][] = [];
  const steps = readdirSync(copies).sort();
  for (const warehouse of [killed, ...steps.map((step) => join(copies, step)), finished]) {
    const run = sessionOf({ warehouse });
    const rows = await run('SELECT n FROM t ORDER BY s, n');
    expect([OLD, NEW]).toContainEqual(rows);
    outcomes.push(rows);

    const manifests = join(warehouse, 'manifests');
    for (const name of readdirSync(manifests)) utimesSync(join(manifests, name), 0, 0);
    await run('VACUUM RETAIN 0 HOURS');
    expect(segmentsOnDisk(warehouse)).toHaveLength(2);
    expect(readdirSync(manifests).filter((name) => !name.endsWith('.json'))).toEqual([]);
    expect(await run.quern.sql('SELECT n FROM t ORDER BY n').explain()).toContain('projection p');
    expect(await run('SELECT n FROM t ORDER BY n')).toEqual(rows);
  }
  expect(outcomes).toEqual([OLD, ...new Array(STEPS_BEFORE_COMMIT).fill(OLD), NEW, NEW]);
}, 90_000);
