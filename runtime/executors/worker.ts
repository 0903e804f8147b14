/** The entry point of a worker thread. */
import { parentPort } from 'node:worker_threads';
import { asQuernError } from '../../core/errors.ts';
import { releaseOutput } from '../exchange/block-store.ts';
import { reservedByThread } from './memory-account.ts';
import { collectTask } from './run-task.ts';
import type { Reply, Request } from './thread-pool.ts';

const reply = (message: Reply): void => parentPort?.postMessage(message);

parentPort?.on('message', async (request: Request) => {
  if (request.kind === 'release') return releaseOutput(request.outputId);
  const { outputId } = request.task;
  try {
    reply({ kind: 'done', outputId, blocks: await collectTask(request.task) });
  } catch (error) {
    reply({ kind: 'failed', outputId, error: asQuernError(error).serialize() });
  }
});

reply({ kind: 'ready', reserved: reservedByThread });
