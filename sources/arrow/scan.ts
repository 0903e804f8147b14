import * as arrow from 'apache-arrow';
import { type BufferRegion, Message, type RecordBatch } from 'apache-arrow/ipc/metadata/message';
import { VectorLoader } from 'apache-arrow/visitor/vectorloader';
import { type Arena, type Batch, limitExceeded, type ScanContext } from '../../core/connector/index.ts';
import { type Expand, loadExpander } from '../binary/codecs.ts';
import { type CheckedFile, type PiecePartition, type PieceRequest, scanPiece } from '../binary/scan.ts';
import { check } from '../files/errors.ts';
import { columnFrom } from './columns.ts';
import { type Placed, readMessage } from './messages.ts';

export const module = import.meta.url;

/** Messages go by their positions in the file. */
export interface ArrowPiece {
  readonly encodedSchema: Uint8Array;
  /** Those that come before `messages`. */
  readonly dictionaries: readonly number[];
  readonly messages: readonly number[];
}

type Dictionaries = Map<number, arrow.Vector>;

interface ArraysRequest {
  readonly types: arrow.DataType[];
  readonly wanted: readonly number[];
  readonly dictionaries: Dictionaries;
  readonly arena: Arena;
}

const NO_BYTES = new Uint8Array();
const MAX_BUFFER_SIZE = 1 << 30;
const NOT_COMPRESSED = -1;

/** Has the library lay out arrays over whichever buffers it is given. */
class Loader extends VectorLoader {
  constructor(
    { nodes, buffers, variadicBufferCounts }: RecordBatch,
    { message }: Placed,
    dictionaries: Dictionaries,
    private readonly bytesOf: (region: BufferRegion) => Uint8Array,
  ) {
    super(NO_BYTES, nodes, buffers, dictionaries, message.version, variadicBufferCounts);
    check(
      variadicBufferCounts.every((count) => count <= buffers.length),
      'its metadata is damaged',
    );
  }

  protected override readData(_: unknown, region = this.nextBufferRange()): Uint8Array {
    return this.bytesOf(region);
  }
}

function expanded(bytes: Buffer, expand: Expand | undefined): Uint8Array {
  if (!expand || bytes.length === 0) return bytes;
  const size = Number(bytes.readBigInt64LE());
  if (size === NOT_COMPRESSED || size === 0) return bytes.subarray(8, size === 0 ? 8 : undefined);
  if (size > MAX_BUFFER_SIZE)
    throw limitExceeded({ what: 'The decompressed size of an Arrow buffer', limit: MAX_BUFFER_SIZE });
  const result = expand(bytes.subarray(8), size);
  check(result.length === size, 'a compressed block is damaged');
  return result;
}

/** The arrays of a batch. Only the buffers of those at the `wanted` positions are read. */
async function loadArrays(
  file: CheckedFile,
  placed: Placed,
  batch: RecordBatch,
  { types, wanted, dictionaries, arena }: ArraysRequest,
): Promise<arrow.Data[]> {
  const regions: BufferRegion[] = [];
  let isWanted = false;
  const survey = new Loader(batch, placed, dictionaries, (region) => {
    if (isWanted) regions.push(region);
    return NO_BYTES;
  });
  for (const [position, type] of types.entries()) {
    isWanted = wanted.includes(position);
    survey.visit(type);
  }

  const { compression } = batch;
  const expand = compression
    ? await loadExpander(compression.type === arrow.CompressionType.ZSTD ? 'zstd' : 'lz4Frame')
    : undefined;
  const buffers = new Map<BufferRegion, Uint8Array>();
  for (const region of regions) {
    const { offset, length } = region;
    check(offset >= 0 && offset + length <= placed.message.bodyLength, 'a buffer lies outside its batch');
    buffers.set(region, expanded(await file.read(placed.body + offset, length, arena), expand));
  }
  return new Loader(batch, placed, dictionaries, (region) => buffers.get(region) ?? NO_BYTES).visitMany(types);
}

async function* readPiece({ file, piece, columns, batchSize, arena }: PieceRequest<ArrowPiece>): AsyncGenerator<Batch> {
  const schema = Message.decode(piece.encodedSchema).header() as arrow.Schema;
  const types = schema.fields.map(({ type }) => type);
  const dictionaries: Dictionaries = new Map();
  for (const position of [...piece.dictionaries, ...piece.messages]) {
    const placed = await readMessage(file, position);
    check(placed, 'a batch is missing');
    const { message } = placed;
    if (message.isDictionaryBatch()) {
      const { id, isDelta, data } = message.header();
      const type = schema.dictionaries.get(id);
      check(type, 'a dictionary belongs to no column');
      const added = await loadArrays(file, placed, data, { types: [type], wanted: [0], dictionaries, arena });
      dictionaries.set(id, new arrow.Vector([...((isDelta && dictionaries.get(id)?.data) || []), ...added]));
      continue;
    }
    check(message.isRecordBatch(), 'a message is out of place');
    const batch = message.header();
    check(types.length > 0 || batch.length === 0, 'it has rows but no columns');
    const batchArena = arena.child();
    const arrays = await loadArrays(file, placed, batch, { types, wanted: columns, dictionaries, arena: batchArena });
    check(
      batch.length >= 0 && arrays.every(({ length }) => length === batch.length),
      'the columns of a batch differ in length',
    );
    for (let start = 0; start < batch.length; start += batchSize) {
      const rowCount = Math.min(batchSize, batch.length - start);
      yield { rowCount, column: (index) => columnFrom(arrays[columns[index]], start, rowCount) };
    }
    batchArena.dispose();
  }
}

export const scan = (context: ScanContext<PiecePartition<ArrowPiece>>): AsyncIterable<Batch> =>
  scanPiece(context, readPiece);
