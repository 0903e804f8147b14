import { Region, withArena } from '../memory/arena.ts';
import { pack, unpack } from './packing.ts';

const ROWS = 1000;

test.each([
  ['runs', Int32Array, (row) => 70_000 * (row >> 8)],
  ['bits', Int8Array, (row) => (row % 4) - 1],
  ['frames', Int32Array, (row) => 2 ** 30 + 100 * row],
  [undefined, Int32Array, (row) => (row % 2) * 2 ** 30],
])('values that suit the encoding %s get it, and any range of them comes back', (encoding, Values, valueAt) =>
  withArena((arena) => {
    const values = Values.from({ length: ROWS }, (_, row) => valueAt(row));
    const [address, width] = [arena.allocate(values.byteLength), values.BYTES_PER_ELEMENT];
    arena.heap.write(address, new Uint8Array(values.buffer));
    const bounds = { min: BigInt(Math.min(...values)), max: BigInt(Math.max(...values)) };
    const packed = pack(address, ROWS, width, bounds, new Region(arena));
    expect(packed?.encoding).toBe(encoding);
    if (!packed) return;
    const read = (offset, size) => packed.bytes.subarray(offset, offset + size);
    const out = unpack(packed, read, width, [130, 900], new Region(arena));
    expect([...new Values(arena.heap.buffer, out, 770)]).toEqual([...values.subarray(130, 900)]);
  }),
);
