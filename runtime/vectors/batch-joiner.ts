import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { getOrCreate, sumOf } from '../../core/collections.ts';
import type { Batch } from '../../core/columns/batch.ts';
import { BatchLoader } from './batch-loader.ts';
import { Chunk } from './chunk.ts';
import type { Workspace } from './chunk-kernel.ts';
import { ColumnBuffer } from './column-buffer.ts';
import type { Vector } from './vector.ts';

/** By this size, what a chunk costs whatever its rows no longer counts. */
const MAX_JOINED_ROWS = 8192;

/** Turns batches into chunks, with small ones joined: a partition has only a sliver of each block of a shuffle. */
export class BatchJoiner {
  private readonly loader: BatchLoader;
  private readonly buffers = new Map<number, ColumnBuffer>();

  constructor(
    private readonly workspace: Workspace,
    columns: readonly Attribute[],
    private readonly chunkSize: number,
  ) {
    this.loader = new BatchLoader(workspace.arena, columns, chunkSize);
  }

  /** The batches must all stay valid. */
  *chunks(batches: Iterable<Batch>): Generator<Chunk> {
    const [small, most] = [[] as Batch[], Math.min(MAX_JOINED_ROWS, this.chunkSize)];
    let rows = 0;
    for (const batch of batches) {
      if (rows + batch.rowCount > most) {
        yield* this.join(small.splice(0));
        rows = 0;
      }
      small.push(batch);
      rows += batch.rowCount;
    }
    yield* this.join(small);
  }

  private join(batches: readonly Batch[]): Iterable<Chunk> {
    if (batches.length <= 1) return batches.length === 0 ? [] : this.loader.chunks(batches[0]);
    const count = sumOf(batches, ({ rowCount }) => rowCount);
    return [new Chunk(count, (column) => this.joinColumn(batches, column))];
  }

  private joinColumn(batches: readonly Batch[], column: Attribute): Vector {
    const position = this.loader.positionOf(column);
    const buffer = getOrCreate(this.buffers, position, () => new ColumnBuffer(this.workspace, column));
    buffer.clear();
    for (const batch of batches) {
      if (buffer.appendAsItIs(batch.column(position))) continue;
      for (const chunk of this.loader.chunks(batch)) buffer.append(chunk);
    }
    return buffer.vector;
  }
}
