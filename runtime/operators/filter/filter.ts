import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import type { FilterOp } from '../../../catalyst/planner/physical-plan.ts';
import { lazy } from '../../../core/collections.ts';
import { type Bounds, intersectBounds } from '../../../core/storage.ts';
import { mustSpill } from '../../executors/memory-account.ts';
import { rowsIn } from '../../scheduler/stage.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { RowBuffer } from '../../vectors/row-buffer.ts';
import { offerLookup, offerTextHint } from '../lookup.ts';
import type { Operator } from '../pipeline.ts';
import { readInput } from '../read.ts';
import { KeyTest } from './key-test.ts';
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

function narrow(hints: Map<number, Bounds>, { id }: Attribute, bounds: Bounds | undefined): void {
  if (bounds) hints.set(id, intersectBounds(bounds, hints.get(id) ?? bounds));
}

export const filter: Operator<FilterOp> = ({ op }, [input], context) => {
  const { conditions, runtimeFilters, bucketFilters } = op;
  const bucketTests = bucketFilters.map(({ column, sourceColumn }) => new KeyTest(context, column, sourceColumn));
  const lastingHints = new Map<number, Bounds>();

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
      const test = new KeyTest(context, column, sourceColumn);
      narrow(lastingHints, column, test.load(keys.toChunk()));
      arena.dispose();
      keyTests.push(test);
    }
    return new RowFilter(context, conditions, [...keyTests, ...bucketTests]);
  }

  const opened = lazy(open);

  /** A join further up has loaded the build side of the bucket that is about to be scanned. */
  async function start(): Promise<RowFilter | undefined> {
    const rowFilter = await opened();
    const hints = new Map(lastingHints);
    for (const [i, { column, sourceColumn, maxKeys, rows }] of bucketFilters.entries()) {
      if (!rowFilter?.uses(bucketTests[i])) continue;
      const keys = context.buildSides.get(sourceColumn.id);
      narrow(hints, column, bucketTests[i].load(keys?.count && keys.count <= maxKeys ? keys : undefined, rows));
    }
    for (const { column } of [...runtimeFilters, ...bucketFilters]) context.hints.set(column.id, hints.get(column.id));
    return rowFilter;
  }

  return (partitions) => filtered(input(partitions), start);
};
