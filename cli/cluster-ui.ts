/** `quern cluster ui`: a page of a pool's workers, queries and recent tasks, which reloads itself. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIP, isIPv6 } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { defineError, messageOf } from '../core/errors.ts';
import { type Markup, markup } from '../dataframe/explain/markup.ts';
import { cells, header, page } from '../dataframe/explain/page.ts';
import { redisUrl } from '../dataframe/options.ts';
import { type PoolStatus, poolStatus } from '../runtime/cluster/status.ts';
import { type Row, sectionsOf } from './cluster-status.ts';
import type { UiOptions } from './options.ts';
import { RecentTasks, SAMPLE_INTERVAL } from './recent-tasks.ts';
import { tlsOf } from './tls.ts';

const cannotServe = defineError('CANNOT_SERVE_PAGE', (p: { reason: string }) => `Cannot serve the page: ${p.reason}.`);

function table(rows: readonly Row[]): Markup {
  if (rows.length === 0) return markup`<p>None.</p>`;
  const lines = rows.map((row) => markup`<tr>${cells(...Object.values(row).map(String))}</tr>`);
  return markup`<table>${header(...Object.keys(rows[0]))}${lines}</table>`;
}

function describePool(status: PoolStatus, recent: RecentTasks): Markup {
  const sections = Object.entries(sectionsOf(status)).map(([title, rows]) => markup`<h2>${title}</h2>${table(rows)}`);
  return markup`<h2>The last minute</h2>${recent.draw(Date.now())}${sections}`;
}

/** Any website could point its own name at this address, and then read the page through a visitor's browser. */
function isOurName(hostHeader: string | undefined, host: string): boolean {
  const name = URL.parse(`http://${hostHeader}`)?.hostname.replace(/^\[|\]$/g, '') ?? '';
  return isIP(name) !== 0 || name === 'localhost' || name === host.toLowerCase();
}

export async function serveUi(options: UiOptions): Promise<never> {
  const { host, port } = options;
  const [url, tls] = [redisUrl('--redis', options.redis), tlsOf(options)];
  const recent = new RecentTasks();
  async function look(): Promise<Markup> {
    const status = await poolStatus(url, tls);
    recent.add(status, Date.now());
    return describePool(status, recent);
  }

  let body = await look();
  const server = createServer((request, response) => {
    if (!isOurName(request.headers.host, host)) response.writeHead(403).end('Ask for this page by its address.\n');
    else if (request.url !== '/') response.writeHead(404).end();
    else response.writeHead(200, { 'Content-Type': 'text/html', Refresh: '2' }).end(page('Pool', body));
  });
  await once(server.listen({ port: port ?? 0, host }), 'listening').catch((cause: unknown) => {
    throw cannotServe({ reason: messageOf(cause) }, { cause });
  });
  const bound = server.address() as AddressInfo;
  console.log(`The pool is shown at http://${isIPv6(host) ? `[${host}]` : host}:${bound.port}/`);
  for (;;) {
    await setTimeout(SAMPLE_INTERVAL);
    body = await look().catch((error: unknown) => markup`<p>${messageOf(error)}</p>`);
  }
}
