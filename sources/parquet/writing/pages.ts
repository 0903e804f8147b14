import { crc32, gzipSync } from 'node:zlib';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { type Arena, sumOf } from '../../../core/connector/index.ts';
import { parquetWritingKernels } from '../../../core/kernels/generated/parquet-writing.ts';
import { snappyWritingKernels } from '../../../core/kernels/generated/snappy-writing.ts';
import { loadZstd } from '../../binary/zstd.ts';
import { addressOf, bytesAt } from '../../writing/encoder.ts';
import type { PageHeader } from './footer-types.ts';
import { type Extremes, LeafValues, type Rows } from './leaf-values.ts';
import type { Leaf } from './schema.ts';
import type { Shredded } from './shred.ts';

export type Codec = 'UNCOMPRESSED' | 'SNAPPY' | 'GZIP' | 'ZSTD';

/** The page is in the heap. */
type Compress = (page: Uint8Array, arena: Arena) => Uint8Array;

export interface ChunkStyle {
  readonly compress: Compress;
  /**
   * Writes integers as deltas unless a dictionary is smaller, and compresses only what shrinks enough to repay expanding
   * it. Not all old readers know deltas.
   */
  readonly favorsReading: boolean;
}

/** What the footer says of one leaf in one row group. */
export interface ChunkNote {
  readonly size: number;
  readonly uncompressedSize: number;
  /** 0 without a dictionary. */
  readonly dictionarySize: number;
  readonly encoding: 'PLAIN' | 'RLE_DICTIONARY' | 'DELTA_BINARY_PACKED';
  readonly isCompressed: boolean;
  readonly valueCount: number;
  readonly nullCount: number;
  readonly extremes: Extremes | undefined;
}

/** The greatest share of its size at which a chunk is worth compressing. Packed bits expand in short, slow steps. */
const WORTHWHILE_SHARE = { PLAIN: 0.9, RLE_DICTIONARY: 0.4, DELTA_BINARY_PACKED: 0.4 };

const SNAPPY_TABLE_SIZE = 32_768;
/** Room for the lengths, run headers and padding of a page, the last block of deltas included. */
const PAGE_SLACK = 128 + 8 * 256;

function snappy(page: Uint8Array, arena: Arena): Uint8Array {
  const out = arena.allocate(32 + Math.ceil((7 * page.length) / 6));
  const table = arena.allocateZeroed(SNAPPY_TABLE_SIZE);
  return bytesAt(arena, out, snappyWritingKernels().compress(out, page.byteOffset, page.length, table));
}

export async function compressorFor(codec: Codec): Promise<Compress> {
  if (codec !== 'ZSTD')
    return codec === 'SNAPPY' ? snappy : codec === 'GZIP' ? (page) => gzipSync(page) : (page) => page;
  const zstd = await loadZstd();
  return (page) => zstd.compress(page);
}

const bitsFor = (highest: number): number => Math.max(32 - Math.clz32(highest), 1);

/** The bytes of one page as they are put together in the heap. */
class PageBody {
  readonly start: number;
  end: number;

  constructor(
    private readonly arena: Arena,
    capacity: number,
  ) {
    this.start = arena.allocate(capacity + PAGE_SLACK);
    this.end = this.start;
  }

  get bytes(): Uint8Array {
    return bytesAt(this.arena, this.start, this.end - this.start);
  }

  addVarint(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.arena.heap.bytes[this.end++] = rest | 0x80;
    this.arena.heap.bytes[this.end++] = rest;
  }

  addPackedRun(values: number, width: number, rows: number, count: number, bits: number): void {
    this.addVarint(2 * Math.ceil(count / 8) + 1);
    this.end += parquetWritingKernels().packBits(this.end, values, width, rows, count, bits);
  }

  /** Without `levels`, all are `highest`, which is then 1. */
  addLevels(levels: Shredded['definitions'], count: number, highest: number): void {
    if (highest === 0) return;
    const lengthAt = this.end;
    this.end += 4;
    if (levels) {
      this.addPackedRun(addressOf(levels, this.arena), levels.BYTES_PER_ELEMENT, 0, count, bitsFor(highest));
    } else {
      this.addVarint(2 * count);
      this.addVarint(highest);
    }
    this.arena.heap.view.setUint32(lengthAt, this.end - lengthAt - 4, true);
  }
}

/** A column chunk before compression: one page of data, after a dictionary if it has one. */
interface Pages {
  readonly encoding: ChunkNote['encoding'];
  readonly dictionary?: { readonly entries: Rows; readonly bytes: Uint8Array };
  readonly data: Uint8Array;
}

const bodiesOf = ({ dictionary, data }: Pages): Uint8Array[] => (dictionary ? [dictionary.bytes, data] : [data]);

const sizeOf = (parts: readonly Uint8Array[]): number => sumOf(parts, (part) => part.length);

function pagesOf(leaf: Leaf, shredded: Shredded, values: LeafValues, arena: Arena, mayUseDeltas: boolean): Pages {
  const { count, definitions, repetitions } = shredded;
  const { present, plainSize } = values;
  const startData = (size: number): PageBody => {
    const body = new PageBody(arena, 4 * count + size);
    body.addLevels(repetitions, count, leaf.repetition);
    body.addLevels(definitions, count, leaf.definition);
    return body;
  };
  const uncoded = (encoding: Pages['encoding']): Pages => {
    const body = startData(plainSize);
    body.end += encoding === 'PLAIN' ? values.writePlain(body.end, present) : values.writeDeltas(body.end);
    return { encoding, data: body.bytes };
  };

  const deltas = mayUseDeltas && values.canWriteDeltas ? uncoded('DELTA_BINARY_PACKED') : undefined;
  const dictionary = values.dictionary();
  if (!dictionary) return deltas ?? uncoded('PLAIN');
  const { entries, codes } = dictionary;
  const [listed, data] = [new PageBody(arena, plainSize), startData(2 * count)];
  listed.end += values.writePlain(listed.end, entries);
  const bits = bitsFor(entries.count - 1);
  data.addVarint(bits);
  data.addPackedRun(codes, 2, present.address, present.count, bits);
  const coded: Pages = { encoding: 'RLE_DICTIONARY', dictionary: { entries, bytes: listed.bytes }, data: data.bytes };
  return deltas && deltas.data.length < sizeOf(bodiesOf(coded)) ? deltas : coded;
}

function headersOf({ encoding, dictionary }: Pages, count: number): Omit<PageHeader, `${string}_page_size`>[] {
  const levels = { definition_level_encoding: 'RLE', repetition_level_encoding: 'RLE' } as const;
  const data = { type: 'DATA_PAGE', data_page_header: { num_values: count, encoding, ...levels } } as const;
  if (!dictionary) return [data];
  const header = { num_values: dictionary.entries.count, encoding: 'PLAIN' } as const;
  return [{ type: 'DICTIONARY_PAGE', dictionary_page_header: header }, data];
}

export function encodeChunk(
  leaf: Leaf,
  shredded: Shredded,
  { compress, favorsReading }: ChunkStyle,
  arena: Arena,
): { bytes: Uint8Array; note: ChunkNote } {
  const { count, column } = shredded;
  const values = new LeafValues(leaf, column, count, arena);
  const pages = pagesOf(leaf, shredded, values, arena, favorsReading);
  const { encoding, dictionary } = pages;
  const bodies = bodiesOf(pages);
  const compressed = bodies.map((body) => compress(body, arena));
  const isCompressed = !favorsReading || sizeOf(compressed) <= WORTHWHILE_SHARE[encoding] * sizeOf(bodies);
  const stored = isCompressed ? compressed : bodies;
  const headers = headersOf(pages, count).map((header, i) => {
    const writer = new ByteWriter(64);
    const sizes = { uncompressed_page_size: bodies[i].length, compressed_page_size: stored[i].length };
    writePageHeader(writer, { ...header, ...sizes, crc: crc32(stored[i]) | 0 });
    return writer.getBytes();
  });
  const bytes = Buffer.concat(headers.flatMap((header, i) => [header, stored[i]]));
  return {
    bytes,
    note: {
      size: bytes.length,
      uncompressedSize: sizeOf(headers) + sizeOf(bodies),
      dictionarySize: dictionary ? headers[0].length + stored[0].length : 0,
      encoding,
      isCompressed,
      valueCount: count,
      nullCount: count - values.present.count,
      extremes: values.extremes(dictionary?.entries ?? values.present),
    },
  };
}
