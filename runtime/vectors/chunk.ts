import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { rowsKernels } from '../../core/kernels/generated/rows.ts';
import { type Arena, Region } from '../../core/memory/arena.ts';
import { sliceVector, type Vector, withRows } from './vector.ts';

/**
 * A few thousand rows on their way through a pipeline. Columns are made when first asked for, and everything is
 * valid only until the operator that gave the chunk is asked for the next.
 */
export class Chunk {
  private readonly made = new Map<number, Vector>();

  constructor(
    readonly count: number,
    private readonly make: (column: Attribute) => Vector,
  ) {}

  column(column: Attribute): Vector {
    let vector = this.made.get(column.id);
    if (!vector) {
      vector = this.make(column);
      this.made.set(column.id, vector);
    }
    return vector;
  }

  /** Pieces of at most `size` rows. Its vectors must have neither `rows` nor `codes`. */
  *slices(size: number): Generator<Chunk> {
    for (let start = 0; start < this.count; start += size) {
      yield new Chunk(Math.min(size, this.count - start), (column) => sliceVector(this.column(column), start));
    }
  }
}

/** Picks rows of chunks. It owns the lists of positions for the one chunk that it last gave. */
export class Selector {
  private readonly lists: Region[] = [];

  constructor(private readonly arena: Arena) {}

  /** The `count` rows of `input` whose positions are at `rows`. */
  select(input: Chunk, rows: number, count: number): Chunk {
    const composed = new Map<number, number>();
    return new Chunk(count, (column) => {
      const vector = input.column(column);
      if (vector.rows === 0) return withRows(vector, rows);
      let list = composed.get(vector.rows);
      if (list === undefined) {
        this.lists[composed.size] ??= new Region(this.arena);
        list = this.lists[composed.size].reserve(4 * count);
        rowsKernels().gatherRows(list, vector.rows, rows, count);
        composed.set(vector.rows, list);
      }
      return withRows(vector, list);
    });
  }
}
