import type { AggregateOp } from '../../../catalyst/planner/physical-plan.ts';
import { rememberingFor } from '../../../core/collections.ts';
import { mustSpill, workingSizeOf } from '../../executors/memory-account.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import { Chunk } from '../../vectors/chunk.ts';
import { paced } from '../pipeline.ts';
import { groupFinder } from './find-groups.ts';
import { chunkFolder, type FoldChunk } from './fold-kernel.ts';
import { GroupLayout } from './group-layout.ts';
import { GroupTable } from './group-table.ts';

const layoutOf = rememberingFor(
  ({ keys, aggregates }: AggregateOp) =>
    new GroupLayout(
      keys,
      aggregates.flatMap(({ state }) => state),
    ),
);

/** An aggregate's table, with the loops that fill it. */
export class Groups {
  readonly table: GroupTable;
  private readonly finder: ((chunk: Chunk) => void) | undefined;
  private readonly folder: FoldChunk;

  constructor(
    private readonly op: AggregateOp,
    private readonly context: TaskContext,
  ) {
    this.table = new GroupTable(context, op.keys, layoutOf(op));
    this.finder = op.keys.length > 0 ? groupFinder(context, op.keys, this.table, op.isStreaming) : undefined;
    this.folder = chunkFolder(context, op, this.table.layout);
  }

  clear(): void {
    this.table.clear();
    if (this.op.keys.length === 0) this.table.addEmptyGroup();
  }

  find(chunk: Chunk): void {
    this.finder?.(chunk);
  }

  /** The groups of its rows must have been found. */
  fold(chunk: Chunk): void {
    this.folder(chunk, this.table);
  }

  isOverfull(hasSpilled: boolean): boolean {
    const { op, table, context } = this;
    return op.keys.length > 0 && !op.isStreaming && mustSpill(context.task.settings, workingSizeOf(table), hasSpilled);
  }

  /** Gives the first `count` groups. */
  drain(count = this.table.count): AsyncIterable<Chunk> {
    const groups = this.table.toChunk();
    return paced(new Chunk(count, (column) => groups.column(column)).slices(this.context.batchSize), this.context);
  }
}
