/** What can only be seen from outside a process. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** What `code` prints, as JSON. It must end by itself. */
function runModule(code: string, shellSetup = 'true'): unknown {
  const script = `${shellSetup}; exec "$0" --input-type=module`;
  const input = `import { Quern } from 'quern';\n${code}`;
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script, process.execPath], { input, encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout);
}

test('a result too large for the heap is an error, and the next query runs', () => {
  const code = `
    const quern = new Quern({ threads: 1 });
    const error = await quern.sql("SELECT id, lpad(id, 200) FROM range(2000000)").collect().catch((error) => error);
    console.log(JSON.stringify([error.code, await quern.sql('SELECT 1 AS one').collect()]));`;
  expect(runModule(code, 'export NODE_OPTIONS=--max-old-space-size=128')).toEqual(['RESULT_TOO_LARGE', [{ one: 1 }]]);
});

test("an application's own use of the zstd package does not disturb ours, nor do pages that two scans share", () => {
  const folder = mkdtempSync(join(tmpdir(), 'quern-test-'));
  const result = runModule(`
    import { init } from '@bokuweb/zstd-wasm';
    const [quern, path] = [new Quern({ threads: 1 }), ${JSON.stringify(join(folder, 'ids'))}];
    await quern.sql('SELECT id FROM range(1000)').write.option('compression', 'zstd').parquet(path);
    await init();
    quern.read.parquet(path).createOrReplaceTempView('t');
    const both = quern.sql('SELECT sum(a.id), sum(b.id) FROM t a JOIN t b ON a.id = 2 * b.id');
    console.log(JSON.stringify(await both.collect({ rowMode: 'array' })));`);
  rmSync(folder, { recursive: true });
  expect(result).toEqual([[249_500, 124_750]]);
});

test('an idle thread gives its heap back, and the same query runs again', () => {
  const result = runModule(`
    import { setTimeout as sleep } from 'node:timers/promises';
    const realSetTimeout = setTimeout;
    globalThis.setTimeout = (run, delay) => realSetTimeout(run, Math.min(delay, 200));
    const query = new Quern({ threads: 1 }).sql(
      "SELECT max(length(s)), min(date_format(day, 'MMMM')) FROM " +
      "(SELECT repeat('x', 100000 + id) AS s, date_add(DATE '2020-01-01', int(id)) AS day FROM range(1500) ORDER BY -id OFFSET 1)");
    const first = await query.collect({ rowMode: 'array' });
    const busy = process.memoryUsage.rss();
    for (let tries = 0; tries < 100 && process.memoryUsage.rss() > busy / 2; tries++) await sleep(100);
    const isHalved = process.memoryUsage.rss() <= busy / 2;
    console.log(JSON.stringify({ first, isHalved, second: await query.collect({ rowMode: 'array' }) }));`);
  expect(result).toEqual({ first: [[101_498, 'April']], isHalved: true, second: [[101_498, 'April']] });
});

test('a disk that takes no more is a clear error, nothing is left on it, and the next query runs', () => {
  const tempFolder = mkdtempSync(join(tmpdir(), 'quern-test-'));
  const result = runModule(
    `const quern = new Quern({ threads: 1, memoryLimit: '8MB', batchSize: 512, tempFolder: ${JSON.stringify(tempFolder)} });
    const error = await quern.sql("SELECT DISTINCT lpad(id, 200) FROM range(200000)").count().catch((error) => error);
    console.log(JSON.stringify([error.code, await quern.sql('FROM range(7)').count()]));`,
    // No file may grow past 100 blocks.
    "trap '' XFSZ; ulimit -f 100",
  );
  expect(result).toEqual(['SPILL_FAILED', 7]);
  expect(readdirSync(tempFolder)).toEqual([]);
  rmSync(tempFolder, { recursive: true });
});
