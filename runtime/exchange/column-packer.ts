import type { Attribute } from '../../catalyst/expressions/expression.ts';
import type { ColumnData } from '../../core/columns/batch.ts';
import { hashingKernels } from '../../core/kernels/generated/hashing.ts';
import { Region } from '../../core/memory/arena.ts';
import { type Bounds, narrowestStorage } from '../../core/storage.ts';
import { boundsFinder } from '../vectors/bounds.ts';
import { type Chunk, Selector } from '../vectors/chunk.ts';
import type { Workspace } from '../vectors/chunk-kernel.ts';
import { ColumnBuffer } from '../vectors/column-buffer.ts';

const MAX_ENTRIES = 4096;
const SLOT_COUNT = 4 * MAX_ENTRIES;

/** A dictionary pays only if its entries repeat this often. */
const MIN_REPEATS = 4;

/** Makes one column of a block small: integers as narrow as their values, and on request text as a dictionary. */
export class ColumnPacker {
  private readonly findBounds: (chunk: Chunk) => Bounds | undefined;
  private readonly packed: ColumnBuffer;
  private readonly codes: Region;
  private readonly firsts: Region;
  private readonly slots: Region;
  private readonly selector: Selector;

  constructor(
    private readonly workspace: Workspace,
    private readonly column: Attribute,
    private readonly triesDictionary: boolean,
  ) {
    this.findBounds = boundsFinder(workspace, column);
    this.packed = new ColumnBuffer(workspace, column);
    this.selector = new Selector(workspace.arena);
    [this.codes, this.firsts, this.slots] = [0, 1, 2].map(() => new Region(workspace.arena));
  }

  /** `reordered` is the same `rows` in the order wanted. The result is valid until the next call. */
  pack(rows: Chunk, reordered: Chunk): { column: ColumnData; bounds: Bounds | undefined } {
    this.packed.clear();
    const encoded = this.triesDictionary ? this.toDictionary(rows) : undefined;
    if (encoded) return { column: encoded, bounds: undefined };
    const bounds = this.findBounds(rows);
    this.packed.append(reordered, bounds && narrowestStorage(bounds));
    return { column: this.packed.toColumn(), bounds };
  }

  /** Gives `undefined` unless the column has bytes that repeat. The result is valid until the next call. */
  toDictionary(rows: Chunk): ColumnData | undefined {
    const { storage, data, base, valid } = rows.column(this.column);
    if (storage !== 'bytes') return undefined;
    const limit = Math.min(MAX_ENTRIES, Math.floor(rows.count / MIN_REPEATS));
    const [codes, firsts] = [this.codes.reserve(2 * rows.count), this.firsts.reserve(4 * limit)];
    const slots = this.slots.reserveZeroed(2 * SLOT_COUNT);
    const size = hashingKernels().encodeDictionary(
      codes,
      firsts,
      data,
      base,
      valid,
      rows.count,
      limit,
      slots,
      SLOT_COUNT - 1,
    );
    if (size < 0) return undefined;
    this.packed.clear();
    this.packed.append(this.selector.select(rows, firsts, size));
    const wide = new Uint16Array(this.workspace.arena.heap.buffer, codes, rows.count);
    return {
      storage: 'dictionary',
      codes: size <= 256 ? new Uint8Array(wide) : wide,
      dictionary: this.packed.toColumn(),
    };
  }
}
