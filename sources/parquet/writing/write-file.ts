import {
  type Arena,
  type Batch,
  type ColumnStatistics,
  compareValues,
  type DataType,
  isNested,
  type Schema,
  sumOf,
  type Value,
} from '../../../core/connector/index.ts';
import { FileWriter } from '../../writing/file-writer.ts';
import type { WriteOptions } from '../../writing/options.ts';
import { encoderFor } from './encoder.ts';
import type { ChunkNote } from './pages.ts';

export interface ParquetFile {
  readonly size: number;
  readonly rowCount: number;
  /** Exact where they are given. A nested column has none, and one with a NaN has no bounds. */
  readonly columns: readonly (ColumnStatistics | undefined)[];
}

function statisticsOf(type: DataType, chunks: readonly ChunkNote[]): ColumnStatistics {
  const nullCount = sumOf(chunks, (chunk) => chunk.nullCount);
  const filled = chunks.filter((chunk) => chunk.nullCount < chunk.valueCount);
  if (filled.length === 0 || filled.some(({ extremes }) => !extremes)) return { nullCount };
  const bounds = filled.flatMap(({ extremes }) => (extremes ? [extremes.min, extremes.max] : [])).sort(compareValues);
  const asValue = (bound: Value): Value =>
    type.kind === 'string' ? Buffer.from(bound as Uint8Array).toString() : bound;
  return { nullCount, min: asValue(bounds[0]), max: asValue(bounds[bounds.length - 1]) };
}

/** Writes a new file, with a row group for each batch. */
export async function writeParquetFile(
  path: string,
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  { schema, arena, options = {} }: { schema: Schema; arena: Arena; options?: WriteOptions },
): Promise<ParquetFile> {
  const writer = new FileWriter(path, await encoderFor({ schema, options }));
  for await (const batch of batches) writer.add(batch, arena);
  const { size, rowCount, pieces } = writer.finish();
  const columns = schema.map(({ type }, i) =>
    isNested(type)
      ? undefined
      : statisticsOf(
          type,
          pieces.map(({ note }) => note[i][0]),
        ),
  );
  return { size, rowCount, columns };
}
