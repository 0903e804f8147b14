import { clamp, range } from '../../core/collections.ts';
import { type Batch, batchOfColumns, fixedValues } from '../../core/columns/batch.ts';
import type { ScanContext, Table } from '../../core/connector/table.ts';
import { countingKernels } from '../../core/kernels/generated/counting.ts';
import { Long } from '../../core/types.ts';

/** `count` numbers, from `first` on. */
interface Run {
  readonly first: bigint;
  readonly step: bigint;
  readonly count: bigint;
}

const LEAST_PARTITION_ROWS = 131_072;
const MOST_PARTITIONS = 256;

const lastOf = ({ first, step, count }: Run): bigint => first + (count - 1n) * step;

const fitsInt = (value: bigint): boolean => BigInt.asIntN(32, value) === value;

export function* scan({ partition: run, batchSize, arena }: ScanContext<Run>): Generator<Batch> {
  const { step, count } = run;
  const storage = fitsInt(run.first) && fitsInt(lastOf(run)) ? 'i32' : 'i64';
  const address = arena.allocate(8 * batchSize + 16);
  for (let done = 0n; done < count; done += BigInt(batchSize)) {
    const [first, rows] = [run.first + done * step, Math.min(batchSize, Number(count - done))];
    if (storage === 'i64') countingKernels().countLongs(address, first, step, rows);
    else countingKernels().countInts(address, Number(first), Number(BigInt.asIntN(32, step)), rows);
    yield batchOfColumns(rows, [{ storage, values: fixedValues(storage, arena.heap.buffer, address, rows) }]);
  }
}

function split({ first, step, count }: Run): Run[] {
  const pieces = clamp(Math.floor(Number(count) / LEAST_PARTITION_ROWS), 1, MOST_PARTITIONS);
  const startOf = (piece: number): bigint => (count * BigInt(piece)) / BigInt(pieces);
  return range(pieces).map((i) => ({ first: first + startOf(i) * step, step, count: startOf(i + 1) - startOf(i) }));
}

/** The numbers from `start` up to but not including `end`. `step` is not zero. */
export function rangeTable(start: bigint, end: bigint, step: bigint): Table<Run> {
  const [distance, stride] = step > 0n ? [end - start, step] : [start - end, -step];
  const whole = { first: start, step, count: distance > 0n ? (distance + stride - 1n) / stride : 0n };
  const [min, max] = step > 0n ? [start, lastOf(whole)] : [lastOf(whole), start];
  const rowCount = Number(whole.count);
  return {
    name: `range(${start}, ${end}, ${step})`,
    schema: [{ name: 'id', type: Long, nullable: false }],
    statistics: { rowCount, columns: rowCount > 0 ? [{ min, max, nullCount: 0, distinctCount: rowCount }] : [] },
    partitions: () => split(whole),
    scan,
    module: import.meta.url,
    localPaths: [],
  };
}
