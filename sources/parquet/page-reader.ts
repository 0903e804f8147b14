import { type Arena, type ColumnData, type FlatColumn, lengthOf } from '../../core/connector/index.ts';
import { parquetValuesKernels as kernels } from '../../core/kernels/generated/parquet-values.ts';
import type { OpenFile } from '../files/data-file.ts';
import { check } from '../files/errors.ts';
import { bytesOf, type Span } from './codecs.ts';
import { convert } from './conversions.ts';
import { after, decodeRuns, decodeValues, splitPrefixed } from './encodings.ts';
import { allocateBytes, codedColumn, withNulls } from './heap-columns.ts';
import { type ColumnChunk, isCoded, type PageHeader, parsePageHeader } from './metadata.ts';
import type { PageBodies, PageLocation } from './page-bodies.ts';
import type { PageSpot } from './page-index.ts';
import type { Leaf } from './schema.ts';

/** Enough for most headers. One with long statistics is read again, up to the limit. */
const HEADER_GUESS = 512;
const MAX_HEADER_SIZE = 16 << 20;

export interface ChunkSource {
  readonly file: OpenFile;
  /** No page goes past this position. */
  readonly end: number;
  readonly leaf: Leaf;
  readonly chunk: ColumnChunk;
  readonly spots: readonly PageSpot[] | undefined;
  readonly bodies: PageBodies;
  readonly arena: Arena;
}

export interface Page {
  /** Missing where every value has the leaf's greatest level. */
  readonly definitions: Uint8Array | undefined;
  readonly repetitions: Uint8Array | undefined;
  /** A row for each level if the leaf is a top-level column, and otherwise only the values that are present. */
  readonly values: ColumnData;
}

const bitsFor = (greatest: number): number => 32 - Math.clz32(greatest);

/** Walks the pages of a column chunk, and reads and decodes only those that are asked for. */
export class PageReader {
  private position: number;
  private end: number;
  private valuesLeft: number;
  private dictionaryPage: PageLocation | undefined;
  private dictionary: FlatColumn | undefined;

  constructor(private readonly source: ChunkSource) {
    this.position = source.chunk.start;
    this.end = source.end;
    this.valuesLeft = source.chunk.valueCount;
  }

  get arena(): Arena {
    return this.source.arena;
  }

  get hasNext(): boolean {
    return this.valuesLeft > 0;
  }

  /** How many values lie before the next page. */
  get valuesPassed(): number {
    return this.source.chunk.valueCount - this.valuesLeft;
  }

  next(): PageLocation {
    for (;;) {
      check(this.hasNext, 'there are fewer values than rows');
      const page = this.step();
      const { kind, valueCount } = page.header;
      if (kind === 'DICTIONARY_PAGE' || kind === 'INDEX_PAGE') continue;
      check(kind && valueCount <= this.valuesLeft, 'a page header is damaged');
      this.valuesLeft -= valueCount;
      if (valueCount > 0) return page;
    }
  }

  /** Goes on to the page of a top-level column that holds `row`: straight there if there is an index. */
  find(row: number): PageLocation {
    const { spots, chunk } = this.source;
    const spot = spots?.find(({ endRow }) => row < endRow);
    if (spots && spot) {
      if (this.position < spots[0].start) this.stepBefore(spots[0].start);
      [this.position, this.end, this.valuesLeft] = [spot.start, spot.end, chunk.valueCount - spot.firstRow];
    }
    let page = this.next();
    check(!spot || this.valuesPassed === spot.endRow, 'the page index disagrees with the pages');
    while (this.valuesPassed <= row) page = this.next();
    return page;
  }

  /** For a reader that wants no other page. It looks at no byte from `end` on. */
  dictionaryBefore(end: number): FlatColumn {
    this.stepBefore(end);
    return this.loadDictionary();
  }

  /** Decodes a page into `arena`. With `asRows`, NULLs take their places among the values. */
  decode(page: PageLocation, arena: Arena, asRows: boolean): Page {
    const { leaf } = this.source;
    const { encoding, valueCount } = page.header;
    const dictionary = isCoded(encoding) ? this.loadDictionary() : undefined;
    return this.source.bodies.with(page, (body) => {
      const [repetitions, rest] = this.levels(arena, page.header, body, 'repetition');
      const [definitions, data] = this.levels(arena, page.header, rest, 'definition');
      const count = definitions
        ? kernels().countEqual(definitions.byteOffset, valueCount, leaf.definition)
        : valueCount;
      const valid = asRows && count < valueCount ? definitions : undefined;
      check(!valid || this.mayHaveNulls, 'there are NULLs, though the statistics say that there are none');
      if (dictionary)
        return { definitions, repetitions, values: this.decodeCodes(arena, dictionary, data, count, valid) };
      const values = convert(arena, leaf, decodeValues(arena, leaf, encoding, data, count), count);
      return { definitions, repetitions, values: valid ? withNulls(arena, values, valid) : values };
    });
  }

  private get mayHaveNulls(): boolean {
    return this.source.leaf.definition > 0 && this.source.chunk.statistics.nullCount !== 0;
  }

  private step(): PageLocation {
    const header = this.readHeader();
    const page = { header, position: this.position + header.headerSize };
    this.position = page.position + header.storedSize;
    check(this.position <= this.end, 'a page runs past the end of its column');
    if (header.kind === 'DICTIONARY_PAGE') {
      check(!this.dictionaryPage, 'there are two dictionaries');
      this.dictionaryPage = page;
    }
    return page;
  }

  private stepBefore(end: number): void {
    this.end = end;
    this.step();
  }

  private readHeader(): PageHeader {
    const limit = Math.min(this.end - this.position, MAX_HEADER_SIZE);
    check(limit > 0, 'a page starts past the end of its column');
    for (let size = HEADER_GUESS; ; size *= 32) {
      const bytes = Buffer.allocUnsafe(Math.min(size, limit));
      this.source.file.readNow(bytes, this.position);
      try {
        return parsePageHeader(bytes);
      } catch (cause) {
        if (size >= limit) throw new Error('a page header is damaged', { cause });
      }
    }
  }

  /** The levels at the start of `input`, a byte each, and what follows them. */
  private levels(
    arena: Arena,
    header: PageHeader,
    input: Span,
    kind: 'repetition' | 'definition',
  ): [Uint8Array | undefined, Span] {
    const { levelSizes, levelEncodings, valueCount } = header;
    const greatest = this.source.leaf[kind];
    if (greatest === 0) return [undefined, after(input, levelSizes?.[kind] ?? 0)];
    check(
      levelSizes || levelEncodings?.[kind] === 'RLE',
      `levels have the unsupported encoding ${levelEncodings?.[kind]}`,
    );
    const [runs, rest] = levelSizes
      ? [{ address: input.address, size: levelSizes[kind] }, after(input, levelSizes[kind])]
      : splitPrefixed(arena, input);
    if (kind === 'definition' && isOneRun(bytesOf(arena.heap, runs), valueCount, greatest)) return [undefined, rest];
    const address = decodeRuns(arena, runs, valueCount, bitsFor(greatest));
    check(kernels().greatest(address, 1, valueCount) <= greatest, 'a level is out of range');
    return [bytesOf(arena.heap, { address, size: valueCount }), rest];
  }

  /** The entries, and after them a NULL if the chunk may need one. */
  private loadDictionary(): FlatColumn {
    const { leaf, arena } = this.source;
    const page = this.dictionaryPage;
    check(page, 'the dictionary is missing');
    this.dictionary ??= this.source.bodies.with(page, (body) => {
      const count = page.header.valueCount;
      check(count <= 8 * body.size, 'the dictionary has fewer values than it claims');
      const entries = convert(arena, leaf, decodeValues(arena, leaf, 'PLAIN', body, count), count);
      if (!this.mayHaveNulls) return entries;
      const valid = allocateBytes(arena, count + 1);
      arena.heap.fill(valid.byteOffset, count, 1);
      valid[count] = 0;
      return withNulls(arena, entries, valid);
    });
    return this.dictionary;
  }

  private decodeCodes(
    arena: Arena,
    dictionary: FlatColumn,
    data: Span,
    count: number,
    valid: Uint8Array | undefined,
  ): ColumnData {
    const entryCount = lengthOf(dictionary) - Number(this.mayHaveNulls);
    const bits = count > 0 ? arena.heap.bytes[data.address] : 0;
    check(bits <= 32, 'dictionary codes are too wide');
    const widest = Math.max(bits, bitsFor(Math.max(lengthOf(dictionary) - 1, 0)));
    const width = widest <= 8 ? 1 : widest <= 16 ? 2 : 4;
    const codes = decodeRuns(arena, after(data, Math.min(count, 1)), count, bits, width);
    const inRange =
      count === 0 || 2 ** bits <= entryCount || kernels().greatest(codes, width, count) >>> 0 < entryCount;
    check(inRange, 'a code lies outside the dictionary');
    if (!valid) return codedColumn(arena, dictionary, codes, width, count);
    const out = arena.allocate(valid.length * width);
    kernels().spread(out, codes, width, valid.byteOffset, valid.length, entryCount);
    return codedColumn(arena, dictionary, out, width, valid.length);
  }
}

/** Whether `runs` is `count` times `level` in one repeated run, as in nearly every page without NULLs. */
function isOneRun(runs: Uint8Array, count: number, level: number): boolean {
  let at = 0;
  let header = 2 * count;
  for (; header >= 0x80; header >>>= 7) if (runs[at++] !== ((header & 0x7f) | 0x80)) return false;
  return runs[at] === header && runs[at + 1] === level;
}
