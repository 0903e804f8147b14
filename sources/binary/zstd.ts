/**
 * Calls the C library under a package's functions. Those allocate so much that collections take a sixth of a scan, and
 * share one instance, which breaks if the application starts it again.
 */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lazy, requireOwnCopy } from '../../core/connector/index.ts';
import { check } from '../files/errors.ts';

const NO_ROOM = -70;
const LEVEL = 3;

interface ZstdModule {
  readonly HEAPU8: Uint8Array;
  init(binary: Uint8Array): void;
  onRuntimeInitialized?: () => void;
  _malloc(size: number): number;
  _free(address: number): void;
  _ZSTD_compressBound(size: number): number;
  _ZSTD_compress(out: number, room: number, input: number, size: number, level: number): number;
  _ZSTD_createDCtx(): number;
  _ZSTD_decompress_usingDict(
    context: number,
    out: number,
    room: number,
    input: number,
    size: number,
    dictionary: 0,
    dictionarySize: 0,
  ): number;
}

/** The bytes last only for the call. */
type Use<T> = (bytes: Uint8Array) => T;

class Zstd {
  private readonly context: number;

  constructor(private readonly zstd: ZstdModule) {
    this.context = zstd._ZSTD_createDCtx();
  }

  compress(input: Uint8Array): Uint8Array {
    const { zstd } = this;
    const room = zstd._ZSTD_compressBound(input.length);
    const fill = (out: number, from: number): number => zstd._ZSTD_compress(out, room, from, input.length, LEVEL);
    const compressed = this.convert(input, room, fill, (bytes) => bytes.slice());
    check(compressed, 'a block cannot be compressed');
    return compressed;
  }

  /** Gives what `use` makes of the expanded bytes, or `undefined` if they need more `room`. */
  expand<T>(input: Uint8Array, room: number, use: Use<T>): T | undefined {
    const fill = (out: number, from: number): number => {
      const size = this.zstd._ZSTD_decompress_usingDict(this.context, out, room, from, input.length, 0, 0);
      check(size >= 0 || size === NO_ROOM, 'a compressed block is damaged');
      return size;
    };
    return this.convert(input, room, fill, use);
  }

  private convert<T>(
    input: Uint8Array,
    room: number,
    fill: (out: number, from: number) => number,
    use: Use<T>,
  ): T | undefined {
    const { zstd } = this;
    const address = input.length + room < 2 ** 31 ? zstd._malloc(input.length + room) : 0;
    check(address !== 0, 'a compressed block is too large');
    try {
      const out = address + input.length;
      zstd.HEAPU8.set(input, address);
      const size = fill(out, address);
      return size < 0 ? undefined : use(zstd.HEAPU8.subarray(out, out + size));
    } finally {
      zstd._free(address);
    }
  }
}

export const loadZstd = lazy(async () => {
  const { library, folder } = requireOwnCopy<{ Module: ZstdModule }>('@bokuweb/zstd-wasm', 'zstd.js');
  const binary = await readFile(join(folder, 'zstd.wasm'));
  await new Promise<void>((resolve) => {
    library.Module.onRuntimeInitialized = resolve;
    library.Module.init(binary);
  });
  return new Zstd(library.Module);
});
