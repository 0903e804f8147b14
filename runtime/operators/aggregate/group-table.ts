import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import { nextPowerOfTwo } from '../../../core/collections.ts';
import { hashingKernels } from '../../../core/kernels/generated/hashing.ts';
import { Region } from '../../../core/memory/arena.ts';
import { Scratch } from '../../../core/memory/scratch.ts';
import { Chunk } from '../../vectors/chunk.ts';
import type { Workspace } from '../../vectors/chunk-kernel.ts';
import { randomBelow, SAMPLED_ROWS } from '../slot-hash.ts';
import { CodeIndex } from './code-index.ts';
import { type GroupLayout, HASH_OFFSET, NEXT_OFFSET } from './group-layout.ts';

const LONGEST_CHAIN = 64;

/**
 * A chained hash table of groups. Entries lie side by side in the order in which they were made, and refer to each
 * other by offset, where 0 is none.
 */
export class GroupTable {
  readonly entries: Region;
  readonly heads: Region;
  /** Holds the byte strings of keys and states. */
  readonly strings: Scratch;
  readonly codes: CodeIndex;
  /** The entry of each row of the current chunk. */
  readonly found: Region;
  /** The positions of the rows whose entry has yet to be found. */
  readonly missed: Region;
  missedCount = 0;
  /** The offset after the last entry. */
  end: number;
  mask = 0;
  /** Set once keys have collided too often. */
  salt: bigint | undefined;
  /** Each row becomes a group of its own, without a look-up. */
  isAppending = false;

  constructor(
    workspace: Workspace,
    keys: readonly Attribute[],
    readonly layout: GroupLayout,
  ) {
    const { arena } = workspace;
    [this.entries, this.heads, this.found, this.missed] = [0, 1, 2, 3].map(() => new Region(arena));
    this.codes = new CodeIndex(workspace, keys);
    this.strings = new Scratch(arena);
    this.end = layout.width;
  }

  get count(): number {
    return this.end / this.layout.width - 1;
  }

  /** In bytes. */
  get size(): number {
    return this.end + this.strings.size;
  }

  /** Clears it, and gives its memory back. */
  release(): void {
    this.mask = 0;
    this.clear();
    this.entries.release();
    this.heads.release();
  }

  /** Keeps the table's size, which the next rows are likely to need too. */
  clear(): void {
    this.end = this.layout.width;
    this.codes.clear();
    this.strings.reset();
    if (this.mask > 0 && !this.isAppending) this.heads.reserveZeroed(4 * (this.mask + 1));
  }

  /** Makes room for each of `rows` more rows to be a new group. */
  reserve(rows: number): void {
    this.found.reserve(4 * rows);
    this.missed.reserve(4 * rows);
    this.entries.reserve(this.end + rows * this.layout.width, this.count > 0 ? this.end : 0);
    // A guess reads the keys at offset 0 for an empty slot.
    if (this.count === 0) this.entries.reserveZeroed(this.end);
    if (this.isAppending || (this.mask > 0 && 2 * this.count + rows <= this.mask)) return;
    this.mask = nextPowerOfTwo(4 * this.count + 2 * rows) - 1;
    this.relink();
  }

  /** Whether the groups that were found for the current chunk of `rows` lie in chains too long to be chance. */
  hasLongChains(rows: number): boolean {
    const { view } = this.entries.arena.heap;
    const field = (entry: number, offset: number): number =>
      view.getUint32(this.entries.address + entry + offset, true);
    for (let sample = 0; sample < SAMPLED_ROWS && this.count > LONGEST_CHAIN; sample++) {
      const hash = field(view.getUint32(this.found.address + 4 * randomBelow(rows), true), HASH_OFFSET);
      let entry = view.getUint32(this.heads.address + 4 * (hash & this.mask), true);
      for (let length = 0; entry !== 0; entry = field(entry, NEXT_OFFSET)) if (++length > LONGEST_CHAIN) return true;
    }
    return false;
  }

  /** Makes the chains anew, by the hashes that the entries hold. */
  relink(): void {
    hashingKernels().relinkEntries(
      this.heads.reserveZeroed(4 * (this.mask + 1)),
      this.mask,
      this.entries.address,
      this.layout.width,
      this.end,
    );
  }

  /** Makes the one group of an aggregate without keys. */
  addEmptyGroup(): void {
    this.end += this.layout.width;
    this.entries.reserveZeroed(this.end);
  }

  toChunk(): Chunk {
    return new Chunk(this.count, (column) => this.layout.vector(column, this.entries.address + this.layout.width));
  }
}
