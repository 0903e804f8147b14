import { type Arena, getOrCreate, type Heap } from '../../core/connector/index.ts';
import { expandSnappyTo } from '../binary/snappy.ts';
import { loadZstd } from '../binary/zstd.ts';
import { check } from '../files/errors.ts';
import type { Codec } from './metadata.ts';

/** Bytes in the heap. */
export interface Span {
  readonly address: number;
  readonly size: number;
}

/** Fills `out` exactly, or throws. */
export type Decompress = (arena: Arena, out: Span, input: Span) => void;

export const bytesOf = (heap: Heap, { address, size }: Span): Uint8Array => new Uint8Array(heap.buffer, address, size);

const DAMAGED = 'a compressed page is damaged';

function outsideHeap(expand: (input: Uint8Array, size: number) => Uint8Array): Decompress {
  return ({ heap }, out, input) => {
    let bytes: Uint8Array;
    try {
      bytes = expand(bytesOf(heap, input), out.size);
    } catch (cause) {
      throw new Error(DAMAGED, { cause });
    }
    check(bytes.length === out.size, DAMAGED);
    heap.write(out.address, bytes);
  };
}

const zlibOptions = (size: number): { maxOutputLength: number; chunkSize: number } => ({
  maxOutputLength: size,
  chunkSize: size + 64,
});

const CODECS: Partial<Record<Codec, () => Promise<Decompress>>> = {
  UNCOMPRESSED: async () => outsideHeap((input) => input),
  SNAPPY: async () => (arena, out, input) =>
    check(expandSnappyTo(arena, out.address, out.size, input.address, input.size), DAMAGED),
  async GZIP() {
    const { gunzipSync } = await import('node:zlib');
    return outsideHeap((input, size) => gunzipSync(input, zlibOptions(size)));
  },
  async BROTLI() {
    const { brotliDecompressSync } = await import('node:zlib');
    return outsideHeap((input, size) => brotliDecompressSync(input, zlibOptions(size)));
  },
  async ZSTD() {
    const zstd = await loadZstd();
    return ({ heap }, out, input) => {
      const size = zstd.expand(bytesOf(heap, input), out.size, (bytes) => {
        heap.write(out.address, bytes);
        return bytes.length;
      });
      check(size === out.size, DAMAGED);
    };
  },
  LZ4: async () => outsideHeap((await import('hyparquet-compressors')).decompressLz4),
  LZ4_RAW: async () => outsideHeap((await import('hyparquet-compressors')).decompressLz4Raw),
};

const loaded = new Map<Codec, Promise<Decompress> | undefined>();

export const loadCodec = (codec: Codec): Promise<Decompress> | undefined =>
  getOrCreate(loaded, codec, () => CODECS[codec]?.());
