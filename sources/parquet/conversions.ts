import {
  type Arena,
  type BytesColumn,
  boundsOf,
  type DataType,
  type FlatColumn,
  type IntegerStorage,
  storageOf,
  WIDTH,
} from '../../core/connector/index.ts';
import { parquetValuesKernels as kernels } from '../../core/kernels/generated/parquet-values.ts';
import { check } from '../files/errors.ts';
import { type FixedValues, ownedIntegers, type StoredValues } from './encodings.ts';
import { bytesColumn, fixedColumn } from './heap-columns.ts';
import { rebased } from './legacy-calendar.ts';
import type { Leaf } from './schema.ts';

const INTEGER_STORAGES: readonly IntegerStorage[] = ['i8', 'i16', 'i32', 'i64', 'i128'];
const OUT_OF_RANGE = 'a value is out of the range of its type';

/** The values themselves decide how narrow the column is, since statistics may be wrong. */
function narrowed(arena: Arena, type: DataType, values: FixedValues, count: number): FlatColumn {
  const { address, width, isOwned } = values;
  const bits = values.bits ?? kernels().bitsNeeded(address, width, count);
  check(bits <= boundsOf(type).max.toString(2).length + 1, OUT_OF_RANGE);
  const storage = INTEGER_STORAGES.find((candidate) => 8 * WIDTH[candidate] >= bits) as IntegerStorage;
  if (isOwned && WIDTH[storage] === width) return fixedColumn(arena, storage, address, count);
  const out = arena.allocate(count * WIDTH[storage]);
  kernels().resize(out, WIDTH[storage], address, width, count);
  if (isOwned) arena.release(address);
  return fixedColumn(arena, storage, out, count);
}

function copied(arena: Arena, { address, size }: StoredValues): number {
  const out = arena.allocate(size);
  kernels().resize(out, 1, address, 1, size);
  return out;
}

function asStrings(arena: Arena, stored: StoredValues, count: number): BytesColumn {
  if ('offsets' in stored) return bytesColumn(arena, stored.offsets, count, stored);
  const offsets = arena.allocate(4 * (count + 1));
  kernels().evenOffsets(offsets, stored.width, count);
  return bytesColumn(arena, offsets, count, { address: copied(arena, stored), size: stored.size });
}

function fromFloat16(bits: number): number {
  const [sign, exponent, fraction] = [bits & 0x8000 ? -1 : 1, (bits >> 10) & 0x1f, bits & 0x3ff];
  if (exponent === 0x1f) return fraction === 0 ? sign * Number.POSITIVE_INFINITY : Number.NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

/** A column of the leaf's SQL type, in `arena`. It does not look into the page that `stored` came from. */
export const convert = (arena: Arena, leaf: Leaf, stored: StoredValues, count: number): FlatColumn =>
  rebased(arena, leaf, asStored(arena, leaf, stored, count));

function asStored(arena: Arena, { type, conversion }: Leaf, stored: StoredValues, count: number): FlatColumn {
  const storage = storageOf(type);
  if (storage === 'bytes') return asStrings(arena, stored, count);
  const { address } = stored;
  const width = 'width' in stored ? stored.width : 0;
  const through = (outWidth: number, fill: (out: number) => unknown): FlatColumn => {
    const out = arena.allocate(count * outWidth);
    check(fill(out) !== 0, OUT_OF_RANGE);
    return narrowed(arena, type, ownedIntegers(out, outWidth, count), count);
  };
  switch (conversion) {
    case 'unsigned':
      return through(2 * width, (out) => kernels().widenUnsigned(out, address, width, count));
    case 'bigEndian': {
      const { offsets, bytes } = asStrings(arena, stored, count);
      return through(16, (out) => kernels().fromBigEndian(out, offsets.byteOffset, bytes.byteOffset, count));
    }
    case 'millis':
      return through(8, (out) => kernels().millisToMicros(out, address, count));
    case 'nanos':
      return through(8, (out) => kernels().nanosToMicros(out, address, count));
    case 'int96':
      return through(8, (out) => kernels().int96ToMicros(out, address, count));
    case 'float16': {
      check(width === 2, OUT_OF_RANGE);
      const column = fixedColumn(arena, 'f32', arena.allocate(4 * count), count);
      for (let i = 0; i < count; i++) column.values[i] = fromFloat16(arena.heap.view.getUint16(address + 2 * i, true));
      return column;
    }
    case 'none':
      return storage === 'f32' || storage === 'f64' || type.kind === 'boolean'
        ? fixedColumn(arena, storage, copied(arena, stored), count)
        : narrowed(arena, type, stored as FixedValues, count);
  }
}
