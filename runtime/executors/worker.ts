/** The entry point of a worker thread. */
import { deserialize } from 'node:v8';
import { parentPort } from 'node:worker_threads';
import { keepColumnIdsApart } from '../../catalyst/expressions/expression.ts';
import { getOrCreate, Recent } from '../../core/collections.ts';
import { asQuernError } from '../../core/errors.ts';
import { requestCollection, whenIdle } from '../../core/memory/reclaim.ts';
import { releaseOutput } from '../exchange/block-store.ts';
import type { Stage } from '../scheduler/stage.ts';
import { shut } from './door.ts';
import { allowOnlyModules } from './load-module.ts';
import { reservedByThread } from './memory-account.ts';
import { loadCode } from './module-functions.ts';
import { collectTask, hasUnclaimed } from './run-task.ts';
import type { Reply, Request } from './thread-pool.ts';

const MOST_STAGES = 256;

const stages = new Recent<number, Stage>(MOST_STAGES);

const reply = (message: Reply): void => parentPort?.postMessage(message);

// Other threads' blocks are freed only once this thread, which has read them, has collected its garbage too.
whenIdle(requestCollection);

parentPort?.on('message', async (request: Request) => {
  if (request.kind === 'release') return releaseOutput(request.outputId);
  const { id, door } = request;
  const { stage: packed, allowedModules } = request.task;
  if (allowedModules) allowOnlyModules(allowedModules);
  try {
    const stage = getOrCreate(stages, packed.id, () => deserialize(packed.bytes));
    if (request.task.loadsCode) await loadCode(stage);
    const task = { ...request.task, stage };
    const joins = !door || (hasUnclaimed(task) && shut(door));
    reply({ kind: 'done', id, blocks: joins ? await collectTask(task) : [] });
  } catch (error) {
    reply({ kind: 'failed', id, error: asQuernError(error).serialize() });
  }
});

keepColumnIdsApart();
reply({ kind: 'ready', reserved: reservedByThread });
