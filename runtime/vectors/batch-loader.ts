import type { Attribute } from '../../catalyst/expressions/expression.ts';
import {
  type Batch,
  type ColumnData,
  type DictionaryColumn,
  type FlatColumn,
  lengthOf,
} from '../../core/columns/batch.ts';
import { type Arena, Region } from '../../core/memory/arena.ts';
import { WIDTH } from '../../core/storage.ts';
import { Chunk, type PickRows } from './chunk.ts';
import { pickingShareOf, rowElementsOf } from './column-picker.ts';
import { type Dictionary, flatVector, type Vector, withCodes } from './vector.ts';

/** A smaller chunk is copied in no time, and one layout for its columns means less to compile. */
const MIN_PICKED_FROM = 4096;

/** The address of `size` bytes of `view` from `offset`: in place if they are in the heap, and otherwise a copy's. */
function place(region: Region, view: ArrayBufferView, offset: number, size: number): number {
  const { heap } = region.arena;
  if (heap.holds(view)) return view.byteOffset + offset;
  const address = region.reserve(size);
  heap.write(address, new Uint8Array(view.buffer, view.byteOffset + offset, size));
  return address;
}

/** Brings rows of one column into the heap. */
class ColumnLoader {
  private readonly data: Region;
  private readonly bytes: Region;
  private readonly valid: Region;
  private readonly codes: Region;
  private loaded: { source: FlatColumn; entries: Vector; dictionary: Dictionary } | undefined;

  constructor(arena: Arena) {
    [this.data, this.bytes, this.valid, this.codes] = [0, 1, 2, 3].map(() => new Region(arena));
  }

  load(column: ColumnData, start: number, count: number): Vector {
    if (column.storage !== 'dictionary') {
      this.loaded = undefined;
      return this.loadFlat(column, start, count);
    }
    const width = column.codes.BYTES_PER_ELEMENT;
    return this.withEntries(column, place(this.codes, column.codes, start * width, count * width));
  }

  /** The column, with its codes at the address `codes`. */
  withEntries(column: DictionaryColumn, codes: number): Vector {
    const source = column.dictionary;
    if (this.loaded?.source !== source) {
      const size = lengthOf(source);
      this.loaded = { source, entries: this.loadFlat(source, 0, size), dictionary: { size } };
    }
    return withCodes(this.loaded.entries, this.loaded.dictionary, codes, column.codes.BYTES_PER_ELEMENT as 1 | 2 | 4);
  }

  private loadFlat(column: FlatColumn, start: number, count: number): Vector {
    const valid = column.valid ? place(this.valid, column.valid, start, count) : 0;
    if (column.storage !== 'bytes') {
      const width = WIDTH[column.storage];
      return flatVector(column.storage, place(this.data, column.values, start * width, count * width), valid);
    }
    const [first, end] = [column.offsets[start], column.offsets[start + count]];
    const base = place(this.bytes, column.bytes, first, end - first) - first;
    return flatVector('bytes', place(this.data, column.offsets, 4 * start, 4 * (count + 1)), valid, base);
  }
}

/** Turns batches into chunks. A column is fetched and copied only if an operator asks for it, and perhaps only in part. */
export class BatchLoader {
  private readonly positions: ReadonlyMap<number, number>;
  private readonly loaders: ColumnLoader[] = [];

  constructor(
    private readonly arena: Arena,
    columns: readonly Attribute[],
    private readonly chunkSize: number,
  ) {
    this.positions = new Map(columns.map(({ id }, position) => [id, position]));
  }

  *chunks(batch: Batch): Generator<Chunk> {
    const end = batch.rowCount;
    const { heap } = this.arena;
    const fetched: ColumnData[] = [];
    const fetch = (column: Attribute): ColumnData => {
      const position = this.positionOf(column);
      fetched[position] ??= batch.column(position);
      return fetched[position];
    };
    for (let start = 0; start < end; start += this.chunkSize) {
      const count = Math.min(this.chunkSize, end - start);
      const pick: PickRows = (column, selection) => {
        const data = fetch(column);
        if (count < MIN_PICKED_FROM || selection.count > pickingShareOf(data) * count) return undefined;
        if (heap.holds(rowElementsOf(data))) return undefined;
        const [picker, address] = [selection.picker(column), selection.rows()];
        const rows = new Uint32Array(heap.buffer, address, selection.count);
        if (data.storage !== 'dictionary') return picker.pick(data, start, rows);
        return this.loaderOf(column).withEntries(data, picker.pickCodes(data.codes, start, rows));
      };
      yield new Chunk(count, (column) => this.loaderOf(column).load(fetch(column), start, count), pick);
    }
  }

  positionOf({ id }: Attribute): number {
    return this.positions.get(id) as number;
  }

  private loaderOf(column: Attribute): ColumnLoader {
    const position = this.positionOf(column);
    this.loaders[position] ??= new ColumnLoader(this.arena);
    return this.loaders[position];
  }
}
