import fc from 'fast-check';
import { propertyRuns } from '../../test/support/properties.ts';
import { threadHeap } from '../memory/heap.ts';
import { sortKernels } from './generated/sort.ts';

function sortedPositions(keys: readonly Buffer[]): number[] {
  const [heap, kernels] = [threadHeap(), sortKernels()];
  const all = Buffer.concat(keys);
  const sizes = [4 * keys.length, 4 * keys.length + 4, all.length, kernels.sortSpace(keys.length)];
  const addresses = sizes.map((size) => heap.allocate(size));
  const [out, offsets, bytes, space] = addresses;
  heap.write(bytes, all);
  const ends = new Int32Array(heap.buffer, offsets, keys.length + 1).fill(0);
  for (const [i, key] of keys.entries()) ends[i + 1] = ends[i] + key.length;
  kernels.sortKeys(out, offsets, bytes, keys.length, space);
  const positions = [...new Uint32Array(heap.buffer, out, keys.length)];
  for (const address of addresses) heap.release(address);
  return positions;
}

/** Few letters and long shared beginnings make ties. The last byte keeps a key from being a prefix of another. */
const key = fc
  .tuple(fc.constantFrom(0, 7, 8, 30), fc.array(fc.constantFrom(0, 1, 128, 255), { maxLength: 12 }))
  .map(([shared, rest]) => Buffer.from([...Array(shared).fill(0), ...rest, 2]));

test('sorts as a stable comparison sort does', () => {
  const property = fc.property(fc.array(key, { maxLength: 600, size: 'max' }), (keys) => {
    expect(sortedPositions(keys)).toEqual([...keys.keys()].sort((a, b) => Buffer.compare(keys[a], keys[b])));
  });
  fc.assert(property, propertyRuns(60));
});
