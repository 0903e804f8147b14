import { sbbfContains } from 'hyparquet/src/bloom.js';
import { xxhash64 } from 'hyparquet/src/xxhash.js';
import type { Value } from '../../core/connector/index.ts';
import { check } from '../files/errors.ts';
import { bytesAt, type OpenGroup, withinFile } from './chunk-readers.ts';
import { parseBloomHeader } from './indexes.ts';
import type { Leaf } from './schema.ts';

const BLOCK_SIZE = 32;
const MAX_HEADER_SIZE = 64;

/** The one way in which a value is stored. Floats have several for zero and NaN, and converted values may have too. */
function storedBytes({ physical, conversion, legacyZone }: Leaf, value: Value): Uint8Array | undefined {
  if (legacyZone !== undefined || (conversion !== 'none' && conversion !== 'unsigned')) return undefined;
  if (typeof value === 'string') return Buffer.from(value);
  if (value instanceof Uint8Array) return value;
  if (physical !== 'INT32' && physical !== 'INT64') return undefined;
  const { buffer } = BigInt64Array.of(BigInt(value as number | bigint));
  return new Uint8Array(buffer, 0, physical === 'INT32' ? 4 : 8);
}

/** False only if the filter at `start` rules out every value. It reads just the block of each. */
export async function bloomMayHold(
  { footer, file }: OpenGroup,
  leaf: Leaf,
  start: number,
  values: readonly Value[],
): Promise<boolean> {
  const hashes = values.flatMap((value) => storedBytes(leaf, value) ?? []).map((bytes) => xxhash64(bytes));
  if (hashes.length < values.length) return true;
  const opening = withinFile(footer, start, MAX_HEADER_SIZE);
  await file.prefetch([opening]);
  const header = parseBloomHeader(bytesAt(file, opening));
  if (!header) return true;
  const { headerSize, size } = header;
  check(
    size > 0 && size % BLOCK_SIZE === 0 && start + headerSize + size <= footer.file.size,
    'the Bloom filter is damaged',
  );
  const blocks = hashes.map((hash) => {
    const index = Number(((hash >> 32n) * BigInt(size / BLOCK_SIZE)) >> 32n);
    return withinFile(footer, start + headerSize + index * BLOCK_SIZE, BLOCK_SIZE);
  });
  await file.prefetch(blocks);
  return hashes.some((hash, i) => sbbfContains(new Uint32Array(bytesAt(file, blocks[i]).buffer), hash));
}
