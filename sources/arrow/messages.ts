import { MessageHeader, Schema } from 'apache-arrow';
import type { Block } from 'apache-arrow/fb/block';
import { DictionaryBatch as StoredDictionaryBatch } from 'apache-arrow/fb/dictionary-batch';
import { Footer as StoredFooter } from 'apache-arrow/fb/footer';
import { Message as StoredMessage } from 'apache-arrow/fb/message';
import { RecordBatch as StoredRecordBatch } from 'apache-arrow/fb/record-batch';
import { Schema as StoredSchema } from 'apache-arrow/fb/schema';
import { DictionaryBatch, Message, RecordBatch } from 'apache-arrow/ipc/metadata/message';
import { ByteBuffer } from 'flatbuffers';
import type { CheckedFile } from '../binary/scan.ts';
import { check } from '../files/errors.ts';

export const MAGIC = Buffer.from('ARROW1');
export const CONTINUATION = -1;

/** A message, and where its body lies in the file. */
export interface Placed {
  readonly message: Message;
  readonly body: number;
}

/** Sound metadata takes a read or two for each of its bytes. */
const MOST_READS_PER_BYTE = 20;

/** The library trusts metadata, and would loop over billions of items past its end, or over fields that share children. */
class GuardedBuffer extends ByteBuffer {
  private readsLeft = MOST_READS_PER_BYTE * this.capacity();

  /** Every offset and length is read through this. */
  override readInt32(offset: number): number {
    check(offset >= 0 && offset + 4 <= this.capacity() && --this.readsLeft > 0, 'its metadata is damaged');
    return super.readInt32(offset);
  }
}

function headerOf(stored: StoredMessage): Schema | RecordBatch | DictionaryBatch {
  const version = stored.version();
  switch (stored.headerType()) {
    case MessageHeader.Schema:
      return Schema.decode(stored.header(new StoredSchema()), new Map(), version);
    case MessageHeader.RecordBatch:
      return RecordBatch.decode(stored.header(new StoredRecordBatch()), version);
    case MessageHeader.DictionaryBatch:
      return DictionaryBatch.decode(stored.header(new StoredDictionaryBatch()), version);
    default:
      throw new Error('a message is of an unknown kind');
  }
}

/** Nothing at the end of a stream. */
export async function readMessage(file: CheckedFile, position: number): Promise<Placed | undefined> {
  if (position === file.size) return undefined;
  const prefix = await file.read(position, Math.min(8, file.size - position));
  // Before version 0.15 there was no marker ahead of the size.
  const prefixSize = prefix.readInt32LE() === CONTINUATION ? 8 : 4;
  const size = prefix.readInt32LE(prefixSize - 4);
  if (size === 0) return undefined;
  const stored = StoredMessage.getRootAsMessage(new GuardedBuffer(await file.read(position + prefixSize, size)));
  const message = new Message(stored.bodyLength(), stored.version(), stored.headerType(), headerOf(stored));
  const body = position + prefixSize + size;
  check(message.bodyLength >= 0 && body + message.bodyLength <= file.size, 'it is cut short or damaged');
  return { message, body };
}

/** The schema, and where the messages start. */
interface Footer {
  readonly schema: Schema;
  readonly dictionaries: readonly number[];
  readonly batches: readonly number[];
}

function offsetsOf(count: number, blockAt: (index: number) => Block | null): number[] {
  const offsets: number[] = [];
  while (offsets.length < count) offsets.push(Number(blockAt(offsets.length)?.offset()));
  return offsets;
}

/** Nothing for a stream, which has none. */
export async function readFooter(file: CheckedFile): Promise<Footer | undefined> {
  if (!MAGIC.equals(await file.read(0, MAGIC.length))) return undefined;
  const end = file.size - MAGIC.length - 4;
  const tail = await file.read(end, file.size - end);
  check(MAGIC.equals(tail.subarray(4)), 'it does not end as an Arrow file does');
  const size = tail.readInt32LE();
  const stored = StoredFooter.getRootAsFooter(new GuardedBuffer(await file.read(end - size, size)));
  const schema = stored.schema();
  check(schema, 'it has no schema');
  return {
    schema: Schema.decode(schema, new Map(), stored.version()),
    dictionaries: offsetsOf(stored.dictionariesLength(), (index) => stored.dictionaries(index)),
    batches: offsetsOf(stored.recordBatchesLength(), (index) => stored.recordBatches(index)),
  };
}
