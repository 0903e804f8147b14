import { getOrCreate, type Heap, lazy, requireLibrary } from '../../core/connector/index.ts';
import { snappyKernels } from '../../core/kernels/generated/snappy.ts';
import { check } from '../files/errors.ts';
import type { Codec } from './metadata.ts';

/** Bytes in the heap. */
export interface Span {
  readonly address: number;
  readonly size: number;
}

/** Fills `out` exactly, or throws. */
export type Decompress = (heap: Heap, out: Span, input: Span) => void;

export const bytesOf = (heap: Heap, { address, size }: Span): Uint8Array => new Uint8Array(heap.buffer, address, size);

const DAMAGED = 'a compressed page is damaged';

function outsideHeap(expand: (input: Uint8Array, size: number) => Uint8Array): Decompress {
  return (heap, out, input) => {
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

export const loadZstd = lazy(async () => {
  const zstd = requireLibrary<typeof import('@bokuweb/zstd-wasm')>('@bokuweb/zstd-wasm');
  await zstd.init();
  return zstd;
});

const CODECS: Partial<Record<Codec, () => Promise<Decompress>>> = {
  UNCOMPRESSED: async () => outsideHeap((input) => input),
  SNAPPY: async () => (_, out, input) =>
    check(snappyKernels().decompress(out.address, out.size, input.address, input.size), DAMAGED),
  async GZIP() {
    const { gunzipSync } = await import('node:zlib');
    return outsideHeap((input, size) => gunzipSync(input, zlibOptions(size)));
  },
  async BROTLI() {
    const { brotliDecompressSync } = await import('node:zlib');
    return outsideHeap((input, size) => brotliDecompressSync(input, zlibOptions(size)));
  },
  async ZSTD() {
    const { decompress } = await loadZstd();
    return outsideHeap((input, size) => decompress(input, { defaultHeapSize: size }));
  },
  LZ4: async () => outsideHeap((await import('hyparquet-compressors')).decompressLz4),
  LZ4_RAW: async () => outsideHeap((await import('hyparquet-compressors')).decompressLz4Raw),
};

const loaded = new Map<Codec, Promise<Decompress> | undefined>();

export const loadCodec = (codec: Codec): Promise<Decompress> | undefined =>
  getOrCreate(loaded, codec, () => CODECS[codec]?.());
