import type { Relation } from '../../catalyst/syntax/relations.ts';
import { type Sink, targetExists, type WriteRequest } from '../../core/connector/sink.ts';
import { sinkFailure } from '../../runtime/executors/write-task.ts';
import { type OutputBlock, rowsIn } from '../../runtime/scheduler/stage.ts';
import type { ActionOptions, Engine, PlannedQuery } from '../engine/engine.ts';

export type WriteSettings = Pick<WriteRequest, 'mode' | 'partitionBy' | 'options'>;

export interface WriteResult {
  readonly rowCount: number;
}

/** Runs a query into a sink, which then commits all of its rows or none. */
export async function writeQuery(
  engine: Engine,
  relation: Relation,
  sink: Sink,
  settings: WriteSettings,
  options: ActionOptions = {},
): Promise<WriteResult> {
  const { name = 'the sink', batchRows } = sink;
  const { signal = new AbortController().signal } = options;
  const named = async <T>(step: () => T | Promise<T>): Promise<T> => {
    try {
      return await step();
    } catch (error) {
      signal.throwIfAborted();
      throw sinkFailure(name, error);
    }
  };

  async function write(query: PlannedQuery): Promise<WriteResult> {
    const { schema, context } = query;
    const job = await named(() => sink.begin({ ...settings, schema, timeZone: context.timeZone, signal }));
    try {
      const tasks: OutputBlock[] = [];
      const target = { name, writer: sink.module ?? sink, job, schema, batchRows, localPaths: sink.localPaths };
      for await (const task of engine.run(query, target, options)) tasks.push(task);
      signal.throwIfAborted();
      const receipts = tasks.map(({ receipt }) => receipt);
      await named(() => sink.commit(job, receipts));
      return { rowCount: rowsIn(tasks) };
    } catch (error) {
      // A failure to tidy up must not hide the reason for it.
      await Promise.allSettled([named(() => sink.abort(job))]);
      throw error;
    }
  }

  if ((settings.mode === 'error' || settings.mode === 'ignore') && (await named(() => sink.exists?.()))) {
    if (settings.mode === 'error') throw targetExists({ target: name });
    return { rowCount: 0 };
  }
  return engine.attempt(relation, options, write);
}
