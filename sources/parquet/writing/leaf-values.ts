import {
  type Arena,
  Binary,
  type FlatColumn,
  isFloating,
  type Value,
  valueReader,
  WIDTH,
} from '../../../core/connector/index.ts';
import { hashingKernels } from '../../../core/kernels/generated/hashing.ts';
import { parquetDeltaWritingKernels } from '../../../core/kernels/generated/parquet-delta-writing.ts';
import { parquetWritingKernels } from '../../../core/kernels/generated/parquet-writing.ts';
import { addressOf } from '../../writing/encoder.ts';
import type { Leaf } from './schema.ts';

/** Positions in the heap. */
export interface Rows {
  readonly address: number;
  readonly count: number;
}

/** Text is given as its bytes. */
export interface Extremes {
  readonly min: Value;
  readonly max: Value;
}

const SLOT_COUNT = 65_536;
const MAX_ENTRIES = SLOT_COUNT / 4;
/** A dictionary pays only if its entries repeat this often. */
const MIN_REPEATS = 4;
const LONGEST_BOUND = 4096;

/** The values of one leaf in the heap, and what the kernels make of them. */
export class LeafValues {
  /** The rows that are not NULL. */
  readonly present: Rows;
  /** No plain encoding of its rows is larger. */
  readonly plainSize: number;
  private readonly kernels = parquetWritingKernels();
  private readonly values: number;
  private readonly width: number;
  /** 0 unless the values are byte strings. */
  private readonly bytes: number;
  private readonly valid: number;

  constructor(
    private readonly leaf: Leaf,
    private readonly column: FlatColumn,
    private readonly count: number,
    private readonly arena: Arena,
  ) {
    const isBytes = column.storage === 'bytes';
    this.values = addressOf(isBytes ? column.offsets : column.values, arena);
    this.width = isBytes ? 0 : WIDTH[column.storage];
    this.bytes = isBytes ? addressOf(column.bytes, arena) : 0;
    this.valid = addressOf(column.valid, arena);
    this.plainSize = isBytes ? 4 * count + column.offsets[count] : 16 * count;
    const address = arena.allocate(4 * count);
    this.present = { address, count: this.kernels.presentRows(address, this.valid, count) };
  }

  /** The first row of each distinct value and a 16-bit code for each row, if values repeat enough. */
  dictionary(): { entries: Rows; codes: number } | undefined {
    const { arena, values, width, present, count } = this;
    const limit = Math.min(MAX_ENTRIES, Math.floor(present.count / MIN_REPEATS));
    if (limit === 0 || width > 8 || this.leaf.physical === 'BOOLEAN') return undefined;
    const [codes, firsts] = [arena.allocate(2 * count), arena.allocate(4 * limit)];
    const slots = arena.allocateZeroed(2 * SLOT_COUNT);
    const size =
      width === 0
        ? hashingKernels().encodeDictionary(
            codes,
            firsts,
            values,
            this.bytes,
            this.valid,
            count,
            limit,
            slots,
            SLOT_COUNT - 1,
          )
        : this.kernels.encodeWords(codes, firsts, values, width, present.address, present.count, limit, slots);
    return size < 0 ? undefined : { entries: { address: firsts, count: size }, codes };
  }

  get canWriteDeltas(): boolean {
    return (
      this.present.count > 0 && this.width <= 8 && (this.leaf.physical === 'INT32' || this.leaf.physical === 'INT64')
    );
  }

  /** Gives the size written. */
  writeDeltas(out: number): number {
    const { values, width, present, leaf } = this;
    const outWidth = leaf.physical === 'INT32' ? 4 : 8;
    return parquetDeltaWritingKernels().encodeDeltas(out, outWidth, values, width, present.address, present.count);
  }

  /** Gives the size written. */
  writePlain(out: number, { address, count }: Rows): number {
    const { kernels, values, width } = this;
    switch (this.leaf.physical) {
      case 'BOOLEAN':
        return kernels.packBits(out, values, width, address, count, 1);
      case 'BYTE_ARRAY':
        return kernels.plainBytes(out, values, this.bytes, this.valid, address, count);
      case 'FIXED_LEN_BYTE_ARRAY':
        return kernels.plainWide(out, values, width, address, count);
      case 'INT32':
      case 'FLOAT':
        return kernels.plainWords(out, 4, values, width, address, count);
      default:
        return kernels.plainWords(out, 8, values, width, address, count);
    }
  }

  /** There are none beside a NaN, which readers order in different ways, and none that are very long. */
  extremes({ address, count }: Rows): Extremes | undefined {
    const { kernels, values, width } = this;
    const { type } = this.leaf;
    if (count === 0) return undefined;
    if (width === 0) {
      const read = valueReader(this.column, Binary);
      const [min, max] = [0, 1].map(
        (greatest) =>
          read(kernels.extremeBytes(values, this.bytes, this.valid, address, count, greatest)) as Uint8Array,
      );
      const isShort = Math.max(min.length, max.length) <= LONGEST_BOUND;
      return isShort ? { min: Uint8Array.from(min), max: Uint8Array.from(max) } : undefined;
    }
    const find = isFloating(type) ? kernels.extremeFloat : kernels.extremeInteger;
    const read = valueReader(this.column, type);
    const [min, max] = [0, 1].map((greatest) => read(find(values, width, address, count, greatest)));
    if (!isFloating(type)) return { min, max };
    return Number.isNaN(min) ? undefined : { min: min === 0 ? -0 : min, max: max === 0 ? 0 : max };
  }
}
