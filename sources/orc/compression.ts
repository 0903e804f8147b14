import { ByteReader } from '../binary/byte-reader.ts';
import { type Codec, loadExpander } from '../binary/codecs.ts';
import { Message } from './protobuf.ts';

export interface Compression {
  readonly codec: Codec | undefined;
  readonly chunkSize: number;
}

/** How much of an uncompressed stream is taken at a time. */
const PLAIN_CHUNK_SIZE = 1 << 18;

/** Streams and metadata are runs of chunks, each compressed or not as its header says. */
export interface Chunks {
  readonly isCompressed: boolean;
  next(input: ByteReader): Uint8Array;
  message(bytes: Uint8Array): Message;
}

export async function loadChunks({ codec, chunkSize }: Compression): Promise<Chunks> {
  const expand = codec && (await loadExpander(codec));
  function next(input: ByteReader): Uint8Array {
    if (!expand) return input.take(Math.min(input.left, PLAIN_CHUNK_SIZE));
    const header = input.littleEndian(3);
    const bytes = input.take(header >> 1);
    return header & 1 ? bytes : expand(bytes, chunkSize);
  }
  function message(bytes: Uint8Array): Message {
    const parts: Uint8Array[] = [];
    for (const input = new ByteReader(bytes); input.left > 0; ) parts.push(next(input));
    return new Message(Buffer.concat(parts));
  }
  return { isCompressed: expand !== undefined, next, message };
}
