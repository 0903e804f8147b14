import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Quern } from 'quern';
import { Int, schemaOf } from '../../core/types.ts';
import { scratchFiles } from '../support/scratch-files.ts';

/** The first thread to scan takes some memory and exits. Until then the calling thread waits. */
const SOURCE = `
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { isMainThread } from 'node:worker_threads';
export async function* scan({ partition: { n, marker }, arena }) {
  while (isMainThread && !existsSync(marker)) await setTimeout(5);
  if (!existsSync(marker)) {
    arena.allocate(1 << 22);
    writeFileSync(marker, '');
    process.exit(1);
  }
  yield { rowCount: 1, column: () => ({ storage: 'i32', values: Int32Array.of(n) }) };
}`;

test('a thread that crashes is replaced, its work is done again and its memory given back', async () => {
  const files = scratchFiles('mjs');
  const path = files.save(SOURCE);
  const [module, marker] = [pathToFileURL(path).href, `${path}.crashed`];
  const quern = new Quern({ threads: 2 });
  const table = {
    schema: schemaOf({ n: Int }),
    partitions: () => [1, 2, 3, 4].map((n) => ({ n, marker })),
    scan: (await import(path)).scan,
    module,
  };
  expect(await quern.from(table).collect({ rowMode: 'array' })).toEqual([[1], [2], [3], [4]]);
  expect(existsSync(marker)).toBe(true);
  expect(Reflect.get(quern, 'session').engine.scheduler.memoryInUse[0]).toBeLessThan(1024);
  await quern.close();
  files.remove();
});
