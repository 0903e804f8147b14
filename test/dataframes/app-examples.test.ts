import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Quern } from 'quern';

const example = (name: string) => `dist/examples/apps/${name}.js`;
const run = (args: string[], input = '') =>
  spawnSync(process.execPath, args, { input, encoding: 'utf8', timeout: 25_000 });

test('the ETL job loads good orders and sets bad ones aside', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'quern-'));
  try {
    const orders = [
      '1,2025-01-05,nok,100',
      '1,2025-01-05,nok,100',
      '2,2025-02-01,EUR,7.5',
      '3,2025-02-02,XXX,1',
      '4,soon,EUR,1',
    ];
    writeFileSync(join(folder, 'in.csv'), ['id,day,currency,amount', ...orders].join('\n'));
    expect(run([example('etl'), join(folder, 'in.csv'), folder])).toMatchObject({
      stdout: 'Loaded 2 orders, and set aside 2.\n',
      stderr: '',
    });
    expect(await new Quern().read.parquet(join(folder, 'orders')).orderBy('id').collect({ rowMode: 'array' })).toEqual([
      ['1', '2025-01-05', '8.50', '2025-01'],
      ['2', '2025-02-01', '7.50', '2025-02'],
    ]);
    expect(readFileSync(join(folder, 'rejected.csv'), 'utf8')).toContain('4,soon,EUR,1');
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test("the service answers its own query and its users'", async () => {
  const service = spawn(process.execPath, [example('service'), '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const [address] = /http:\S+/.exec(String(await once(service.stdout, 'data')));
    const ask = async (path: string, body?: string) => {
      const response = await fetch(`${address}/shops/${path}`, body ? { method: 'POST', body } : {});
      return [response.status, await response.json()];
    };
    const march = await ask('3/query', 'SELECT 3 AS month, sum(total) AS revenue FROM orders WHERE month(day) = 3');
    expect(march).toEqual([200, [{ month: 3, revenue: expect.any(Number) }]]);
    expect(await ask('3/revenue?since=2025-03-01')).toEqual(march);
    expect(await ask('4/query', 'SELECT DISTINCT shop FROM orders')).toEqual([200, [{ shop: 4 }]]);
    expect(await ask('4/query', 'TABLE orders')).toMatchObject([400, { code: 'ROW_LIMIT_EXCEEDED' }]);
    expect(await ask('4/query', 'DROP VIEW orders')).toMatchObject([400, { code: 'STATEMENT_NOT_ALLOWED' }]);
    expect(await ask('4/revenue?since=soon')).toMatchObject([400, { code: 'CAST_INVALID_INPUT' }]);
  } finally {
    service.kill();
  }
});

test('the stream reports each minute, and what came too late', () => {
  const log = [
    ['00:10', 200],
    ['01:05', 200],
    ['00:50', 503],
    ['01:20', 200],
    ['00:55', 200],
  ].map(([time, status]) => JSON.stringify({ at: `2025-01-01T09:${time}Z`, route: '/pay', status, ms: 12 }));
  const { stdout, stderr } = run([example('stream')], log.join('\n'));
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual([
    { minute: '2025-01-01T09:00:00.000Z', team: 'checkout', requests: 2, errors: 1, slowest: 12 },
    { minute: '2025-01-01T09:01:00.000Z', team: 'checkout', requests: 2, errors: 0, slowest: 12 },
  ]);
  expect(stderr).toBe(`Too late to count: ${log[4]}\n`);
});

test('the benchmark of apps runs, and its contenders agree', () => {
  const { stdout, status } = run([
    'dist/bench/apps/main.js',
    '--rows',
    '2000',
    '--runs',
    '1',
    '--filter',
    'objects|collect|function',
  ]);
  expect([status, stdout.match(/DuckDB/g).length]).toEqual([0, 4]);
});
