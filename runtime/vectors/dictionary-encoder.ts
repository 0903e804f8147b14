import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { hashingKernels } from '../../core/kernels/generated/hashing.ts';
import { Region } from '../../core/memory/arena.ts';
import { type Chunk, Selector } from './chunk.ts';
import type { Workspace } from './chunk-kernel.ts';
import { ColumnBuffer } from './column-buffer.ts';

const MAX_ENTRIES = 4096;
const SLOT_COUNT = 4 * MAX_ENTRIES;

/** A dictionary pays only if its entries repeat this often. */
const MIN_REPEATS = 4;

/** Finds the few distinct strings of a column that has many rows. */
export class DictionaryEncoder {
  readonly entries: ColumnBuffer;
  private readonly codes: Region;
  private readonly firsts: Region;
  private readonly slots: Region;
  private readonly selector: Selector;

  constructor(
    workspace: Workspace,
    private readonly column: Attribute,
  ) {
    this.entries = new ColumnBuffer(workspace, column);
    this.selector = new Selector(workspace.arena);
    [this.codes, this.firsts, this.slots] = [0, 1, 2].map(() => new Region(workspace.arena));
  }

  /**
   * Fills `entries`, and gives the address of a 16-bit code for each row; or `undefined` unless the column has bytes
   * that repeat. Its vector must be contiguous.
   */
  encode(rows: Chunk): number | undefined {
    const { storage, data, base, valid } = rows.column(this.column);
    if (storage !== 'bytes') return undefined;
    const limit = Math.min(MAX_ENTRIES, Math.floor(rows.count / MIN_REPEATS));
    const [codes, firsts] = [this.codes.reserve(2 * rows.count), this.firsts.reserve(4 * limit)];
    const slots = this.slots.reserveZeroed(2 * SLOT_COUNT);
    const { encodeDictionary } = hashingKernels();
    const size = encodeDictionary(codes, firsts, data, base, valid, rows.count, limit, slots, SLOT_COUNT - 1);
    if (size < 0) return undefined;
    this.entries.clear();
    this.entries.append(this.selector.select(rows, firsts, size));
    return codes;
  }
}
