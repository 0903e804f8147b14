import { once } from 'node:events';
import { lazy, type Schema, type TableOpener } from '../../core/connector/index.ts';
import { checkFeed, type Feed, microBatches } from './feed.ts';
import { objectsTable } from './objects-table.ts';

/** A feed may be readable only once, so the first query reads all of it, and its rows are kept for the others. */
export function feedTable(feed: Feed<object>, schema: Schema | undefined): TableOpener {
  checkFeed(feed);
  const read = lazy(async () => {
    const batches: object[][] = [];
    for await (const rows of microBatches(feed)) batches.push(rows);
    return objectsTable(batches.flat(), schema);
  });
  return async (context) => {
    const { signal } = context;
    const settled = new AbortController();
    const aborted = once(signal, 'abort', { signal: settled.signal }).then(() => Promise.reject(signal.reason));
    const open = await Promise.race([read(), aborted]).finally(() => settled.abort());
    return open(context);
  };
}
