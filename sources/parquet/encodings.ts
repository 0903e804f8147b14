import type { Arena } from '../../core/connector/index.ts';
import { parquetDeltasKernels } from '../../core/kernels/generated/parquet-deltas.ts';
import { parquetEncodingsKernels as kernels } from '../../core/kernels/generated/parquet-encodings.ts';
import { parquetValuesKernels } from '../../core/kernels/generated/parquet-values.ts';
import { check } from '../files/errors.ts';
import type { Span } from './codecs.ts';
import type { Encoding } from './metadata.ts';
import type { Leaf } from './schema.ts';

export interface FixedValues extends Span {
  readonly width: number;
  /** Set for integers in an allocation of their own, which whoever converts them keeps or releases. */
  readonly isOwned?: boolean;
  /** How many bits the widest integer needs, with its sign, if that is known. */
  readonly bits?: number;
}

/** Values as their physical type has them, without the NULLs: `width` bytes each, or strings between `offsets`. */
export type StoredValues = FixedValues | (Span & { readonly offsets: number });

const WIDTHS = { BOOLEAN: 1, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8 } as const;
const SHORT_PAGE = 'a page has fewer values than it claims';

export function after({ address, size }: Span, skipped: number): Span {
  check(skipped >= 0 && skipped <= size, SHORT_PAGE);
  return { address: address + skipped, size: size - skipped };
}

/** The bytes that a four-byte length announces, and those that follow them. */
export function splitPrefixed(arena: Arena, input: Span): [Span, Span] {
  const body = after(input, 4);
  const size = arena.heap.view.getUint32(input.address, true);
  return [{ address: body.address, size }, after(body, size)];
}

/** The address of `count` integers of `width` bytes, from Parquet's mix of repeated and bit-packed runs. */
export function decodeRuns(arena: Arena, input: Span, count: number, bits: number, width = 1): number {
  const out = arena.allocate(count * width);
  check(kernels().decodeRuns(out, width, count, input.address, input.size, bits) === 0, SHORT_PAGE);
  return out;
}

function decodeDeltas(arena: Arena, input: Span, count: number, width: number): [number, Span] {
  const out = arena.allocate(count * width);
  return [out, after(input, parquetDeltasKernels().decodeDeltas(out, width, count, input.address, input.size, 0))];
}

export const ownedIntegers = (address: number, width: number, count: number): Required<FixedValues> => ({
  address,
  size: width * count,
  width,
  isOwned: true,
  bits: parquetValuesKernels().bitsNeeded(address, width, count),
});

/**
 * Decodes 64-bit deltas as 32-bit ones, which is several times as fast, if that gives the same values. It does when all
 * come out within 31 bits, since a step of under 2^30 from such a value cannot wrap around.
 */
function decodeSmallDeltas(arena: Arena, input: Span, count: number): FixedValues | undefined {
  const out = arena.allocate(4 * count);
  const hasSmallSteps = parquetDeltasKernels().decodeDeltas(out, 4, count, input.address, input.size, 1) >= 0;
  const values = hasSmallSteps ? ownedIntegers(out, 4, count) : undefined;
  if (values && values.bits <= 31) return values;
  arena.release(out);
  return undefined;
}

function decodeStrings(arena: Arena, encoding: Encoding, input: Span, count: number): StoredValues {
  const offsets = arena.allocate(4 * (count + 1));
  if (encoding === 'PLAIN') {
    const address = arena.allocate(input.size);
    const size = kernels().splitStrings(offsets, address, count, input.address, input.size);
    check(size >= 0, SHORT_PAGE);
    return { address, size, offsets };
  }
  const [prefixes, rest] = encoding === 'DELTA_BYTE_ARRAY' ? decodeDeltas(arena, input, count, 4) : [0, input];
  const [lengths, suffixes] = decodeDeltas(arena, rest, count, 4);
  const size = kernels().sumLengths(offsets, count, lengths, prefixes);
  check(size >= 0, SHORT_PAGE);
  const address = arena.allocate(size);
  check(kernels().joinPrefixes(address, offsets, count, prefixes, suffixes.address, suffixes.size) === 0, SHORT_PAGE);
  return { address, size, offsets };
}

/** Decodes any encoding but a dictionary's. Plain values of fixed width are left where they are. */
export function decodeValues(arena: Arena, leaf: Leaf, encoding: Encoding, input: Span, count: number): StoredValues {
  const { physical } = leaf;
  const applied = count === 0 ? 'PLAIN' : encoding;
  const unknown = (): Error => new Error(`${physical} values have the unsupported encoding ${encoding ?? 'number'}`);
  if (physical === 'BYTE_ARRAY') {
    if (applied !== 'PLAIN' && !applied?.endsWith('BYTE_ARRAY')) throw unknown();
    return decodeStrings(arena, applied, input, count);
  }
  const width = physical === 'FIXED_LEN_BYTE_ARRAY' ? leaf.typeLength : WIDTHS[physical];
  check(width > 0, 'the values have no length');
  const size = count * width;
  const at = (address: number): StoredValues => ({ address, size, width });
  if (physical === 'BOOLEAN') {
    if (applied === 'RLE') return at(decodeRuns(arena, splitPrefixed(arena, input)[0], count, 1));
    if (applied !== 'PLAIN') throw unknown();
    check(count <= 8 * input.size, SHORT_PAGE);
    const out = arena.allocate(size);
    kernels().unpack(out, 1, input.address, count, 1);
    return at(out);
  }
  if (applied === 'DELTA_BINARY_PACKED' && (physical === 'INT32' || physical === 'INT64')) {
    const small = width === 8 && leaf.conversion === 'none' ? decodeSmallDeltas(arena, input, count) : undefined;
    return small ?? ownedIntegers(decodeDeltas(arena, input, count, width)[0], width, count);
  }
  if (applied === 'DELTA_BYTE_ARRAY' && physical === 'FIXED_LEN_BYTE_ARRAY') {
    const strings = decodeStrings(arena, applied, input, count);
    check(strings.size === size, SHORT_PAGE);
    return at(strings.address);
  }
  if (applied !== 'PLAIN' && applied !== 'BYTE_STREAM_SPLIT') throw unknown();
  check(size <= input.size, SHORT_PAGE);
  if (applied === 'PLAIN') return at(input.address);
  const out = arena.allocate(size);
  kernels().joinStreams(out, width, count, input.address);
  return at(out);
}
