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

/** What the header of a zstd frame says that it expands to, or 0 if it does not say. */
function statedSizeOf(frame: Uint8Array): number {
  const [sizeFlag, isOneSegment, dictionaryFlag] = [frame[4] >> 6, (frame[4] >> 5) & 1, frame[4] & 3];
  const start = 6 - isOneSegment + [0, 1, 2, 4][dictionaryFlag];
  const digits = frame.subarray(start, start + [isOneSegment, 2, 4, 8][sizeFlag]);
  return digits.reduceRight((size, digit) => 256 * size + digit, 0) + (sizeFlag === 1 ? 256 : 0);
}

export const loadZstd = lazy(async () => {
  const zstd = requireLibrary<typeof import('@bokuweb/zstd-wasm')>('@bokuweb/zstd-wasm');
  await zstd.init();
  /** Gives up to `limit` bytes. A frame that does not state its size gets `room`. */
  const expand = (input: Uint8Array, limit: number, room = limit): Uint8Array => {
    // The library allocates whatever a frame asks for.
    check(statedSizeOf(input) <= limit, DAMAGED);
    return zstd.decompress(input, { defaultHeapSize: room });
  };
  return { compress: zstd.compress, expand };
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
    return outsideHeap((await loadZstd()).expand);
  },
  LZ4: async () => outsideHeap((await import('hyparquet-compressors')).decompressLz4),
  LZ4_RAW: async () => outsideHeap((await import('hyparquet-compressors')).decompressLz4Raw),
};

const loaded = new Map<Codec, Promise<Decompress> | undefined>();

export const loadCodec = (codec: Codec): Promise<Decompress> | undefined =>
  getOrCreate(loaded, codec, () => CODECS[codec]?.());
