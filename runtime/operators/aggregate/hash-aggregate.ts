import { sortKeyOf } from '../../../catalyst/functions/scalar/sort-key.ts';
import { ascending } from '../../../catalyst/planner/ordering.ts';
import type { AggregateOp } from '../../../catalyst/planner/physical-plan.ts';
import { SortedRuns } from '../../exchange/sorted-runs.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { byPartition, type Operator } from '../pipeline.ts';
import { chunkFolder } from './fold-kernel.ts';
import { Groups } from './groups.ts';
import { lastRunSplitter } from './last-run.ts';
import { PartialAggregator } from './partial-aggregate.ts';

/** Gives each group of a partition once. */
class Aggregator {
  private readonly groups: Groups;
  private readonly splitLastRun: ((chunk: Chunk) => [Chunk, Chunk]) | undefined;

  constructor(
    private readonly op: AggregateOp,
    private readonly context: TaskContext,
  ) {
    this.groups = new Groups(op, context);
    this.splitLastRun = op.isStreaming ? lastRunSplitter(context.arena, this.groups.table) : undefined;
  }

  async *aggregate(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
    const { groups, context, splitLastRun } = this;
    const { table } = groups;
    groups.clear();
    let runs: SortedRuns | undefined;
    for await (const chunk of chunks) {
      const groupsBefore = table.count;
      groups.find(chunk);
      if (splitLastRun && table.count > Math.max(groupsBefore, context.batchSize / 8)) {
        yield* this.passOnEnded(splitLastRun(chunk));
        continue;
      }
      groups.fold(chunk);
      if (groups.isOverfull(runs !== undefined)) runs = await this.spill(runs);
    }
    yield* runs ? this.mergeSpilled(await this.spill(runs)) : groups.drain();
  }

  private async spill(earlier: SortedRuns | undefined): Promise<SortedRuns> {
    const { keys, aggregates } = this.op;
    const columns = [...keys, ...aggregates.flatMap(({ state }) => state)];
    const runs = earlier ?? new SortedRuns(this.context, columns, sortKeyOf(keys.map(ascending)));
    await runs.write(this.groups.drain());
    this.groups.table.release();
    return runs;
  }

  /** A group's states come back in the order of their rows, which aggregates such as `first` need. */
  private async *mergeSpilled(runs: SortedRuns): AsyncGenerator<Chunk> {
    const { op, groups, context } = this;
    const merge = chunkFolder(context, { ...op, phase: 'final' }, groups.table.layout);
    for (const pieces of runs.ranges()) {
      for await (const chunk of runs.read(...pieces)) {
        groups.find(chunk);
        merge(chunk, groups.table);
      }
      yield* groups.drain();
      groups.clear();
    }
    runs.dispose();
  }

  /** Gives every group but the last, which the next chunk may go on with. */
  private async *passOnEnded([before, last]: [Chunk, Chunk]): AsyncGenerator<Chunk> {
    const { groups } = this;
    if (before.count > 0) groups.fold(before);
    yield* groups.drain(groups.table.count - 1);
    groups.clear();
    groups.find(last);
    groups.fold(last);
  }
}

export const hashAggregate: Operator<AggregateOp> = (node, [input], context) => {
  if (node.op.phase === 'partial') {
    const partial = new PartialAggregator(node, context);
    return (partitions) => partial.aggregate(input(partitions));
  }
  const aggregator = new Aggregator(node.op, context);
  return byPartition((partitions) => aggregator.aggregate(input(partitions)));
};
