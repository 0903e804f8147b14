import { storeCell } from '../../catalyst/codegen/cells.ts';
import type { Bytes } from '../../catalyst/codegen/sql-value.ts';
import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { type ColumnData, type FlatColumn, fixedValues, lengthOf } from '../../core/columns/batch.ts';
import { limitExceeded } from '../../core/errors.ts';
import { Region } from '../../core/memory/arena.ts';
import { type FixedStorage, isIntegerStorage, type Storage, storageOf, WIDTH } from '../../core/storage.ts';
import { I32 } from '../../core/wasm/binary.ts';
import { Chunk } from './chunk.ts';
import { ChunkKernel, type Frame, type Workspace } from './chunk-kernel.ts';
import { flatVector, isContiguous, type Vector } from './vector.ts';
import { elementAddress } from './vector-reader.ts';

const MAX_BYTES = 2 ** 31 - 1;

interface Target {
  readonly data: number;
  readonly valid: number;
  readonly base: number;
  /** Where the next string goes, from `base`. */
  readonly end: number;
}

function buildCopy({ g, bind, forEachRow }: Frame<Target>, column: Attribute, storage: Storage): undefined {
  const data = bind(I32, (target) => target.data);
  const end = g.variable(bind(I32, (target) => target.end));
  forEachRow((row, index) => {
    const { isNull, payload } = row.evaluate(column);
    if (isNull) g.store('u8', bind(I32, (target) => target.valid).add(index), isNull.not());
    if (storage !== 'bytes') return storeCell(storage, elementAddress(data, index, WIDTH[storage]), payload);
    const { start, length } = payload as Bytes;
    g.copyLoosely(bind(I32, (target) => target.base).add(end), start, length);
    end.increment(length);
    g.store('i32', elementAddress(data, index, 4), end, 4);
  });
}

function buildMeasure({ g, forEachRow }: Frame<undefined>, column: Attribute) {
  const total = g.variable(g.i64(0));
  forEachRow((row) => total.increment((row.evaluate(column).payload as Bytes).length.extendU()));
  return { result: total.min(MAX_BYTES + 1).wrap() };
}

/** Collects the values of one column, side by side. Integers stay as narrow as they came. */
export class ColumnBuffer {
  count = 0;
  private storage: Storage;
  private hasNulls = false;
  private byteCount = 0;
  private data: Region;
  private readonly bytes: Region;
  private readonly valid: Region;
  private readonly copiers = new Map<Storage, ChunkKernel<Target>>();
  private measurer: ChunkKernel<undefined> | undefined;

  constructor(
    private readonly workspace: Workspace,
    readonly column: Attribute,
  ) {
    [this.data, this.bytes, this.valid] = [0, 1, 2].map(() => new Region(workspace.arena));
    this.storage = this.narrowest;
  }

  private get narrowest(): Storage {
    const storage = storageOf(this.column.type);
    return isIntegerStorage(storage) ? 'i8' : storage;
  }

  get size(): number {
    return this.count * this.width + this.byteCount;
  }

  private get width(): number {
    return this.storage === 'bytes' ? 4 : WIDTH[this.storage];
  }

  get vector(): Vector {
    return flatVector(this.storage, this.data.address, this.hasNulls ? this.valid.address : 0, this.bytes.address);
  }

  clear(): void {
    [this.count, this.byteCount, this.hasNulls, this.storage] = [0, 0, false, this.narrowest];
  }

  /** Clears it, and gives its memory back. */
  release(): void {
    this.clear();
    for (const region of [this.data, this.bytes, this.valid]) region.release();
  }

  /** `fits` is a storage that the caller knows to hold every value, if it is narrower than the vector's. */
  append(chunk: Chunk, fits?: FixedStorage): void {
    const { heap } = this.workspace.arena;
    const vector = chunk.column(this.column);
    const needed = fits ?? vector.storage;
    if (isIntegerStorage(needed) && WIDTH[needed] > this.width) this.widen(needed);
    const { count, width, storage } = this;
    const total = count + chunk.count;

    const mayBeNull = vector.valid !== 0 || vector.storage === 'null';
    this.reserveValid(total, mayBeNull);
    const data = this.reserveData(total);
    const target = { data, valid: this.valid.address + count, base: 0, end: this.byteCount };
    if (storage === 'bytes') {
      target.base = this.reserveBytes(this.measure(chunk));
      heap.view.setInt32(data, target.end, true);
    }
    if (storage !== 'bytes' && storage === vector.storage && isContiguous(vector)) {
      heap.move(data, vector.data, chunk.count * width);
      if (mayBeNull) heap.move(target.valid, vector.valid, chunk.count);
    } else {
      this.copier(storage).run(chunk, target);
    }
    if (mayBeNull && !this.hasNulls)
      this.hasNulls = heap.bytes.subarray(target.valid, target.valid + chunk.count).includes(0);
    this.count = total;
  }

  /** Copies a column from outside the heap, and says whether it could: it must be stored as these values are. */
  appendAsItIs(column: ColumnData): boolean {
    if (column.storage === 'dictionary' || (this.count > 0 && column.storage !== this.storage)) return false;
    const { heap } = this.workspace.arena;
    this.storage = column.storage;
    const { count, width } = this;
    const total = count + lengthOf(column);
    this.reserveValid(total, column.valid !== undefined);
    if (column.valid) heap.write(this.valid.address + count, column.valid);
    this.hasNulls ||= column.valid?.includes(0) ?? false;
    const data = this.reserveData(total);
    if (column.storage === 'bytes') {
      const { offsets } = column;
      const [first, kept] = [offsets[0], this.byteCount];
      const bytes = column.bytes.subarray(first, offsets[total - count]);
      heap.write(this.reserveBytes(bytes.length) + kept, bytes);
      for (let i = 0; i < offsets.length; i++) heap.view.setInt32(data + 4 * i, offsets[i] - first + kept, true);
    } else {
      heap.write(data, new Uint8Array(column.values.buffer, column.values.byteOffset, (total - count) * width));
    }
    this.count = total;
    return true;
  }

  /** The values as a column of a batch, in place. */
  toColumn(): FlatColumn {
    const { storage, count } = this;
    const { buffer } = this.workspace.arena.heap;
    const valid = this.hasNulls ? new Uint8Array(buffer, this.valid.address, count) : undefined;
    if (storage !== 'bytes') return { storage, values: fixedValues(storage, buffer, this.data.address, count), valid };
    return {
      storage,
      offsets: new Int32Array(buffer, this.data.address, count + 1),
      bytes: new Uint8Array(buffer, this.bytes.address, this.byteCount),
      valid,
    };
  }

  /** Makes room for `total` rows, and gives the address of the first that is new. */
  private reserveData(total: number): number {
    const { count, width } = this;
    return this.data.reserve((total + 1) * width, (count + Number(count > 0)) * width) + count * width;
  }

  /** Marks the new rows as having values, if any row needs a mark. */
  private reserveValid(total: number, mayBeNull: boolean): void {
    if (!mayBeNull && !this.hasNulls) return;
    const known = this.hasNulls ? this.count : 0;
    this.workspace.arena.heap.fill(this.valid.reserve(total, known) + known, total - known, 1);
  }

  private measure(chunk: Chunk): number {
    const { column } = this;
    this.measurer ??= new ChunkKernel(this.workspace, {
      name: 'measure',
      expressions: [column],
      build: (frame) => buildMeasure(frame, column),
    });
    return this.measurer.run(chunk, undefined);
  }

  private reserveBytes(size: number): number {
    const kept = this.byteCount;
    this.byteCount += size;
    if (this.byteCount > MAX_BYTES)
      throw limitExceeded({ what: `The size in bytes of ${this.column.name} in one partition`, limit: MAX_BYTES });
    return this.bytes.reserve(this.byteCount, kept);
  }

  private widen(storage: FixedStorage): void {
    if (this.count > 0) {
      const [narrow, values] = [this.data, flatVector(this.storage, this.data.address)];
      this.data = new Region(this.workspace.arena);
      this.copier(storage).run(new Chunk(this.count, () => values), {
        data: this.data.reserve((this.count + 1) * WIDTH[storage]),
        valid: 0,
        base: 0,
        end: 0,
      });
      narrow.release();
    }
    this.storage = storage;
  }

  private copier(storage: Storage): ChunkKernel<Target> {
    const { column } = this;
    let copier = this.copiers.get(storage);
    if (!copier) {
      copier = new ChunkKernel(this.workspace, {
        name: `copy ${storage}`,
        expressions: [column],
        build: (frame) => buildCopy(frame, column, storage),
      });
      this.copiers.set(storage, copier);
    }
    return copier;
  }
}
