import {
  type ColumnStatistics,
  compareValues,
  type DataType,
  isNested,
  type Schema,
  sumOf,
  type Value,
} from '../../../core/connector/index.ts';
import type { Piece } from '../../writing/encoder.ts';
import type { GroupNote } from './encoder.ts';
import type { ChunkNote } from './pages.ts';

function statisticsOf(type: DataType, chunks: readonly ChunkNote[]): ColumnStatistics {
  const nullCount = sumOf(chunks, (chunk) => chunk.nullCount);
  const filled = chunks.filter((chunk) => chunk.nullCount < chunk.valueCount);
  if (filled.length === 0 || filled.some(({ extremes }) => !extremes)) return { nullCount };
  const bounds = filled.flatMap(({ extremes }) => (extremes ? [extremes.min, extremes.max] : [])).sort(compareValues);
  const asValue = (bound: Value): Value =>
    type.kind === 'string' ? Buffer.from(bound as Uint8Array).toString() : bound;
  return { nullCount, min: asValue(bounds[0]), max: asValue(bounds[bounds.length - 1]) };
}

/** Exact where they are given. A nested column has none, and one with a NaN has no bounds. */
export const statisticsOfFile = (
  pieces: readonly Piece<GroupNote>[],
  schema: Schema,
): (ColumnStatistics | undefined)[] =>
  schema.map(({ type }, i) =>
    isNested(type)
      ? undefined
      : statisticsOf(
          type,
          pieces.map(({ note }) => note[i][0]),
        ),
  );
