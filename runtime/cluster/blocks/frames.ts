/** Blocks on the wire. Each frame is a size, a CRC-32 and then a block of just the rows and columns that were asked for. */
import { crc32 } from 'node:zlib';
import type { ColumnData } from '../../../core/columns/batch.ts';
import { type Block, readBlock, writeBlock } from '../../../core/columns/block.ts';
import { copyBytes } from '../../../core/memory/copy.ts';

const HEADER_SIZE = 8;

/** In place of a size: the holder has no such block, or cannot read it. */
const MISSING = 0xffff_ffff;

export const MISSING_FRAME: Uint8Array = Buffer.alloc(HEADER_SIZE, 0xff);

/** Rows from the middle of a block would otherwise bring the text of all those before them. */
function withoutLeadingText(column: ColumnData): ColumnData {
  if (column.storage !== 'bytes' || column.offsets[0] === 0) return column;
  const [first] = column.offsets;
  return { ...column, offsets: column.offsets.map((offset) => offset - first), bytes: column.bytes.subarray(first) };
}

const LEFT_OUT: ColumnData = { storage: 'i8', values: new Int8Array() };

export function frameOf(block: Block, isWanted: readonly boolean[], start: number, end: number): Uint8Array {
  const batch = readBlock(block, start, end);
  const columns = isWanted.map((wanted, index) => (wanted ? withoutLeadingText(batch.column(index)) : LEFT_OUT));
  const { bytes } = writeBlock(batch.rowCount, columns, (size) =>
    new Uint8Array(HEADER_SIZE + size).subarray(HEADER_SIZE),
  );
  const frame = Buffer.from(bytes.buffer);
  frame.writeUInt32LE(bytes.length, 0);
  frame.writeUInt32LE(crc32(bytes), 4);
  return frame;
}

/** Memory that frames are read into. It may be taken back while one is being read. */
export interface Space {
  allocate(size: number): Uint8Array;
  assertOpen(): void;
}

/** Reads frames from a stream straight into the memory where they will stay. */
export class FrameReader {
  private readonly chunks: AsyncIterator<Buffer>;
  private rest: Buffer = Buffer.alloc(0);

  constructor(
    stream: AsyncIterable<Buffer>,
    private readonly space: Space,
  ) {
    this.chunks = stream[Symbol.asyncIterator]();
  }

  /** The next block's bytes, or `undefined` if the holder lacks it. */
  async next(): Promise<Uint8Array | undefined> {
    const header = await this.fill(Buffer.alloc(HEADER_SIZE));
    const size = header.readUInt32LE(0);
    if (size === MISSING) return undefined;
    const bytes = this.space.allocate(size);
    await this.fill(Buffer.from(bytes.buffer, bytes.byteOffset, size));
    if (crc32(bytes) !== header.readUInt32LE(4)) throw new Error('a block does not match its checksum');
    return bytes;
  }

  /** Reading to the end lets the connection be used again. */
  async finish(): Promise<void> {
    await this.chunks.next();
  }

  private async fill(target: Buffer): Promise<Buffer> {
    for (let done = 0; done < target.length; ) {
      if (this.rest.length === 0) {
        const { value, done: isOver } = await this.chunks.next();
        if (isOver) throw new Error('the answer ends early');
        this.rest = value;
      }
      this.space.assertOpen();
      const part = this.rest.subarray(0, target.length - done);
      copyBytes(target, done, part);
      this.rest = this.rest.subarray(part.length);
      done += part.length;
    }
    return target;
  }
}
