import { lazy, libraryFile, requireLibrary } from '../../core/connector/index.ts';
import { check } from '../files/errors.ts';

const PACKAGE = '@bokuweb/zstd-wasm';
const NO_ROOM = -70;

/** The C library under the package's functions, which allocate so much for each call that collections took a sixth of a scan. */
interface ZstdModule {
  readonly HEAPU8: Uint8Array;
  _malloc(size: number): number;
  _free(address: number): void;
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

/** Gives what `use` makes of the expanded bytes, which last only for that call, or `undefined` if they need more `room`. */
type ExpandZstd = <T>(input: Uint8Array, room: number, use: (bytes: Uint8Array) => T) => T | undefined;

export const loadZstd = lazy(async () => {
  const { init, compress } = requireLibrary<typeof import('@bokuweb/zstd-wasm')>(PACKAGE);
  await init();
  const zstd = requireLibrary<{ Module: ZstdModule }>(libraryFile(PACKAGE, 'module.js')).Module;
  const context = zstd._ZSTD_createDCtx();
  const expand: ExpandZstd = (input, room, use) => {
    const address = input.length + room < 2 ** 31 ? zstd._malloc(input.length + room) : 0;
    check(address !== 0, 'a compressed block is too large');
    try {
      const out = address + input.length;
      zstd.HEAPU8.set(input, address);
      const size = zstd._ZSTD_decompress_usingDict(context, out, room, address, input.length, 0, 0);
      check(size >= 0 || size === NO_ROOM, 'a compressed block is damaged');
      return size < 0 ? undefined : use(zstd.HEAPU8.subarray(out, out + size));
    } finally {
      zstd._free(address);
    }
  };
  return { compress, expand };
});
