import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import type { Kept } from '../../../catalyst/planner/physical-plan.ts';
import { rowsKernels } from '../../../core/kernels/generated/rows.ts';
import { type Arena, Region } from '../../../core/memory/arena.ts';
import { Chunk, Selector } from '../../vectors/chunk.ts';
import { flatVector, NULL_VECTOR } from '../../vectors/vector.ts';

/** Remembers which rows of one side of a join have matched, and gives those that the join keeps on their own. */
export class MatchFlags {
  private readonly flags: Region;
  private readonly positions: Region;
  private readonly selector: Selector;

  constructor(
    private readonly arena: Arena,
    private readonly kept: NonNullable<Kept>,
    /** The other side's columns are NULL. */
    private readonly ownIds: ReadonlySet<number>,
    private readonly mark: Attribute | undefined,
  ) {
    [this.flags, this.positions, this.selector] = [new Region(arena), new Region(arena), new Selector(arena)];
  }

  reset(count: number, matched = false): void {
    this.arena.heap.fill(this.flags.reserve(count), count, Number(matched));
  }

  set(rows: number, count: number): void {
    rowsKernels().flagRows(this.flags.address, rows, count);
  }

  /** The flags of the first `count` rows, in place. */
  view(count: number): Uint8Array {
    const address = this.flags.reserve(count);
    return this.arena.heap.bytes.subarray(address, address + count);
  }

  /** What the join gives for `rows`, which start at flag `first`. It may be no rows. */
  keptOf(rows: Chunk, first = 0): Chunk {
    const flags = this.flags.address + first;
    if (this.kept === 'marked')
      return new Chunk(rows.count, (column) =>
        column.id === this.mark?.id ? flatVector('i8', flags) : rows.column(column),
      );
    const positions = this.positions.reserve(4 * rows.count);
    const count = rowsKernels().selectFlagged(positions, flags, Number(this.kept === 'matched'), rows.count);
    const kept = count === rows.count ? rows : this.selector.select(rows, positions, count);
    return new Chunk(count, (column) => (this.ownIds.has(column.id) ? kept.column(column) : NULL_VECTOR));
  }
}
