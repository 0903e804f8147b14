import {
  type Batch,
  type Block,
  BlockReader,
  type Bounds,
  type ColumnBounds,
  type ColumnStatistics,
  compareValues,
  type DataType,
  distinctCountOf,
  hasNullsIn,
  isBigintType,
  mayMatch,
  mergeSketch,
  range,
  type ScanContext,
  type Schema,
  SKETCH_SIZE,
  sumOf,
  type Table,
  type Value,
} from '../../core/connector/index.ts';

/** A block with the least and greatest value of each integer column, and a sketch of each column's values. */
export interface CachedBlock extends Block {
  readonly bounds?: readonly (Bounds | undefined)[] | undefined;
  readonly sketches?: readonly Uint8Array[] | undefined;
}

/** A table of few blocks is scanned in smaller pieces, so that threads get equal shares. */
const FEW_BLOCKS = 8;
const PIECE_ROWS = 32_768;

interface Partition {
  readonly block: Block;
  readonly start: number;
  readonly end: number;
  /** Only for the columns that the scan reads, by position in the schema. */
  readonly bounds: Readonly<Record<number, ColumnBounds>>;
}

export function* scan({
  partition: { block, start, end, bounds },
  columns,
  hints,
  batchSize,
  arena,
}: ScanContext<Partition>): Generator<Batch> {
  if (!hints.every((hint) => mayMatch(hint, (column) => bounds[column] ?? {}))) return;
  const reader = new BlockReader(block, arena);
  for (let first = start; first < end; first += batchSize) {
    const last = Math.min(first + batchSize, end);
    yield { rowCount: last - first, column: (index) => reader.column(columns[index], [first, last]) };
  }
}

function boundsIn(block: CachedBlock, index: number, type: DataType): ColumnBounds {
  const bounds = block.bounds?.[index];
  const asValue = (bound: bigint): Value => (isBigintType(type) ? bound : Number(bound));
  return {
    min: bounds && asValue(bounds.min),
    max: bounds && asValue(bounds.max),
    hasNulls: hasNullsIn(block, index),
  };
}

function statisticsOf(
  blocks: readonly CachedBlock[],
  index: number,
  bounds: readonly ColumnBounds[],
): ColumnStatistics {
  const ends = bounds
    .flatMap(({ min, max }) => (min === undefined || max === undefined ? [] : [min, max]))
    .sort(compareValues);
  const sketches = blocks.flatMap((block) => block.sketches?.[index] ?? []);
  const merged = sketches.reduce(mergeSketch, new Uint8Array(SKETCH_SIZE));
  return {
    min: ends[0],
    max: ends.at(-1),
    nullCount: bounds.some((each) => each.hasNulls) ? undefined : 0,
    distinctCount:
      sketches.length === blocks.length
        ? distinctCountOf(
            merged,
            sumOf(blocks, (block) => block.rowCount),
          )
        : undefined,
  };
}

/** Rows held in shared memory, which any thread can scan. Blocks that a filter rules out by their bounds are skipped. */
export function cachedTable(name: string, schema: Schema, blocks: readonly CachedBlock[]): Table<Partition> {
  const bounds = schema.map(({ type }, index) => blocks.map((block) => boundsIn(block, index, type)));
  const statistics = schema.map((_, index) => statisticsOf(blocks, index, bounds[index]));
  return {
    name: `cached ${name}`,
    schema: schema.map((field, index) => ({ ...field, nullable: statistics[index].nullCount !== 0 })),
    statistics: { rowCount: sumOf(blocks, (block) => block.rowCount), columns: statistics },
    pushdown: () => 'inexact',
    partitions: ({ columns, filters }) =>
      blocks.flatMap(({ rowCount, bytes, file, remote }, i) => {
        if (!filters.every((filter) => mayMatch(filter, (column) => bounds[column][i]))) return [];
        const known = Object.fromEntries(columns.map((column) => [column, bounds[column][i]]));
        const pieces = blocks.length < FEW_BLOCKS ? Math.ceil(rowCount / PIECE_ROWS) : 1;
        const boundary = (piece: number): number => Math.round((piece * rowCount) / pieces);
        const block = { rowCount, bytes, file, remote };
        return range(pieces).map((piece) => ({
          block,
          start: boundary(piece),
          end: boundary(piece + 1),
          bounds: known,
        }));
      }),
    scan,
    module: import.meta.url,
    localPaths: blocks.every(({ remote }) => remote) ? [] : undefined,
  };
}
