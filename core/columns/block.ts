/**
 * A block is a batch as one self-describing run of bytes: the form in which rows are cached and exchanged.
 * It starts with a header of `HEADER_WORDS` 32-bit words for each column, and every buffer is 8-byte aligned.
 */

import { closeSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { alignUp, sumOf } from '../collections.ts';
import { defineError, messageOf } from '../errors.ts';
import { type Arena, Region, withArena } from '../memory/arena.ts';
import { copyBytes } from '../memory/copy.ts';
import { type Storage, WIDTH } from '../storage.ts';
import { type Batch, type ColumnData, type FlatColumn, fixedValues, lengthOf } from './batch.ts';
import { ENCODINGS, type Packed, type Packing, unpack } from './packing.ts';

/** Where a block is on disk. */
export interface BlockFile {
  readonly path: string;
  readonly position: number;
  readonly size: number;
  /** Of each page, so that a part can be checked without reading the whole. */
  readonly checksums: Uint32Array;
}

export interface Block {
  readonly rowCount: number;
  /** Only the header, if the block is in a file or on another machine. */
  readonly bytes: Uint8Array;
  readonly file?: BlockFile | undefined;
  /** Set if a pool's worker holds it. The engine fetches it for whatever task reads it. */
  readonly remote?: { readonly size: number } | undefined;
}

const STORAGES: readonly Storage[] = ['i8', 'i16', 'i32', 'i64', 'i128', 'f32', 'f64', 'bytes'];
const CODE_ARRAYS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array } as const;

/**
 * Storage, entry count and code width; the positions of the values, bytes, validity and codes (0 for none); and how
 * the codes or else the values are packed: the encoding (0 for none), bits, size and base.
 */
const HEADER_WORDS = 11;

/** A column to be stored. With `packed`, those bytes stand for its codes, or else for its values. */
export type StoredColumn = ColumnData & { readonly packed?: Packed | undefined };

const headerOf = ({ bytes }: Block, index: number): Uint32Array =>
  new Uint32Array(bytes.buffer, bytes.byteOffset + 4 * HEADER_WORDS * index, HEADER_WORDS);

const packingWords = ({ encoding, bits, size, base }: Packing): number[] => [
  ENCODINGS.indexOf(encoding) + 1,
  bits,
  size,
  base,
];

function packingIn(header: Uint32Array): Packing | undefined {
  if (header[7] === 0) return undefined;
  return { encoding: ENCODINGS[header[7] - 1], bits: header[8], size: header[9], base: header[10] | 0 };
}

/** Whether a column may hold NULLs, which the header alone tells. */
export const hasNullsIn = (block: Block, index: number): boolean => headerOf(block, index)[5] !== 0;

export const headerSizeOf = (columnCount: number): number => alignUp(4 * HEADER_WORDS * columnCount, 8);

const entriesOf = (column: ColumnData): FlatColumn => (column.storage === 'dictionary' ? column.dictionary : column);

function buffersOf(column: StoredColumn): (ArrayBufferView | undefined)[] {
  const entries = entriesOf(column);
  const packed = column.packed?.bytes;
  const codes = column.storage === 'dictionary' ? (packed ?? column.codes) : undefined;
  if (entries.storage !== 'bytes')
    return [codes ? entries.values : (packed ?? entries.values), undefined, entries.valid, codes];
  return [entries.offsets, entries.bytes.subarray(0, entries.offsets.at(-1)), entries.valid, codes];
}

export const byteSizeOf = (column: ColumnData): number =>
  sumOf(buffersOf(column), (buffer) => buffer?.byteLength ?? 0) - (column.storage === 'bytes' ? column.offsets[0] : 0);

/** Copies columns into bytes from `allocate`, which must be 8-byte aligned. */
export function writeBlock(
  rowCount: number,
  columns: readonly StoredColumn[],
  allocate: (size: number) => Uint8Array,
): Block {
  const buffers = columns.map(buffersOf);
  const headerSize = headerSizeOf(columns.length);
  const bytes = allocate(
    buffers.flat().reduce((size, buffer) => size + alignUp(buffer?.byteLength ?? 0, 8), headerSize),
  );
  const header = new Uint32Array(bytes.buffer, bytes.byteOffset, HEADER_WORDS * columns.length);
  const target = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  let end = headerSize;
  const append = (buffer: ArrayBufferView | undefined): number => {
    if (!buffer) return 0;
    const start = end;
    copyBytes(target, start, new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength));
    end += alignUp(buffer.byteLength, 8);
    return start;
  };
  columns.forEach((column, i) => {
    const entries = entriesOf(column);
    const codeWidth = column.storage === 'dictionary' ? column.codes.BYTES_PER_ELEMENT : 0;
    const packing = column.packed ? packingWords(column.packed) : [0];
    header.set(
      [STORAGES.indexOf(entries.storage), lengthOf(entries), codeWidth, ...buffers[i].map(append), ...packing],
      HEADER_WORDS * i,
    );
  });
  return { rowCount, bytes };
}

const spillLost = defineError(
  'SPILL_FAILED',
  (p: { path: string; reason: string }) => `Rows that were spilled to '${p.path}' cannot be read back: ${p.reason}.`,
);

const PAGE_SIZE = 8192;

/** In shared memory, since every task that reads the block is sent them. */
export function pageChecksums(bytes: Uint8Array): Uint32Array {
  const checksums = new Uint32Array(new SharedArrayBuffer(4 * Math.ceil(bytes.length / PAGE_SIZE)));
  for (let page = 0; page < checksums.length; page++) checksums[page] = checksumOf(bytes, page);
  return checksums;
}

const checksumOf = (bytes: Uint8Array, page: number): number =>
  crc32(bytes.subarray(page * PAGE_SIZE, (page + 1) * PAGE_SIZE));

function bytesOf({ bytes, file }: Block, offset: number, size: number): Uint8Array {
  if (!file) return bytes.subarray(offset, offset + size);
  const firstPage = Math.floor(offset / PAGE_SIZE);
  const start = firstPage * PAGE_SIZE;
  const pages = Buffer.allocUnsafeSlow(Math.min(alignUp(offset + size, PAGE_SIZE), file.size) - start);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file.path, 'r');
    if (readSync(descriptor, pages, 0, pages.length, file.position + start) < pages.length)
      throw new Error('the file is too short');
    for (let page = 0; page * PAGE_SIZE < pages.length; page++) {
      if (checksumOf(pages, page) !== file.checksums[firstPage + page]) throw new Error('the file is damaged');
    }
    return pages.subarray(offset - start, offset - start + size);
  } catch (cause) {
    throw spillLost({ path: file.path, reason: messageOf(cause) }, { cause });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

type Rows = readonly [start: number, end: number];

/** Reads a block a range of rows at a time. Only packed columns are copied, and from a file only what is asked for. */
export class BlockReader {
  private readonly dictionaries: FlatColumn[] = [];
  private readonly spaces: Region[] = [];

  /** With an `arena`, columns are unpacked there, and each is valid until it is read again. */
  constructor(
    private readonly block: Block,
    private readonly arena?: Arena,
  ) {}

  column(index: number, rows: Rows): ColumnData {
    const header = headerOf(this.block, index);
    const [entryCount, codeWidth, codesAt] = [header[1], header[2] as 0 | 1 | 2 | 4, header[6]];
    if (codeWidth === 0) return this.entries(index, header, rows, packingIn(header));
    this.dictionaries[index] ??= this.entries(index, header, [0, entryCount], undefined);
    const { buffer, byteOffset } = this.elements(index, codesAt, codeWidth, rows, packingIn(header));
    const codes = new CODE_ARRAYS[codeWidth](buffer as ArrayBuffer, byteOffset, rows[1] - rows[0]);
    return { storage: 'dictionary', codes, dictionary: this.dictionaries[index] };
  }

  private entries(index: number, header: Uint32Array, rows: Rows, packing: Packing | undefined): FlatColumn {
    const { block } = this;
    const [storage, valuesAt, bytesAt, validAt] = [STORAGES[header[0]], header[3], header[4], header[5]];
    const [start, count] = [rows[0], rows[1] - rows[0]];
    const valid = validAt === 0 ? undefined : bytesOf(block, validAt + start, count);
    if (storage !== 'bytes') {
      const { buffer, byteOffset } = this.elements(index, valuesAt, WIDTH[storage], rows, packing);
      return { storage, values: fixedValues(storage, buffer, byteOffset, count), valid };
    }
    const { buffer, byteOffset } = bytesOf(block, valuesAt + 4 * start, 4 * (count + 1));
    const offsets = new Int32Array(buffer, byteOffset, count + 1);
    const skipped = block.file ? offsets[0] : 0;
    for (let i = 0; skipped > 0 && i <= count; i++) offsets[i] -= skipped;
    return { storage, offsets, bytes: bytesOf(block, bytesAt + skipped, offsets[count]), valid };
  }

  private elements(index: number, at: number, width: number, rows: Rows, packing: Packing | undefined): Uint8Array {
    const size = (rows[1] - rows[0]) * width;
    if (!packing) return bytesOf(this.block, at + rows[0] * width, size);
    const read = (offset: number, length: number): Uint8Array => bytesOf(this.block, at + offset, length);
    const unpackInto = (space: Region): Uint8Array => {
      const address = unpack(packing, read, width, rows, space);
      return new Uint8Array(space.arena.heap.buffer, address, size);
    };
    if (!this.arena) return withArena((arena) => unpackInto(new Region(arena)).slice());
    this.spaces[index] ??= new Region(this.arena);
    return unpackInto(this.spaces[index]);
  }
}

/** The block's rows from `start` up to `end`. */
export function readBlock(block: Block, start = 0, end = block.rowCount): Batch {
  const reader = new BlockReader(block);
  return { rowCount: end - start, column: (index) => reader.column(index, [start, end]) };
}
