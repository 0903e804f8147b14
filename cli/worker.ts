import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { invalidArgument, messageOf } from '../core/errors.ts';
import { escapeControls } from '../core/values/exact-text.ts';
import { redisUrl, settingsOf } from '../dataframe/options.ts';
import { holdingProcess } from '../runtime/cluster/heartbeat.ts';
import { PoolWorker } from '../runtime/cluster/worker/pool-worker.ts';
import type { WorkerOptions } from './options.ts';
import { tlsOf } from './tls.ts';

const log = (line: string): void => console.error(escapeControls(line));

/** A module that cannot be loaded stops the worker now, and not each task later. */
async function loadedUrlOf(path: string): Promise<string> {
  const url = pathToFileURL(path).href;
  await import(url).catch((cause) => {
    throw invalidArgument({ detail: `'${path}' cannot be loaded: ${messageOf(cause)}` }, { cause });
  });
  return url;
}

async function work(worker: PoolWorker, threads: number, graceSeconds: number): Promise<void> {
  const stopped = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  await worker.start();
  log(`Worker ${worker.id} is ready at ${worker.address}, with ${threads} ${threads === 1 ? 'thread' : 'threads'}.`);
  await stopped;
  log('Draining.');
  await worker.drain(1000 * graceSeconds);
}

export async function runWorker(options: WorkerOptions): Promise<void> {
  const { threads, memoryLimit, tempFolder } = settingsOf(options);
  const worker = new PoolWorker({
    ...options,
    url: redisUrl('--redis', options.redis),
    tls: tlsOf(options),
    modules: await Promise.all((options.load ?? []).map(loadedUrlOf)),
    threads,
    memoryLimit,
    tempFolder,
    log,
  });
  await holdingProcess(work(worker, threads, options.grace));
  // BullMQ waits for ever to close a connection to a Redis that is away.
  process.exit();
}
