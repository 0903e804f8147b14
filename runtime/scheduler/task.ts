import type { BatchTransform } from '../../catalyst/planner/physical-plan.ts';
import type { Sink } from '../../core/connector/sink.ts';
import type { Table } from '../../core/connector/table.ts';
import type { Schema } from '../../core/types.ts';
import type { TimeLimit } from '../../core/watchdog.ts';
import type { Logbook } from '../profile/task-meter.ts';
import type { Split } from './skew.ts';
import { type OutputBlock, partOf, rowRangeOf, type Stage, type StageNode } from './stage.ts';

/** Each counter has a cache line to itself. */
const COUNTER_SIZE = 64;
const COUNTERS_PER_PAGE = 64;

let [page, countersLeft] = [new SharedArrayBuffer(0), 0];

/** A word of shared memory that starts at 0. They come in pages, since each buffer is costly to collect. */
export function sharedCounter(): Int32Array {
  if (countersLeft === 0)
    [page, countersLeft] = [new SharedArrayBuffer(COUNTERS_PER_PAGE * COUNTER_SIZE), COUNTERS_PER_PAGE];
  return new Int32Array(page, --countersLeft * COUNTER_SIZE, 1);
}

/** What all the tasks of one query share. */
export interface QuerySettings {
  readonly timeZone: string;
  /** Rows in a chunk. */
  readonly batchSize: number;
  readonly memoryLimit: number;
  /** How many threads share `memoryLimit`. */
  readonly threads: number;
  /** The kibibytes in use by all the queries of one Quern. */
  readonly memoryInUse: Int32Array;
  /** Where blocks go when memory is short, and a flag that is set once one has. */
  readonly spill: { readonly folder: string; readonly isUsed: Int32Array };
  readonly timeLimit?: TimeLimit | undefined;
  /** Set to 1 to stop the query's tasks. */
  readonly cancelled: Int32Array;
}

export interface Source {
  readonly name: string;
  readonly partitions: readonly unknown[];
  /** Set if each partition of the stage is a bucket of the table: where each bucket's `partitions` end. */
  readonly bucketEnds?: readonly number[] | undefined;
  /** Set if its scans share a shelf: the id of the output that holds that. */
  readonly shelfId?: number | undefined;
  /** The URL of a module that exports `scan`, or for a task on the calling thread the table itself. */
  readonly scanner: string | Pick<Table, 'scan'>;
}

/** Where the last stage of a write puts its rows. */
export interface TaskSink {
  readonly name: string;
  /** The URL of a module that exports `write`, or for a task on the calling thread the sink itself. */
  readonly writer: string | Pick<Sink, 'write'>;
  readonly job: unknown;
  readonly schema: Schema;
  readonly batchRows?: number | undefined;
  readonly localPaths?: Sink['localPaths'];
}

/** A stage with its inputs. Its tasks share out the partitions as they go. */
export interface Task {
  /** Names the stage's output, so that its memory can be given back. */
  readonly outputId: number;
  readonly stage: Stage;
  readonly settings: QuerySettings;
  readonly sources: readonly Source[];
  /** A task that has any runs only on the calling thread. */
  readonly transforms: readonly BatchTransform[];
  /** Set if a thread must first load the users' functions that `stage` calls. */
  readonly loadsCode?: boolean | undefined;
  readonly sink?: TaskSink | undefined;
  /** Set if the query is being profiled. */
  readonly logbook?: Logbook | undefined;
  readonly inputs: readonly (readonly OutputBlock[])[];
  /** The number of partitions that the buckets of hash exchanges are read as: a power of two. */
  readonly shufflePartitions: number;
  /** Set if skewed partitions are cut up. */
  readonly split: Split | undefined;
  /** The next partition that no task has taken. */
  readonly nextPartition: Int32Array;
  /** Set if the task stops before this partition, as those of a pool's workers do. */
  readonly endPartition?: number | undefined;
  /** On a pool's worker, the URLs of the only modules that may be loaded. */
  readonly allowedModules?: readonly string[] | undefined;
}

export function partitionCount(
  { op, children }: StageNode,
  task: Pick<Task, 'sources' | 'shufflePartitions' | 'split'>,
): number {
  switch (op.kind) {
    case 'Source':
      return (task.sources[op.source].bucketEnds ?? task.sources[op.source].partitions).length;
    case 'Read':
      return op.isPartitioned ? (op.buckets ?? task.split?.slices.length ?? task.shufflePartitions) : 1;
    case 'Values':
      return 1;
    case 'Coalesce':
      return op.joinsNeighbours ? Math.min(op.buckets ?? 1, partitionCount(children[0], task)) : (op.buckets ?? 1);
    case 'Union':
      return children.reduce((count, child) => count + partitionCount(child, task), 0);
    default:
      return partitionCount(children[0], task);
  }
}

/** The rows of a block of a partitioned input that one partition of the task reads. */
export function rowsReadOf(
  { split, shufflePartitions }: Pick<Task, 'shufflePartitions' | 'split'>,
  input: number,
  block: OutputBlock,
  partition: number,
): [number, number] {
  const slice = split?.slices[partition];
  const rows = rowRangeOf(block, slice?.partition ?? partition, shufflePartitions);
  return slice && input === split?.input ? partOf(rows, slice.index, slice.count) : rows;
}
