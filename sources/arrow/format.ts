import { MessageHeader, type Schema } from 'apache-arrow';
import { Message } from 'apache-arrow/ipc/metadata/message';
import { binaryFormat, type Contents } from '../binary/format.ts';
import type { CheckedFile } from '../binary/scan.ts';
import { check } from '../files/errors.ts';
import { readFooter, readMessage } from './messages.ts';
import { type ArrowPiece, module, scan } from './scan.ts';
import { schemaOfFields } from './schema.ts';

const PIECE_SIZE = 8 << 20;
/** For the estimate of the number of rows. */
const USUAL_VALUE_SIZE = 8;

interface Block {
  readonly offset: number;
  readonly isDictionary: boolean;
}

/** A file lists its messages in its footer, and a stream has to be walked. */
async function readBlocks(file: CheckedFile): Promise<{ schema: Schema; blocks: Block[] }> {
  const footer = await readFooter(file);
  if (footer) {
    const dictionaries = footer.dictionaries.map((offset) => ({ offset, isDictionary: true }));
    const batches = footer.batches.map((offset) => ({ offset, isDictionary: false }));
    return { schema: footer.schema, blocks: [...dictionaries, ...batches] };
  }
  const first = await readMessage(file, 0);
  check(first?.message.headerType === MessageHeader.Schema, 'it does not start as an Arrow file or stream does');
  const blocks: Block[] = [];
  for (let offset = first.body; ; ) {
    const next = await readMessage(file, offset);
    if (!next) {
      check(file.size - offset <= 8, 'there is more after the end of its stream');
      return { schema: first.message.header() as Schema, blocks };
    }
    blocks.push({ offset, isDictionary: next.message.isDictionaryBatch() });
    offset = next.body + next.message.bodyLength;
  }
}

async function inspect(file: CheckedFile): Promise<Contents<ArrowPiece>> {
  const { schema, blocks } = await readBlocks(file);
  const encodedSchema = Message.encode(Message.from(schema)).slice();
  const pieces: { encodedSchema: Uint8Array; dictionaries: number[]; messages: number[] }[] = [];
  const dictionaries: number[] = [];
  for (const { offset, isDictionary } of blocks) {
    const last = pieces.at(-1);
    if (last && offset - last.messages[0] < PIECE_SIZE) last.messages.push(offset);
    else if (!isDictionary) pieces.push({ encodedSchema, dictionaries: [...dictionaries], messages: [offset] });
    if (isDictionary) dictionaries.push(offset);
  }
  return {
    schema: schemaOfFields(schema.fields),
    rowCount: Math.ceil(file.size / (USUAL_VALUE_SIZE * Math.max(schema.fields.length, 1))),
    pieces: () => pieces,
  };
}

export const format = binaryFormat({ label: 'Arrow', inspect, scan, module });
