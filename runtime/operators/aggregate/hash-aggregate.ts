import { sortKeyOf } from '../../../catalyst/functions/scalar/sort-key.ts';
import { ascending } from '../../../catalyst/planner/ordering.ts';
import type { AggregateOp } from '../../../catalyst/planner/physical-plan.ts';
import { rememberingFor } from '../../../core/collections.ts';
import { SortedRuns } from '../../exchange/sorted-runs.ts';
import { mustSpill, workingSizeOf } from '../../executors/memory-account.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import { Chunk } from '../../vectors/chunk.ts';
import { byPartition, type Operator, type Pipeline, paced } from '../pipeline.ts';
import { groupFinder } from './find-groups.ts';
import { chunkFolder, type FoldChunk } from './fold-kernel.ts';
import { GroupLayout } from './group-layout.ts';
import { GroupTable } from './group-table.ts';
import { lastRunSplitter } from './last-run.ts';

/** A partial aggregate passes its groups on when they outgrow this, so that its table stays in the processor's cache. */
const MAX_PARTIAL_BYTES = 8 << 20;

/** If by then it has not had this many rows for each group, it stops looking groups up. */
const MIN_ROWS_PER_GROUP = 1.3;

const layoutOf = rememberingFor(
  ({ keys, aggregates }: AggregateOp) =>
    new GroupLayout(
      keys,
      aggregates.flatMap(({ state }) => state),
    ),
);

class Aggregator {
  private readonly table: GroupTable;
  private readonly findGroups: ((chunk: Chunk) => void) | undefined;
  private readonly fold: FoldChunk;
  private readonly splitLastRun: ((chunk: Chunk) => [Chunk, Chunk]) | undefined;

  constructor(
    private readonly op: AggregateOp,
    private readonly context: TaskContext,
  ) {
    const { keys, isStreaming } = op;
    this.table = new GroupTable(context, keys, layoutOf(op));
    this.findGroups = keys.length > 0 ? groupFinder(context, keys, this.table, isStreaming) : undefined;
    this.fold = chunkFolder(context, op, this.table.layout);
    this.splitLastRun = isStreaming ? lastRunSplitter(context.arena, this.table) : undefined;
  }

  async *aggregate(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
    const { op, table, context, splitLastRun } = this;
    const partialBytes = Math.min(MAX_PARTIAL_BYTES, context.task.settings.memoryLimit / 128);
    table.clear();
    if (op.keys.length === 0) table.addEmptyGroup();
    let rows = 0;
    let runs: SortedRuns | undefined;
    for await (const chunk of chunks) {
      const groupsBefore = table.count;
      this.findGroups?.(chunk);
      if (splitLastRun && table.count > Math.max(groupsBefore, context.batchSize / 8)) {
        yield* this.passOnEnded(splitLastRun(chunk));
        continue;
      }
      this.fold(chunk, table);
      rows += chunk.count;
      const isOverfull = this.isOverfull(runs !== undefined);
      if (op.phase !== 'partial' && isOverfull) runs = await this.spill(runs);
      if (op.phase !== 'partial' || !(table.isAppending || table.end > partialBytes || isOverfull)) continue;
      yield* this.drain(table.count);
      table.isAppending = rows < MIN_ROWS_PER_GROUP * table.count;
      table.clear();
      rows = 0;
    }
    yield* runs ? this.mergeSpilled(await this.spill(runs)) : this.drain(table.count);
  }

  private isOverfull(hasSpilled: boolean): boolean {
    const { op, table, context } = this;
    return op.keys.length > 0 && !op.isStreaming && mustSpill(context.task.settings, workingSizeOf(table), hasSpilled);
  }

  private async spill(earlier: SortedRuns | undefined): Promise<SortedRuns> {
    const { keys, aggregates } = this.op;
    const columns = [...keys, ...aggregates.flatMap(({ state }) => state)];
    const runs = earlier ?? new SortedRuns(this.context, columns, sortKeyOf(keys.map(ascending)));
    await runs.write(this.drain(this.table.count));
    this.table.release();
    return runs;
  }

  /** A group's states come back in the order of their rows, which aggregates such as `first` need. */
  private async *mergeSpilled(runs: SortedRuns): AsyncGenerator<Chunk> {
    const { op, table, context } = this;
    const merge = chunkFolder(context, { ...op, phase: 'final' }, table.layout);
    for (const pieces of runs.ranges()) {
      for await (const chunk of runs.read(...pieces)) {
        this.findGroups?.(chunk);
        merge(chunk, table);
      }
      yield* this.drain(table.count);
      table.clear();
    }
    runs.dispose();
  }

  private drain(count: number): AsyncIterable<Chunk> {
    const groups = this.table.toChunk();
    return paced(new Chunk(count, (column) => groups.column(column)).slices(this.context.batchSize), this.context);
  }

  /** Gives every group but the last, which the next chunk may go on with. */
  private async *passOnEnded([before, last]: [Chunk, Chunk]): AsyncGenerator<Chunk> {
    const { table } = this;
    if (before.count > 0) this.fold(before, table);
    yield* this.drain(table.count - 1);
    table.clear();
    this.findGroups?.(last);
    this.fold(last, table);
  }
}

export const hashAggregate: Operator<AggregateOp> = ({ op }, [input], context) => {
  const aggregator = new Aggregator(op, context);
  const pipeline: Pipeline = (partitions) => aggregator.aggregate(input(partitions));
  return op.phase === 'partial' ? pipeline : byPartition(pipeline);
};
