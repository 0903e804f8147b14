import { type Arena, getOrCreate, Region } from '../../core/connector/index.ts';
import { csvKernels } from '../../core/kernels/generated/csv.ts';
import { textValuesKernels } from '../../core/kernels/generated/text-values.ts';
import type { Spans } from '../text/column-parser.ts';

/** How a file marks its fields. A character that is not in use is `''`. */
export interface Dialect {
  readonly separator: string;
  readonly quote: string;
  readonly escape: string;
  readonly comment: string;
  readonly keepsEmptyRows: boolean;
  readonly trimsStart: boolean;
  readonly trimsEnd: boolean;
  /** With `null`, only a field with nothing in it, not even quotes, is NULL. */
  readonly nullValue: string | null;
}

const STOP_REASONS = ['paused', 'otherWidth', 'textAfterQuote'] as const;

export interface Split {
  readonly count: number;
  readonly reason: (typeof STOP_REASONS)[number];
  /** The address of the first record that was not taken. */
  readonly next: number;
  /** How many of its fields were seen, up to one too many. */
  readonly fields: number;
}

export const MAX_COLUMNS = 20_480;
const UNUSED = 0xff;
const SPARE_BOUNDS = 40;

/** Finds records in the heap, and then the fields of whichever columns are asked for. */
export class Splitter {
  private readonly syntax: number;
  private readonly stop: number;
  private readonly nullText: Buffer;
  private readonly nullAddress: number;
  private readonly bounds: Region;
  private readonly spans: Region;
  private readonly unescaped: Region;
  private readonly validByColumn = new Map<number, Region>();
  private last = { count: 0, stride: 0, size: 0 };

  constructor(
    private readonly dialect: Dialect,
    private readonly arena: Arena,
  ) {
    const characters = [dialect.separator, dialect.quote, dialect.escape, dialect.comment];
    const syntax = [
      ...characters.map((character) => character.codePointAt(0) ?? UNUSED),
      Number(dialect.keepsEmptyRows),
    ];
    this.syntax = this.store(Uint8Array.from(syntax));
    this.stop = arena.allocate(12);
    this.nullText = Buffer.from(dialect.nullValue ?? '');
    this.nullAddress = this.store(this.nullText);
    [this.bounds, this.spans, this.unescaped] = [0, 1, 2].map(() => new Region(arena));
  }

  /** Takes up to `most` whole records of `width` fields from the text between two addresses. */
  split(start: number, end: number, width: number, most: number): Split {
    const stride = 4 * (width + 1);
    const bounds = this.bounds.reserve(most * stride + 4 * SPARE_BOUNDS);
    const count = csvKernels().splitRecords(this.syntax, start, end, width, most, bounds, this.stop);
    const [reason, next, fields] = new Uint32Array(this.arena.heap.buffer, this.stop, 3);
    this.last = { count, stride, size: next - start };
    return { count, reason: STOP_REASONS[reason], next, fields };
  }

  lastRecordEnd(start: number, end: number): number {
    return csvKernels().lastRecordEnd(this.syntax, start, end) >>> 0;
  }

  /** Where a field of the last split starts. */
  addressOf(row: number, column: number): number {
    return this.arena.heap.view.getUint32(this.bounds.address + row * this.last.stride + 4 * column, true);
  }

  /** One column of the last split. Its NULL flags last until the next split, and its texts until the next call. */
  column(column: number, { trims, count = this.last.count }: { trims: boolean; count?: number }): Spans {
    const { stride, size } = this.last;
    const { heap } = this.arena;
    const address = this.spans.reserve(8 * count);
    const valid = getOrCreate(this.validByColumn, column, () => new Region(this.arena)).reserve(count);
    const trim = Number(trims || this.dialect.trimsStart) + 2 * Number(trims || this.dialect.trimsEnd);
    const bounds = this.bounds.address + 4 * column;
    const [keepsQuotedEmpty, spare] = [Number(this.dialect.nullValue !== ''), this.unescaped.reserve(size)];
    let nulls = csvKernels().fieldSpans(
      this.syntax,
      bounds,
      stride,
      count,
      trim,
      keepsQuotedEmpty,
      address,
      valid,
      spare,
    );
    if (this.dialect.nullValue)
      nulls = textValuesKernels().markNulls(address, valid, count, this.nullAddress, this.nullText.length);
    const edge = (index: number): number => heap.view.getUint32(address + 4 * index, true);
    const textAt = (row: number): string | null =>
      heap.bytes[valid + row] ? heap.bytes.toString('utf8', edge(2 * row), edge(2 * row + 1)) : null;
    return { count, address, valid, hasNulls: nulls > 0, size, textAt };
  }

  private store(bytes: Uint8Array): number {
    const address = this.arena.allocate(bytes.length);
    this.arena.heap.write(address, bytes);
    return address;
  }
}
