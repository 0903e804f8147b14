import { crc32 } from 'node:zlib';
import {
  type Batch,
  batchOfColumns,
  type FlatColumn,
  fixedValues,
  type ScanContext,
  type Storage,
  storageOf,
  ValueWriter,
  WIDTH,
} from '../../core/connector/index.ts';
import { ByteReader } from '../binary/byte-reader.ts';
import { type Codec, loadExpander } from '../binary/codecs.ts';
import { type CheckedFile, type PiecePartition, type PieceRequest, scanPiece } from '../binary/scan.ts';
import { check } from '../files/errors.ts';
import type { Decoder } from './decoders.ts';
import { columnsOf } from './schema.ts';

export const module = import.meta.url;

/** The blocks that follow the markers which start from `start` up to `end`. */
export interface AvroPiece {
  readonly schemaText: string;
  readonly codec: Codec | undefined;
  readonly sync: Uint8Array;
  readonly start: number;
  readonly end: number;
}

export const SYNC_SIZE = 16;
/** Two varints: the number of records, and their size. */
const LONGEST_BLOCK_HEADER = 20;
const MAX_BLOCK_SIZE = 1 << 30;
const CHECKSUM_SIZE = 4;
const DAMAGED = 'a block is damaged';

/** A damaged marker is passed over here, but reported by the piece whose block it ends. */
async function* readBlocks(file: CheckedFile, piece: AvroPiece): AsyncGenerator<{ count: number; input: ByteReader }> {
  const { codec, sync, start, end } = piece;
  const expand = codec && (await loadExpander(codec));
  const stretch = await file.read(start, Math.min(end + SYNC_SIZE + LONGEST_BLOCK_HEADER, file.size) - start);
  for (let marker = stretch.indexOf(sync); marker >= 0 && start + marker < end; ) {
    if (start + marker + SYNC_SIZE === file.size) return;
    const header = new ByteReader(stretch);
    header.skip(marker + SYNC_SIZE);
    const [count, size] = [header.zigzag(), header.zigzag()];
    check(count >= 0 && size >= 0, DAMAGED);
    marker = header.at + size;
    const isAtHand = size + SYNC_SIZE <= header.left;
    const block = isAtHand ? stretch.subarray(header.at) : await file.read(start + header.at, size + SYNC_SIZE);
    check(block.subarray(size, size + SYNC_SIZE).equals(sync), DAMAGED);
    const stored = block.subarray(0, codec === 'snappy' ? size - CHECKSUM_SIZE : size);
    const bytes = expand ? expand(stored, MAX_BLOCK_SIZE) : stored;
    check(codec !== 'snappy' || crc32(bytes) === block.readUInt32BE(stored.length), DAMAGED);
    yield { count, input: new ByteReader(bytes) };
  }
}

class ColumnBuilder {
  private readonly out = new ValueWriter();
  private readonly storage: Storage;
  private readonly width: number;
  private readonly offsets: Int32Array;
  private readonly valid: Uint8Array;

  constructor(
    private readonly decoder: Decoder,
    batchSize: number,
  ) {
    this.storage = storageOf(decoder.type);
    this.width = this.storage === 'bytes' ? 0 : WIDTH[this.storage];
    this.offsets = new Int32Array(batchSize + 1);
    this.valid = new Uint8Array(batchSize);
  }

  read(input: ByteReader, row: number): void {
    const isValue = this.decoder.read(input, this.out);
    if (!isValue) this.out.advance(this.width);
    this.valid[row] = Number(isValue);
    this.offsets[row + 1] = this.out.length;
  }

  /** The rows so far, which last until more are read. */
  take(count: number): FlatColumn {
    const { storage, out } = this;
    const [bytes, flags] = [out.written, this.valid.subarray(0, count)];
    const valid = flags.includes(0) ? flags : undefined;
    out.length = 0;
    if (storage === 'bytes') return { storage, offsets: this.offsets.subarray(0, count + 1), bytes, valid };
    return { storage, values: fixedValues(storage, bytes.buffer, bytes.byteOffset, count), valid };
  }
}

async function* readPiece({ file, piece, columns, batchSize }: PieceRequest<AvroPiece>): AsyncGenerator<Batch> {
  const decoders = columnsOf(piece.schemaText).map(({ decoder }) => decoder);
  const builders = decoders.map((decoder, i) =>
    columns.includes(i) ? new ColumnBuilder(decoder, batchSize) : undefined,
  );
  let rows = 0;
  function readRows(input: ByteReader, count: number): void {
    for (const end = rows + count; rows < end; rows++) {
      for (let i = 0; i < decoders.length; i++) {
        const builder = builders[i];
        if (builder) builder.read(input, rows);
        else decoders[i].skip(input);
      }
    }
  }
  function takeBatch(): Batch {
    const batch = batchOfColumns(
      rows,
      columns.flatMap((i) => builders[i]?.take(rows) ?? []),
    );
    rows = 0;
    return batch;
  }

  for await (const { count, input } of readBlocks(file, piece)) {
    for (let left = count; left > 0; ) {
      const some = Math.min(left, batchSize - rows);
      readRows(input, some);
      left -= some;
      if (rows === batchSize) yield takeBatch();
    }
    check(input.left === 0, DAMAGED);
  }
  if (rows > 0) yield takeBatch();
}

export const scan = (context: ScanContext<PiecePartition<AvroPiece>>): AsyncIterable<Batch> =>
  scanPiece(context, readPiece);
