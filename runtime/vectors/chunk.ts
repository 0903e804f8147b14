import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { getOrCreate } from '../../core/collections.ts';
import { rowsKernels } from '../../core/kernels/generated/rows.ts';
import { type Arena, Region } from '../../core/memory/arena.ts';
import { ColumnPicker } from './column-picker.ts';
import { sliceVector, type Vector, withRows } from './vector.ts';

/** Some rows of a chunk, and where to put a column's values for them. Both are made only if they are needed. */
export interface Selection {
  readonly count: number;
  /** The address of the positions. */
  rows(): number;
  picker(column: Attribute): ColumnPicker;
}

/** Makes a column for just a selection of a chunk's rows, if that is cheaper than making all of it. */
export type PickRows = (column: Attribute, selection: Selection) => Vector | undefined;

/**
 * A few thousand rows on their way through a pipeline. Columns are made when first asked for, and everything is
 * valid only until the operator that gave the chunk is asked for the next.
 */
export class Chunk {
  private readonly made = new Map<number, Vector>();

  constructor(
    readonly count: number,
    private readonly make: (column: Attribute) => Vector,
    readonly pick?: PickRows,
  ) {}

  column(column: Attribute): Vector {
    let vector = this.made.get(column.id);
    if (!vector) {
      vector = this.make(column);
      this.made.set(column.id, vector);
    }
    return vector;
  }

  has(column: Attribute): boolean {
    return this.made.has(column.id);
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
  private readonly pickers = new Map<number, ColumnPicker>();
  private pickedRows: Region | undefined;

  constructor(private readonly arena: Arena) {}

  /** The `count` rows of `input` whose positions are at `rows`. */
  select(input: Chunk, rows: number, count: number): Chunk {
    const composed = new Map<number, number>();
    const selection: Selection = { count, rows: () => rows, picker: this.picker };
    const make = (column: Attribute): Vector => {
      const picked = input.has(column) ? undefined : input.pick?.(column, selection);
      if (picked) return picked;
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
    };
    const pick: PickRows = (column, inner) =>
      input.has(column) ? undefined : input.pick?.(column, { ...inner, rows: () => this.within(rows, inner) });
    return new Chunk(count, make, input.pick && pick);
  }

  private readonly picker = ({ id }: Attribute): ColumnPicker =>
    getOrCreate(this.pickers, id, () => new ColumnPicker(this.arena));

  private within(rows: number, inner: Selection): number {
    this.pickedRows ??= new Region(this.arena);
    rowsKernels().gatherRows(this.pickedRows.reserve(4 * inner.count), rows, inner.rows(), inner.count);
    return this.pickedRows.address;
  }
}
