import fc from 'fast-check';
import { snappyCompress } from 'hyparquet-writer/src/snappy.js';
import { Arena } from '../../core/connector/index.ts';
import { loadZstd } from '../binary/zstd.ts';
import { bytesOf, loadCodec } from './codecs.ts';

const snappy = await loadCodec('SNAPPY');

function expand(compressed, size) {
  const arena = new Arena();
  try {
    const [input, out] = [compressed.length, size].map((size) => ({ address: arena.allocate(size), size }));
    arena.heap.write(input.address, Uint8Array.from(compressed));
    snappy(arena, out, input);
    return Buffer.from(bytesOf(arena.heap, out));
  } finally {
    arena.dispose();
  }
}

const repeatedPieces = fc
  .array(fc.tuple(fc.uint8Array({ minLength: 1, maxLength: 80 }), fc.integer({ min: 1, max: 20 })), { minLength: 1 })
  .map((pieces) => Buffer.concat(pieces.map(([piece, times]) => Buffer.alloc(piece.length * times, piece))));

test('Snappy restores literals and overlapping copies, and refuses input that is cut short', () => {
  const holds = (bytes) => {
    const compressed = snappyCompress(bytes);
    expect(expand(compressed, bytes.length).equals(bytes)).toBe(true);
    expect(() => expand(compressed.subarray(0, -1), bytes.length)).toThrow('damaged');
  };
  fc.assert(fc.property(repeatedPieces, holds), { seed: 1, numRuns: 300 });
});

const columnsOfNumbers = fc
  .array(fc.tuple(fc.integer({ min: -300, max: 70_000 }), fc.integer({ min: 1, max: 12 })), { minLength: 400 })
  .map((runs) => Buffer.from(BigInt64Array.from(runs.flatMap(([n, times]) => Array(times).fill(BigInt(n)))).buffer));

test('Snappy restores columns of numbers with runs, over several windows', () => {
  const holds = (bytes) => expect(expand(snappyCompress(bytes), bytes.length).equals(bytes)).toBe(true);
  fc.assert(fc.property(columnsOfNumbers, holds), { seed: 1, numRuns: 30 });
});

test('Snappy follows a four-byte distance', () => {
  expect(expand([5, 0x04, 97, 98, 0x0b, 2, 0, 0, 0], 5).toString()).toBe('ababa');
});

test.each([0, 3])('Snappy refuses a copy from %i bytes back after two', (distance) => {
  expect(() => expand([6, 0x04, 97, 98, 0x01, distance], 6)).toThrow('damaged');
});

test('a zstd frame that asks for more than its page has is refused before anything is allocated', async () => {
  const zstd = await loadZstd();
  const frame = (size) =>
    Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0xa0, ...new Uint8Array(Uint32Array.of(size).buffer), 0x1b, 0, 0, 97);
  const text = (bytes) => Buffer.from(bytes).toString();
  expect(zstd.expand(frame(3), 3, text)).toBe('aaa');
  expect(() => zstd.expand(frame(2 ** 31), 3, text)).toThrow('damaged');
});
