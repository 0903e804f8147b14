import fc from 'fast-check';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { deltaBinaryPack } from 'hyparquet-writer/src/delta.js';
import { Arena, Int, Long, range, valueReader } from '../../core/connector/index.ts';
import { convert } from './conversions.ts';
import { decodeValues } from './encodings.ts';

function throughDeltas(values: bigint[], physical: 'INT32' | 'INT64'): bigint[] {
  const writer = new ByteWriter();
  deltaBinaryPack(writer, values, physical);
  const bytes = writer.getBytes();
  const leaf = { physical, type: physical === 'INT32' ? Int : Long, conversion: 'none' };
  const arena = new Arena();
  try {
    const page = { address: arena.allocate(bytes.length), size: bytes.length };
    arena.heap.write(page.address, bytes);
    const stored = decodeValues(arena, leaf, 'DELTA_BINARY_PACKED', page, values.length);
    const read = valueReader(convert(arena, leaf, stored, values.length), leaf.type);
    return range(values.length).map((row) => BigInt(read(row)));
  } finally {
    arena.dispose();
  }
}

const within = (bits: number) => fc.bigInt({ min: -(2n ** BigInt(bits - 1)), max: 2n ** BigInt(bits - 1) - 1n });

describe.each([
  ['INT32', 32],
  ['INT64', 64],
] as const)('deltas of %s', (physical, width) => {
  test('come back at every number of bits', () => {
    for (const bits of range(width).map((i) => i + 1)) {
      const holds = (values) => expect(throughDeltas(values, physical)).toEqual(values);
      const lists = fc.array(fc.noBias(within(bits)), { minLength: 1, maxLength: 300, size: 'max' });
      fc.assert(fc.property(lists, holds), { seed: bits, numRuns: 4 });
    }
  });

  test.each([1n, -1n])('that creep by small steps in the direction of %i pass 32 bits as their type does', (sign) => {
    for (const count of range(40)) {
      const values = range(count + 1).map((i) => BigInt.asIntN(width, sign * BigInt(i) * (2n ** 28n + 3n)));
      expect(throughDeltas(values, physical)).toEqual(values);
    }
  });
});

test('a step of 2^32 between small 64-bit values is not lost', () => {
  for (const values of [
    [5n, 2n ** 32n + 5n, 2n ** 33n + 5n],
    [2n ** 32n, 2n ** 32n + 1n],
    [0n, 1n, 2n ** 32n + 2n, 3n],
  ])
    expect(throughDeltas(values, 'INT64')).toEqual(values);
});
