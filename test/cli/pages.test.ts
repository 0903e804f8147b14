import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { Quern } from 'quern';
import { builtProgram, programIn } from '../support/run-program.ts';
import { LocalPool } from '../support/servers/pool.ts';
import { REDIS_SERVER } from '../support/servers/redis.ts';
import { findProgram, isAvailable } from '../support/servers/server.ts';

const executablePath = findProgram('chromium');
const hasChromium = isAvailable(executablePath, 'Chromium', 'apt-get install chromium');
const hasRedis = isAvailable(REDIS_SERVER, 'Redis', 'apt-get install redis-server');

const { cwd, write, run } = programIn('cli');
const MARKUP = '</title></pre></svg><img src=x><script>document.title=1</script>';

(hasChromium ? describe : describe.skip)('in a browser', () => {
  let browser: Browser;
  let page: Page;

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
    page = await browser.newPage();
  });
  afterAll(() => browser.close());

  test('a profile page loads nothing, keeps text as text, and marks spills', async () => {
    write('notes.csv', `id,${MARKUP}\n1,a\n`);
    const query = `SELECT max(hash(r.id, s.id)) FROM range(1500000) r JOIN range(1500000) s ON r.id * 7919 = s.id * 7919
      LEFT JOIN 'notes.csv' n ON n.id = r.id AND \`${MARKUP}\` <> '${MARKUP}' GROUP BY n.id`;
    const options = ['--profile', 'profile.html', '--memory-limit', '48MB', '--threads', '1'];
    expect(run(['sql', query, ...options])).toMatchObject({ status: 0, stderr: '' });

    const requests: string[] = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(join(cwd, 'profile.html')).href);
    expect(requests).toEqual([page.url()]);
    expect(await page.locator('img, script').count()).toBe(0);
    expect(await page.locator('pre').textContent()).toBe(query);
    expect(await page.locator('td', { hasText: MARKUP }).count()).toBeGreaterThan(0);
    expect(await page.locator('.spill').first().isVisible()).toBe(true);
  });

  (hasRedis ? test : test.skip)("a pool's page follows its workers and tasks, for this machine alone", async () => {
    const pool = await LocalPool.start(1, ['--rack', MARKUP]);
    const ui = spawn(process.execPath, [builtProgram('cli'), 'cluster', 'ui', '--redis', pool.url]);
    const quern = new Quern({ cluster: pool.url });
    const aborter = new AbortController();
    try {
      const [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(String(await once(ui.stdout, 'data'))) ?? [''];
      await page.goto(url);
      expect(await page.locator('td', { hasText: MARKUP }).count()).toBe(1);
      expect(await page.locator('.task').count()).toBe(0);

      const endless = quern.sql('SELECT max(hash(id)) FROM range(1000000000000)');
      endless.collect({ signal: aborter.signal }).catch(() => {});
      await page.locator('.lane', { hasText: pool.workers[0].id }).first().waitFor();

      const [response] = await once(get(url, { headers: { host: 'elsewhere.example' } }), 'response');
      expect(response.resume().statusCode).toBe(403);
    } finally {
      aborter.abort();
      ui.kill();
      await quern.close();
      await pool.stop();
    }
  });
});
