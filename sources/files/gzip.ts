import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { limitExceeded, messageOf, QuernError } from '../../core/connector/index.ts';
import type { DataFile, OpenFile } from './data-file.ts';
import { unreadableFile } from './errors.ts';

const MAX_DECOMPRESSED_SIZE = 64 * 2 ** 30;
const CHUNK_SIZE = 1 << 19;

async function* storedChunks(file: OpenFile, size: number): AsyncGenerator<Uint8Array> {
  for (let position = 0; position < size; position += CHUNK_SIZE) {
    const chunk = new Uint8Array(Math.min(CHUNK_SIZE, size - position));
    await file.read(chunk, position);
    yield chunk;
  }
}

/** Decompresses a file from its start, holding only a few chunks at a time. */
export class GzipReader {
  isDone = false;
  private size = 0;
  private ahead: IteratorResult<Buffer> | undefined;
  private readonly stream = createGunzip({ chunkSize: CHUNK_SIZE });
  private readonly chunks: AsyncIterator<Buffer> = this.stream[Symbol.asyncIterator]();

  constructor(
    private readonly file: DataFile,
    opened: OpenFile,
  ) {
    // A failure of either side comes out of `chunks`.
    pipeline(storedChunks(opened, file.size), this.stream, () => undefined);
  }

  /** At least `size` bytes, unless they are the last. */
  async read(size: number): Promise<Buffer> {
    const parts: Buffer[] = [];
    this.ahead ??= await this.next();
    for (const goal = this.size + size; !this.ahead.done && this.size < goal; this.ahead = await this.next()) {
      parts.push(this.ahead.value);
      this.size += this.ahead.value.length;
    }
    if (this.size > MAX_DECOMPRESSED_SIZE) {
      throw limitExceeded({ what: `The decompressed size of '${this.file.path}'`, limit: MAX_DECOMPRESSED_SIZE });
    }
    this.isDone = this.ahead.done === true;
    return Buffer.concat(parts);
  }

  close(): void {
    this.stream.destroy();
  }

  private async next(): Promise<IteratorResult<Buffer>> {
    try {
      return await this.chunks.next();
    } catch (cause) {
      if (cause instanceof QuernError) throw cause;
      throw unreadableFile({ path: this.file.path, reason: `as gzip, ${messageOf(cause)}` }, { cause });
    }
  }
}
