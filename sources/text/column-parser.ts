import {
  type Arena,
  boundsOf,
  columnOf,
  type FixedStorage,
  type FlatColumn,
  fixedValues,
  isIntegral,
  Region,
  storageOf,
  type TimeZone,
  type Value,
  WIDTH,
} from '../../core/connector/index.ts';
import { textValuesKernels } from '../../core/kernels/generated/text-values.ts';
import { type Parser, parserFor, type Reading } from './reading.ts';

/** The texts of one column of a batch, in the heap. */
export interface Spans {
  readonly count: number;
  /** Of a start and an end address for each row. */
  readonly address: number;
  /** The address of a byte for each row, which is 0 for NULL. */
  readonly valid: number;
  readonly hasNulls: boolean;
  /** No less than the size of all the texts together. */
  readonly size: number;
  /** The text of a row, or null. */
  textAt(row: number): string | null;
}

interface Kernel {
  readonly storage: FixedStorage;
  /** Gives the first row from `from` on that it cannot read. */
  read(spans: number, valid: number, from: number, count: number, values: number): number;
}

function kernelFor({ type, point = '.', pattern }: Reading, zone: TimeZone): Kernel | undefined {
  const { readNumbers, readFlags, readDates, readTimestamps } = textValuesKernels();
  const numbers = (storage: FixedStorage, scale: number, largest: bigint): Kernel => ({
    storage,
    read: (...rows) => readNumbers(...rows, point.charCodeAt(0), scale, largest),
  });
  if (type.kind === 'boolean') return { storage: 'i8', read: readFlags };
  if (type.kind === 'double') return numbers('f64', -1, 0n);
  if (isIntegral(type)) return numbers('i64', 0, boundsOf(type).max);
  if (type.kind === 'decimal' && storageOf(type) === 'i64') return numbers('i64', type.scale, boundsOf(type).max);
  if (pattern !== undefined) return undefined;
  if (type.kind === 'date') return { storage: 'i32', read: readDates };
  const offset = type.kind === 'timestamp' ? zone.fixedOffset : undefined;
  return offset === undefined ? undefined : { storage: 'i64', read: (...rows) => readTimestamps(...rows, offset) };
}

/** Dates repeat, so their slow spellings are worth remembering, up to this many. */
const MEMO_SIZE = 16_384;

/** Turns the texts of a column into its values, batch after batch, in the same memory. */
export class ColumnParser {
  private readonly values: Region;
  private readonly bytes: Region;
  private readonly parse: Parser;
  private readonly kernel: Kernel | undefined;
  private readonly memo = new Map<string, Value>();

  constructor(
    private readonly reading: Reading,
    zone: TimeZone,
    private readonly arena: Arena,
  ) {
    this.values = new Region(arena);
    this.bytes = new Region(arena);
    this.parse = parserFor(reading, zone);
    this.kernel = kernelFor(reading, zone);
  }

  /** `onMisfit` hears of each text that is not of the column's type. Unless it throws, that row's value is unspecified. */
  read(spans: Spans, onMisfit: (row: number, text: string) => void): FlatColumn {
    const { type } = this.reading;
    if (storageOf(type) === 'bytes') return this.readTexts(spans);
    const valueAt = (row: number): Value => {
      const text = spans.textAt(row);
      if (text === null) return null;
      const value = this.memo.get(text) ?? this.parse(text.trim());
      if (value === undefined) onMisfit(row, text);
      else if (this.memo.size < MEMO_SIZE) this.memo.set(text, value);
      return value ?? null;
    };
    const { count } = spans;
    if (!this.kernel)
      return columnOf(
        type,
        Array.from({ length: count }, (_, row) => valueAt(row)),
      );

    const { storage, read } = this.kernel;
    const address = this.values.reserve(count * WIDTH[storage]);
    const values = fixedValues(storage, this.arena.heap.buffer, address, count);
    const readFrom = (row: number): number => read(spans.address, spans.valid, row, count, address);
    for (let row = readFrom(0); row < count; row = readFrom(row + 1)) {
      const value = (valueAt(row) ?? 0) as number | bigint;
      values[row] = storage === 'i64' ? BigInt(value) : value;
    }
    return { storage, values, valid: this.validOf(spans) };
  }

  private readTexts(spans: Spans): FlatColumn {
    const offsets = this.values.reserve(4 * (spans.count + 1));
    const bytes = this.bytes.reserve(spans.size);
    textValuesKernels().copyTexts(spans.address, spans.valid, spans.count, offsets, bytes);
    const { buffer } = this.arena.heap;
    return {
      storage: 'bytes',
      offsets: new Int32Array(buffer, offsets, spans.count + 1),
      bytes: new Uint8Array(buffer, bytes, spans.size),
      valid: this.validOf(spans),
    };
  }

  private validOf({ hasNulls, valid, count }: Spans): Uint8Array | undefined {
    return hasNulls ? new Uint8Array(this.arena.heap.buffer, valid, count) : undefined;
  }
}
