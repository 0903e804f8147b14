import { type SortOrder, sortKeyOf } from '../../../catalyst/functions/scalar/sort-key.ts';
import { ascending } from '../../../catalyst/planner/ordering.ts';
import type { WindowOp } from '../../../catalyst/planner/physical-plan.ts';
import { fillOrSpill, SortedRuns } from '../../exchange/sorted-runs.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import type { StageNode } from '../../scheduler/stage.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { byPartition, type Operator } from '../pipeline.ts';
import { inExcerpts } from './excerpts.ts';
import { Windower } from './windower.ts';

/** Sorts its rows by partition and order, and gives them in that order with the columns of its functions. */
class Window {
  private readonly windower: Windower;
  private excerpter: Windower | undefined;

  constructor(
    private readonly node: StageNode<WindowOp>,
    private readonly context: TaskContext,
  ) {
    this.windower = new Windower(context, node.op, node.output);
  }

  async *run(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
    const { windower, context } = this;
    const { rows, ids } = windower;
    const { partitionBy, orders } = this.node.op;
    const newRuns = (): SortedRuns => this.runsBy(ids ? partitionBy.map(ascending) : orders);
    const runs = await fillOrSpill(context, rows, windower.keyed(chunks), newRuns, (target) => this.spill(target));
    if (!runs) yield* windower.evaluate();
    else yield* ids ? this.evaluateSpilled(runs) : this.evaluateOnePartition(runs);
  }

  private runsBy(orders: readonly SortOrder[]): SortedRuns {
    return new SortedRuns(this.context, this.windower.inputs, sortKeyOf(orders));
  }

  private async spill(runs: SortedRuns): Promise<void> {
    const { rows, ids } = this.windower;
    await runs.write([...rows.toChunk().slices(this.context.batchSize)].map((slice) => ids?.withKeys(slice) ?? slice));
    ids?.release();
  }

  private async *evaluateSpilled(runs: SortedRuns): AsyncGenerator<Chunk> {
    const { windower } = this;
    for (const pieces of runs.ranges()) {
      if (pieces.length <= 1) {
        await windower.load(runs.read(...pieces));
        yield* windower.evaluate();
        continue;
      }
      windower.rows.release();
      const partition = this.runsBy(this.node.op.orders);
      await partition.write(runs.read(...pieces));
      yield* this.evaluateOnePartition(partition);
    }
    runs.dispose();
  }

  private evaluateOnePartition(runs: SortedRuns): AsyncGenerator<Chunk> {
    const { op, output } = this.node;
    this.excerpter ??= new Windower(this.context, { ...op, partitionBy: [] }, output, true);
    return inExcerpts(op, this.excerpter, runs);
  }
}

export const window: Operator<WindowOp> = (node, [input], context) => {
  const operator = new Window(node, context);
  return byPartition((partition) => operator.run(input(partition)));
};
