import type { JoinOp } from '../../../catalyst/planner/physical-plan.ts';
import { fillOrSpill, type SortedRuns } from '../../exchange/sorted-runs.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import type { StageNode } from '../../scheduler/stage.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { byPartition, type Operator, type Pipeline } from '../pipeline.ts';
import { Joiner } from './joiner.ts';
import { joinSpilled, runsFor } from './spilled-join.ts';

class Join {
  private readonly joiner: Joiner;
  private loading: Promise<SortedRuns | undefined> | undefined;

  constructor(
    private readonly node: StageNode<JoinOp>,
    private readonly context: TaskContext,
  ) {
    this.joiner = new Joiner(node, context);
  }

  async *run(probe: Pipeline, build: Pipeline, partitions: Iterable<number>): AsyncGenerator<Chunk> {
    const { node, joiner, context } = this;
    if (node.op.isPartitioned) this.loading = this.load(build(partitions));
    this.loading ??= this.load(build([0]));
    const spilled = await this.loading;
    if (!spilled) return yield* joiner.probe(probe(partitions));
    for (const partition of partitions) yield* joinSpilled(node, joiner, spilled, probe([partition]), context);
    if (node.op.isPartitioned) spilled.dispose();
  }

  /** Gives the build side if it has gone to disk. */
  private async load(chunks: AsyncIterable<Chunk>): Promise<SortedRuns | undefined> {
    const { node, joiner, context } = this;
    joiner.rows.clear();
    const spilled = await fillOrSpill(context, joiner.rows, chunks, () => runsFor(node, 'build', context));
    if (!spilled) await joiner.index();
    const rows = spilled ? undefined : joiner.rows.toChunk();
    for (const { build } of node.op.keys) context.buildSides.set(build.id, rows);
    return spilled;
  }
}

export const join: Operator<JoinOp> = (node, [probe, build], context) => {
  const operator = new Join(node, context);
  const pipeline: Pipeline = (partitions) => operator.run(probe, build, partitions);
  return node.op.isPartitioned || node.op.keepsBuild ? byPartition(pipeline) : pipeline;
};
