/** Block compression, where the format may say no more of a block's size than its limit. */
import { constants } from 'node:buffer';
import { brotliDecompressSync, inflateRawSync } from 'node:zlib';
import { withArena } from '../../core/connector/index.ts';
import { check } from '../files/errors.ts';
import { ByteReader } from './byte-reader.ts';
import { expandLz4Block, expandLz4Frame, expandLzo } from './lempel-ziv.ts';
import { expandSnappyTo } from './snappy.ts';
import { loadZstd } from './zstd.ts';

/** Gives up to `limit` bytes, or throws. */
export type Expand = (input: Uint8Array, limit: number) => Uint8Array;

const DAMAGED = 'a compressed block is damaged';
/** No tag of Snappy's gives more bytes than this for each of its own. */
const SNAPPY_BEST_RATIO = 22;
const USUAL_ZSTD_RATIO = 16;
/** The library's memory ends at 2 GiB, and holds the input too. */
const MAX_ZSTD_ROOM = 2 ** 30;

const expandSnappy: Expand = (input, limit) =>
  withArena((arena) => {
    const size = new ByteReader(input).varint();
    check(size <= Math.min(limit, SNAPPY_BEST_RATIO * input.length), DAMAGED);
    const [from, to] = [arena.allocate(input.length), arena.allocate(size)];
    arena.heap.write(from, input);
    check(expandSnappyTo(arena, to, size, from, input.length), DAMAGED);
    return new Uint8Array(arena.heap.bytes.subarray(to, to + size));
  });

async function zstdExpander(): Promise<Expand> {
  const zstd = await loadZstd();
  // A frame that was written as a stream does not state its size, and the library must be given room enough.
  return (input, limit) => {
    for (let room = USUAL_ZSTD_RATIO * input.length + 1; ; room *= USUAL_ZSTD_RATIO) {
      const expanded = zstd.expand(input, Math.min(room, limit, MAX_ZSTD_ROOM), (bytes) => bytes.slice());
      if (expanded) return expanded;
      check(room < Math.min(limit, MAX_ZSTD_ROOM), DAMAGED);
    }
  };
}

const upTo = (limit: number): { maxOutputLength: number } => ({
  maxOutputLength: Math.min(limit, constants.MAX_LENGTH),
});

const CODECS = {
  deflate: (): Expand => (input, limit) => inflateRawSync(input, upTo(limit)),
  brotli: (): Expand => (input, limit) => brotliDecompressSync(input, upTo(limit)),
  snappy: () => expandSnappy,
  lzo: () => expandLzo,
  lz4: () => expandLz4Block,
  lz4Frame: () => expandLz4Frame,
  zstd: zstdExpander,
};

export type Codec = keyof typeof CODECS;

export async function loadExpander(codec: Codec): Promise<Expand> {
  const expand = await CODECS[codec]();
  return (input, limit) => {
    try {
      const bytes = expand(input, limit);
      check(bytes.length <= limit, DAMAGED);
      return bytes;
    } catch (cause) {
      throw new Error(DAMAGED, { cause });
    }
  };
}
