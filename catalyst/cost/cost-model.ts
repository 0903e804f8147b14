import { sumOf } from '../../core/collections.ts';
import { storageOf, WIDTH } from '../../core/storage.ts';
import type { Attribute } from '../expressions/expression.ts';
import type { Partitioning } from '../planner/physical-plan.ts';

/** A number of rows, and the bytes that each takes. */
export interface Volume {
  readonly rows: number;
  readonly width: number;
}

/** Prices work in nanoseconds of one thread. The planner divides by `parallelism` where work is spread out. */
export interface CostModel {
  readonly parallelism: number;
  /** The delay of ending a stage and starting the next, whatever it moves. */
  readonly stage: number;
  scan(input: Volume): number;
  /** Filtering, projecting or emitting rows. */
  stream(rows: number): number;
  /** Writing rows to blocks and reading them back once. */
  exchange(input: Volume, kind: Partitioning['kind']): number;
  /** Bringing to one machine the rows that are spread over all of them. */
  gather(input: Volume): number;
  /** Filling a hash table, and looking `probes` rows up in it. A partitioned table is built a cache-sized part at a time. */
  hashTable(table: Volume, probes: number, isPartitioned: boolean): { build: number; probe: number };
  sort(input: Volume, limit: number | undefined): number;
}

const TYPICAL_TEXT_WIDTH = 24;
const CACHE_BYTES = 1 << 20;
const TABLE_BYTES_PER_ROW = 12;

/** A table that is not partitioned cannot spill, so one over this share of the memory limit is a last resort. */
const WHOLE_TABLE_SHARE = 1 / 8;
const OVERFLOW_PENALTY = 1000;

export function widthOf(columns: readonly Pick<Attribute, 'type'>[]): number {
  return sumOf(columns, ({ type }) => {
    const storage = storageOf(type);
    return storage === 'bytes' ? TYPICAL_TEXT_WIDTH : WIDTH[storage];
  });
}

/** For threads of one machine. */
export function threadCostModel(parallelism: number, memoryLimit = Number.POSITIVE_INFINITY): CostModel {
  return {
    parallelism,
    stage: 100_000,
    scan: ({ rows, width }) => 0.2 * rows * width,
    stream: (rows) => rows,
    exchange: ({ rows, width }, kind) => rows * (kind === 'hash' || kind === 'range' ? 3 + 0.3 * width : 0.2 * width),
    gather: () => 0,
    hashTable({ rows, width }, probes, isPartitioned) {
      const bytes = rows * (width + TABLE_BYTES_PER_ROW);
      const missPenalty = isPartitioned ? 0 : 0.6 * Math.log2(Math.max(bytes / CACHE_BYTES, 1));
      const overflows = !isPartitioned && bytes * parallelism > WHOLE_TABLE_SHARE * memoryLimit;
      return {
        build: rows * (3 + 0.1 * width + missPenalty) * (overflows ? OVERFLOW_PENALTY : 1),
        probe: probes * (2 + missPenalty),
      };
    },
    sort: ({ rows, width }, limit) => rows * (10 + (limit === undefined || limit > rows ? 40 + width : 0)),
  };
}

/** Round figures: a link of a gigabyte a second, and a few milliseconds to hand out a stage's tasks. */
const NETWORK_NANOSECONDS_PER_BYTE = 1;
const REMOTE_STAGE_DELAY = 4_000_000;

/** For several machines, where an exchange also crosses the network and a broadcast does so once for each of them. */
export function clusterCostModel(machines: number, threadsEach: number, memoryLimit?: number): CostModel {
  const local = threadCostModel(Math.round(machines * threadsEach), memoryLimit);
  if (machines === 1) return local;
  // The threads of a machine share its link.
  const transfer = ({ rows, width }: Volume, copies: number): number =>
    rows * width * copies * (1 - 1 / machines) * threadsEach * NETWORK_NANOSECONDS_PER_BYTE;
  return {
    ...local,
    stage: REMOTE_STAGE_DELAY,
    exchange: (input, kind) =>
      local.exchange(input, kind) + transfer(input, kind === 'broadcast' || kind === 'single' ? machines : 1),
    gather: (input) => transfer(input, machines),
  };
}
