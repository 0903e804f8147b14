import type { Attribute } from '../../catalyst/expressions/expression.ts';
import type { StoredColumn } from '../../core/columns/block.ts';
import { pack } from '../../core/columns/packing.ts';
import { Region } from '../../core/memory/arena.ts';
import { type Bounds, narrowestStorage } from '../../core/storage.ts';
import { boundsFinder } from '../vectors/bounds.ts';
import type { Chunk } from '../vectors/chunk.ts';
import type { Workspace } from '../vectors/chunk-kernel.ts';
import { ColumnBuffer } from '../vectors/column-buffer.ts';
import { DictionaryEncoder } from '../vectors/dictionary-encoder.ts';
import { strideOf } from '../vectors/vector.ts';

/** Makes one column of a block small: integers as narrow as their values, and for a cache encoded as well. */
export class ColumnPacker {
  private readonly findBounds: (chunk: Chunk) => Bounds | undefined;
  private readonly packed: ColumnBuffer;
  private readonly space: Region;
  private encoder: DictionaryEncoder | undefined;
  /** Once a block has needed all 64 bits, the next ones are not measured. */
  private mayNarrow = true;

  constructor(
    private readonly workspace: Workspace,
    private readonly column: Attribute,
    private readonly isForCache: boolean,
  ) {
    this.findBounds = boundsFinder(workspace, column);
    this.packed = new ColumnBuffer(workspace, column);
    this.space = new Region(workspace.arena);
  }

  /** `reordered` is the same `rows` in the order wanted. The result is valid until the next call. */
  pack(rows: Chunk, reordered: Chunk): { column: StoredColumn; bounds: Bounds | undefined } {
    this.packed.clear();
    const encoded = this.isForCache ? this.toDictionary(rows) : undefined;
    if (encoded) return { column: encoded, bounds: undefined };
    const bounds = this.isForCache || this.mayNarrow ? this.findBounds(rows) : undefined;
    const storage = bounds && narrowestStorage(bounds);
    this.mayNarrow &&= storage !== 'i64' || rows.column(this.column).storage !== 'i64';
    // The order of equal values does not matter, and it is quicker to keep it.
    const isConstant = bounds !== undefined && bounds.min === bounds.max && rows.column(this.column).valid === 0;
    this.packed.append(isConstant ? rows : reordered, storage);
    const [column, values] = [this.packed.toColumn(), this.packed.vector];
    if (!this.isForCache || !bounds) return { column, bounds };
    return {
      column: { ...column, packed: pack(values.data, rows.count, strideOf(values), bounds, this.space) },
      bounds,
    };
  }

  /** Gives `undefined` unless the column has bytes that repeat. The result is valid until the next call. */
  toDictionary(rows: Chunk): StoredColumn | undefined {
    this.encoder ??= new DictionaryEncoder(this.workspace, this.column);
    const codes = this.encoder.encode(rows);
    if (codes === undefined) return undefined;
    const { entries } = this.encoder;
    const size = entries.count;
    const { heap } = this.workspace.arena;
    const wide = new Uint16Array(heap.buffer, codes, rows.count);
    const narrow = size <= 256 ? new Uint8Array(heap.buffer, codes, rows.count) : wide;
    if (narrow !== wide) narrow.set(wide);
    const packed = pack(codes, rows.count, narrow.BYTES_PER_ELEMENT, { min: 0n, max: BigInt(size - 1) }, this.space);
    return { storage: 'dictionary', codes: narrow, dictionary: entries.toColumn(), packed };
  }
}
