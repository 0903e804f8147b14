import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolders, segmentsOnDisk, sessionOf } from './support.ts';

const newFolder = scratchFolders();
const WRITER = fileURLToPath(new URL('dying-writer.js', import.meta.url));
const STATEMENT = "INSERT OVERWRITE t VALUES (4, 'new'), (3, 'new')";
const [OLD, NEW] = [
  ['1', '2'],
  ['3', '4'],
];

test('a writer that is killed at any step leaves the old table or the new, and its leftovers are swept', async () => {
  const model = newFolder();
  await sessionOf({ warehouse: model })(`CREATE TABLE t AS SELECT * FROM VALUES (2, 'old'), (1, 'old') AS t (n, s);
    CREATE PROJECTION p ON t (n) ORDER BY n`);
  const outcomes: string[][] = [];
  for (let step = 1; ; step++) {
    const warehouse = newFolder();
    cpSync(model, warehouse, { recursive: true });
    const { signal, status, stderr } = spawnSync(process.execPath, [WRITER, warehouse, STATEMENT, String(step)]);
    expect(String(stderr)).toBe('');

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
    if (status === 0) break;
    expect(signal).toBe('SIGKILL');
  }
  // Each of two segments takes a lease, a data file and an index, and linking the manifest is the last step.
  expect(outcomes).toEqual([...new Array(11).fill(OLD), NEW, NEW]);
}, 90_000);
