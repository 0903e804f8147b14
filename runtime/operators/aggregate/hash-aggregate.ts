import type { AggregateOp } from '../../../catalyst/planner/physical-plan.ts';
import { Chunk } from '../../vectors/chunk.ts';
import { byPartition, type Operator, type Pipeline } from '../pipeline.ts';
import { groupFinder } from './find-groups.ts';
import { foldKernel } from './fold-kernel.ts';
import { GroupLayout } from './group-layout.ts';
import { GroupTable } from './group-table.ts';
import { lastRunSplitter } from './last-run.ts';

/** A partial aggregate passes its groups on when they outgrow this, so that its table stays in the processor's cache. */
const MAX_PARTIAL_BYTES = 8 << 20;

/** If by then it has not had this many rows for each group, it stops looking groups up. */
const MIN_ROWS_PER_GROUP = 1.3;

export const hashAggregate: Operator<AggregateOp> = ({ op }, [input], context) => {
  const { keys, phase } = op;
  const layout = new GroupLayout(
    keys,
    op.aggregates.flatMap(({ state }) => state),
  );
  const table = new GroupTable(context, keys, layout);
  const partialBytes = Math.min(MAX_PARTIAL_BYTES, context.task.settings.memoryLimit / 128);
  const findGroups = keys.length > 0 ? groupFinder(context, keys, table, op.isStreaming) : undefined;
  const fold = op.aggregates.length > 0 ? foldKernel(context, op, layout) : undefined;

  async function* drain(count = table.count): AsyncGenerator<Chunk> {
    const groups = table.toChunk();
    for (const chunk of new Chunk(count, (column) => groups.column(column)).slices(context.batchSize)) {
      yield chunk;
      if (context.shouldPause) await context.pause();
    }
  }

  const splitLastRun = op.isStreaming ? lastRunSplitter(context.arena, table) : undefined;

  /** Gives every group but the last, which the next chunk may go on with. */
  async function* passOnEnded([before, last]: [Chunk, Chunk]): AsyncGenerator<Chunk> {
    if (before.count > 0) fold?.run(before, table);
    yield* drain(table.count - 1);
    table.clear();
    findGroups?.(last);
    fold?.run(last, table);
  }

  const aggregate: Pipeline = async function* (partitions) {
    table.clear();
    if (keys.length === 0) table.addEmptyGroup();
    let rows = 0;
    for await (const chunk of input(partitions)) {
      const groupsBefore = table.count;
      findGroups?.(chunk);
      if (splitLastRun && table.count > Math.max(groupsBefore, context.batchSize / 8)) {
        yield* passOnEnded(splitLastRun(chunk));
        continue;
      }
      fold?.run(chunk, table);
      rows += chunk.count;
      if (phase !== 'partial' || !(table.isAppending || table.end > partialBytes)) continue;
      yield* drain();
      table.isAppending = rows < MIN_ROWS_PER_GROUP * table.count;
      table.clear();
      rows = 0;
    }
    yield* drain();
  };
  return phase === 'partial' ? aggregate : byPartition(aggregate);
};
