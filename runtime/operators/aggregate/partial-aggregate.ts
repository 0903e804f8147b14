import type { AggregateOp } from '../../../catalyst/planner/physical-plan.ts';
import { range } from '../../../core/collections.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import type { StageNode } from '../../scheduler/stage.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { Groups } from './groups.ts';

/** A table passes its groups on when they outgrow this, so that it stays in the processor's cache. */
const MAX_BYTES = 8 << 20;
const SHARE_OF_LIMIT = 1 / 128;

/** If by then it has not had this many rows for each group, it stops looking groups up. */
const MIN_ROWS_PER_GROUP = 1.3;

const MOST_LANES = 4;

interface Lane {
  readonly groups: Groups;
  rows: number;
}

/**
 * Folds as many of a task's rows together as it cheaply can. An `Expand` gives its copies of each chunk in turn, and
 * one copy may have few groups where another has many, so each gets a table of its own.
 */
export class PartialAggregator {
  private readonly lanes: readonly Lane[];

  constructor(
    { op, children: [input] }: StageNode<AggregateOp>,
    private readonly context: TaskContext,
  ) {
    const copies = input.op.kind === 'Expand' && op.keys.length > 0 ? input.op.projections.length : 1;
    this.lanes = range(copies <= MOST_LANES ? copies : 1).map(() => ({ groups: new Groups(op, context), rows: 0 }));
  }

  async *aggregate(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
    const { lanes } = this;
    const mostBytes = Math.min(MAX_BYTES, (SHARE_OF_LIMIT * this.context.task.settings.memoryLimit) / lanes.length);
    for (const lane of lanes) restart(lane);
    let turn = 0;
    for await (const chunk of chunks) {
      const lane = lanes[turn++ % lanes.length];
      const { groups } = lane;
      const { table } = groups;
      groups.find(chunk);
      groups.fold(chunk);
      lane.rows += chunk.count;
      if (!(table.isAppending || table.end > mostBytes || groups.isOverfull(false))) continue;
      yield* groups.drain();
      table.isAppending = lane.rows < MIN_ROWS_PER_GROUP * table.count;
      restart(lane);
    }
    for (const { groups } of lanes) yield* groups.drain();
  }
}

function restart(lane: Lane): void {
  lane.groups.clear();
  lane.rows = 0;
}
