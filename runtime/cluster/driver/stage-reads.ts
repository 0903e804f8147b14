import type { ScanOp } from '../../../catalyst/planner/physical-plan.ts';
import { range } from '../../../core/collections.ts';
import type { Block } from '../../../core/columns/block.ts';
import type { OutputBlock } from '../../scheduler/stage.ts';
import { rowsReadOf, type Task } from '../../scheduler/task.ts';
import type { Piece, TaskReads } from '../protocol.ts';
import { footprintOf, type Span } from './footprint.ts';
import { outputOf, type StageLineage, type TaskSlot } from './lineage.ts';
import type { Whereabouts } from './placement.ts';
import type { PoolQuery } from './pool-query.ts';

/** Which output of which query a block belongs to. */
export interface BlockOrigin {
  readonly query: PoolQuery;
  readonly task: TaskSlot;
  readonly index: number;
}

/** A partition of a cached table holds its block, of which the driver has only the header if a worker made it. */
export const remoteOf = (partition: unknown): Block['remote'] =>
  (partition as { block?: Block } | undefined)?.block?.remote;

function pieceOf({ query, task, index }: BlockOrigin, [start, end]: Span, isShared: boolean): Piece {
  const { attempt, holder } = outputOf(task);
  const address = holder?.record.address ?? query.pool.endpoint.address;
  return { holder: address, token: query.token, attempt, index, start, end, isShared };
}

/** The blocks of a stage's output, with where to fetch the rows of each that `rowsOf` gives. */
export function describeOutput(
  query: PoolQuery,
  { tasks }: StageLineage,
  rowsOf: (block: OutputBlock) => Span,
  isShared = false,
): TaskReads['inputs'][number] {
  return tasks.flatMap((task) =>
    outputOf(task).blocks.map((block, index) => {
      const { rowCount, partition, bucketEnds } = block;
      const rows = rowsOf(block);
      return {
        rowCount,
        partition,
        bucketEnds,
        piece: rows[0] < rows[1] ? pieceOf({ query, task, index }, rows, isShared) : undefined,
      };
    }),
  );
}

export const allRows = ({ rowCount }: Block): Span => [0, rowCount];

/** What the partitions of one stage read, and where that is now. */
export class StageReads {
  private readonly inputTasks: readonly TaskSlot[];

  constructor(
    private readonly query: PoolQuery,
    private readonly task: Task,
    private readonly scans: readonly ScanOp[],
    private readonly inputs: readonly StageLineage[],
  ) {
    this.inputTasks = inputs.flatMap(({ tasks }) => tasks);
  }

  needs(partitions: Span): readonly TaskSlot[] {
    const cached = this.scanned(this.task, partitions).flatMap(({ data }) => this.originOf(data)?.task ?? []);
    return cached.length > 0 ? [...this.inputTasks, ...new Set(cached)] : this.inputTasks;
  }

  whereaboutsOf(partitions: Span): Whereabouts {
    for (const { data, scan } of this.scanned(this.task, partitions)) {
      const worker = this.originOf(data)?.task.output?.holder;
      if (worker) return { worker, hosts: [] };
      const hosts = scan.table.hostsOf?.(data) ?? [];
      if (hosts.length > 0) return { hosts };
    }
    return { hosts: [] };
  }

  /** It throws if some of that has been lost. */
  describe(partitions: Span): TaskReads {
    const inputs = this.inputs.map(({ tasks }) => tasks.flatMap((task) => outputOf(task).blocks));
    const task = { ...this.task, inputs };
    const { sources, shares, wholes } = footprintOf(task, partitions);
    const shareOf =
      (input: number) =>
      (block: OutputBlock): Span => {
        const [first, end] = shares.get(input) ?? [0, 0];
        return first < end
          ? [rowsReadOf(task, input, block, first)[0], rowsReadOf(task, input, block, end - 1)[1]]
          : [0, 0];
      };
    return {
      inputs: this.inputs.map((stage, i) =>
        describeOutput(this.query, stage, wholes.has(i) ? allRows : shareOf(i), wholes.has(i)),
      ),
      scanned: task.sources.map(({ partitions: all }, i) => {
        const [first, end] = sources.get(i) ?? [0, 0];
        const partitions = all.slice(first, end).map((data) => this.describePartition(data));
        const { table, positions } = this.scans[i];
        const fields = partitions.some(({ piece }) => piece) ? table.schema : [];
        const types = fields.map(({ type }, position) => (positions.includes(position) ? type : undefined));
        return { count: all.length, first, partitions, types };
      }),
    };
  }

  private describePartition(data: unknown): { data: unknown; piece?: Piece } {
    const origin = this.originOf(data);
    if (!origin) return { data };
    return { data, piece: pieceOf(origin, allRows(outputOf(origin.task).blocks[origin.index]), false) };
  }

  private scanned(task: Task, partitions: Span): { data: unknown; scan: ScanOp }[] {
    if (this.scans.length === 0) return [];
    return [...footprintOf(task, partitions).sources].flatMap(([source, [first, end]]) =>
      range(end - first).map((i) => ({ data: task.sources[source].partitions[first + i], scan: this.scans[source] })),
    );
  }

  private originOf(partition: unknown): BlockOrigin | undefined {
    const remote = remoteOf(partition);
    return remote && this.query.borrow(remote);
  }
}
