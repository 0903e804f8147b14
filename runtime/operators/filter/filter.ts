import type { FilterOp } from '../../../catalyst/planner/physical-plan.ts';
import { lazy } from '../../../core/collections.ts';
import { intersectBounds } from '../../../core/storage.ts';
import { mustSpill } from '../../executors/memory-account.ts';
import { rowsIn } from '../../scheduler/stage.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { RowBuffer } from '../../vectors/row-buffer.ts';
import { offerLookup, offerTextHint } from '../lookup.ts';
import type { Operator } from '../pipeline.ts';
import { readInput } from '../read.ts';
import { keyTest } from './key-test.ts';
import { RowFilter } from './row-filter.ts';
import type { RowTest } from './row-test.ts';

async function* filtered(
  chunks: AsyncIterable<Chunk>,
  open: () => Promise<RowFilter | undefined>,
): AsyncGenerator<Chunk> {
  const rowFilter = await open();
  if (!rowFilter) return;
  for await (const chunk of chunks) {
    const kept = rowFilter.apply(chunk);
    if (kept.count > 0) yield kept;
  }
}

export const filter: Operator<FilterOp> = ({ op: { conditions, runtimeFilters } }, [input], context) => {
  /** Says whether they fit in memory. A runtime filter only saves work, so it is not worth spilling for. */
  async function loadKeys(keys: RowBuffer, source: number): Promise<boolean> {
    for await (const chunk of readInput(context, source, false)([0])) {
      keys.append(chunk);
      if (mustSpill(context.task.settings, keys.size, false)) return false;
    }
    return true;
  }

  /** `undefined` if a join's build side is empty, so that no row can pass. */
  async function open(): Promise<RowFilter | undefined> {
    const keyTests: RowTest[] = [];
    for (const { column, source, sourceColumn, maxKeys, lookupBatchSize } of runtimeFilters) {
      if (rowsIn(context.task.inputs[source]) > maxKeys) continue;
      const arena = context.arena.child();
      const keys = new RowBuffer({ arena, timeZone: context.timeZone }, [sourceColumn]);
      if (!(await loadKeys(keys, source))) {
        arena.dispose();
        continue;
      }
      if (lookupBatchSize) offerLookup(context, { column, source, sourceColumn }, lookupBatchSize);
      else offerTextHint(context, { column, source, sourceColumn });
      if (keys.count === 0) return undefined;
      const { test, bounds } = keyTest(context, column, keys.toChunk(), sourceColumn);
      arena.dispose();
      keyTests.push(test);
      if (bounds) context.hints.set(column.id, intersectBounds(bounds, context.hints.get(column.id) ?? bounds));
    }
    return new RowFilter(context, conditions, keyTests);
  }

  const opened = lazy(open);
  return (partitions) => filtered(input(partitions), opened);
};
