import { crc32, gzipSync } from 'node:zlib';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { type Arena, sumOf } from '../../../core/connector/index.ts';
import { parquetWritingKernels } from '../../../core/kernels/generated/parquet-writing.ts';
import { snappyWritingKernels } from '../../../core/kernels/generated/snappy-writing.ts';
import { loadZstd } from '../../binary/zstd.ts';
import { addressOf, bytesAt } from '../../writing/encoder.ts';
import type { PageHeader } from './footer-types.ts';
import { type Extremes, LeafValues } from './leaf-values.ts';
import type { Leaf } from './schema.ts';
import type { Shredded } from './shred.ts';

export type Codec = 'UNCOMPRESSED' | 'SNAPPY' | 'GZIP' | 'ZSTD';

/** The page is in the heap. */
export type Compress = (page: Uint8Array, arena: Arena) => Uint8Array;

/** What the footer says of one leaf in one row group. */
export interface ChunkNote {
  readonly size: number;
  readonly uncompressedSize: number;
  /** 0 without a dictionary. */
  readonly dictionarySize: number;
  readonly encoding: 'PLAIN' | 'RLE_DICTIONARY' | 'DELTA_BINARY_PACKED';
  readonly valueCount: number;
  readonly nullCount: number;
  readonly extremes: Extremes | undefined;
}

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

/** A column chunk: one page of data, after a dictionary if that pays. */
export function encodeChunk(
  leaf: Leaf,
  { count, column, definitions, repetitions }: Shredded,
  compress: Compress,
  arena: Arena,
  usesDeltas: boolean,
): { bytes: Uint8Array; note: ChunkNote } {
  const parts: Uint8Array[] = [];
  let uncompressedSize = 0;
  const size = (): number => sumOf(parts, (part) => part.length);
  const addPage = ({ bytes }: PageBody, header: Omit<PageHeader, `${string}_page_size`>): void => {
    const [packed, writer] = [compress(bytes, arena), new ByteWriter(64)];
    const sizes = { uncompressed_page_size: bytes.length, compressed_page_size: packed.length };
    writePageHeader(writer, { ...header, ...sizes, crc: crc32(packed) | 0 });
    parts.push(writer.getBytes(), packed);
    uncompressedSize += writer.offset + bytes.length;
  };

  const values = new LeafValues(leaf, column, count, arena);
  const { present } = values;
  const dictionary = values.dictionary();
  if (dictionary) {
    const body = new PageBody(arena, values.plainSize);
    body.end += values.writePlain(body.end, dictionary.entries);
    const header = { num_values: dictionary.entries.count, encoding: 'PLAIN' } as const;
    addPage(body, { type: 'DICTIONARY_PAGE', dictionary_page_header: header });
  }
  const dictionarySize = size();

  const body = new PageBody(arena, 4 * count + (dictionary ? 2 * count : values.plainSize));
  body.addLevels(repetitions, count, leaf.repetition);
  body.addLevels(definitions, count, leaf.definition);
  const encoding = dictionary
    ? 'RLE_DICTIONARY'
    : usesDeltas && values.canWriteDeltas
      ? 'DELTA_BINARY_PACKED'
      : 'PLAIN';
  if (dictionary) {
    const bits = bitsFor(dictionary.entries.count - 1);
    body.addVarint(bits);
    body.addPackedRun(dictionary.codes, 2, present.address, present.count, bits);
  } else {
    body.end += encoding === 'PLAIN' ? values.writePlain(body.end, present) : values.writeDeltas(body.end);
  }
  addPage(body, {
    type: 'DATA_PAGE',
    data_page_header: {
      num_values: count,
      encoding,
      definition_level_encoding: 'RLE',
      repetition_level_encoding: 'RLE',
    },
  });

  const extremes = values.extremes(dictionary?.entries ?? present);
  return {
    bytes: Buffer.concat(parts),
    note: {
      size: size(),
      uncompressedSize,
      dictionarySize,
      encoding,
      valueCount: count,
      nullCount: count - present.count,
      extremes,
    },
  };
}
