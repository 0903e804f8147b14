import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { sumOf } from '../../core/collections.ts';
import { Chunk } from './chunk.ts';
import type { Workspace } from './chunk-kernel.ts';
import { ColumnBuffer } from './column-buffer.ts';

/** Keeps rows beyond the life of their chunks, by column. */
export class RowBuffer {
  count = 0;
  private readonly byId: ReadonlyMap<number, ColumnBuffer>;

  constructor(workspace: Workspace, columns: readonly Attribute[]) {
    this.byId = new Map(columns.map((column) => [column.id, new ColumnBuffer(workspace, column)]));
  }

  /** In bytes. */
  get size(): number {
    return sumOf([...this.byId.values()], (buffer) => buffer.size);
  }

  append(chunk: Chunk): void {
    for (const buffer of this.byId.values()) buffer.append(chunk);
    this.count += chunk.count;
  }

  async appendAll(chunks: AsyncIterable<Chunk>): Promise<void> {
    for await (const chunk of chunks) this.append(chunk);
  }

  clear(): void {
    for (const buffer of this.byId.values()) buffer.clear();
    this.count = 0;
  }

  /** Clears it, and gives its memory back. */
  release(): void {
    for (const buffer of this.byId.values()) buffer.release();
    this.count = 0;
  }

  has({ id }: Attribute): boolean {
    return this.byId.has(id);
  }

  bufferOf({ id }: Attribute): ColumnBuffer {
    return this.byId.get(id) as ColumnBuffer;
  }

  /** All the rows, valid until the next `append`. */
  toChunk(): Chunk {
    return new Chunk(this.count, (column) => this.bufferOf(column).vector);
  }
}
