import { Readable } from 'node:stream';
import { type Block, readBlock, writeBlock } from '../../../core/columns/block.ts';
import { columnOf, valueReader } from '../../../core/columns/values.ts';
import { arrayOf, Double, Int, Text } from '../../../core/types.ts';
import { isBlockSound } from './check-block.ts';
import { fingerprintOf } from './fingerprint.ts';
import { FrameReader, frameOf } from './frames.ts';

const TYPES = [Int, Text];

const blockOf = (numbers = [1, null, 3]): Block =>
  writeBlock(3, [columnOf(Int, numbers), columnOf(Text, ['one', 'two', 'three'])], (size) => new Uint8Array(size));

/** A byte at a time, so that no part of a frame arrives whole. */
const receive = (frame: Uint8Array): Promise<Uint8Array | undefined> =>
  new FrameReader(Readable.from([...frame].map((byte) => Buffer.of(byte))), {
    allocate: (size) => new Uint8Array(size),
    assertOpen() {},
  }).next();

test('a frame carries only the rows that were asked for', async () => {
  const frame = frameOf(blockOf(), [true, true], 1, 3);
  const batch = readBlock({ rowCount: 2, bytes: (await receive(frame)) as Uint8Array });
  expect(TYPES.map((type, i) => [0, 1].map(valueReader(batch.column(i), type)))).toEqual([
    [null, 3],
    ['two', 'three'],
  ]);
  expect(Buffer.from(frame).includes('one')).toBe(false);
});

test('a frame that is damaged or cut short is refused', async () => {
  const frame = frameOf(blockOf(), [true, true], 0, 3);
  await expect(receive(frame.subarray(0, -1))).rejects.toThrow('ends early');
  frame[frame.length - 9] ^= 1;
  await expect(receive(frame)).rejects.toThrow('checksum');
});

test('a nested value whose parts lie outside it is not sound', () => {
  const type = arrayOf(arrayOf(Int));
  const isSoundWith = (word: number, value: number) => {
    const column = columnOf(type, [[[1, 2], null], null]);
    Buffer.from(column.bytes.buffer, column.bytes.byteOffset).writeUInt32LE(value, 4 * word);
    return isBlockSound(
      writeBlock(2, [column], (size) => new Uint8Array(size)),
      [type],
    );
  };
  expect(isSoundWith(0, 2)).toBe(true);
  // The outer count and first end, and the inner ones.
  for (const word of [0, 1, 3, 4]) expect(isSoundWith(word, 1000)).toBe(false);
});

test('a block that would lead generated code out of bounds is not sound', () => {
  const withOffset = (row: number, offset: number): Block => {
    const block = blockOf();
    Reflect.get(readBlock(block).column(1), 'offsets')[row] = offset;
    return block;
  };
  const dictionary = {
    storage: 'dictionary',
    codes: Uint8Array.of(0, 1),
    dictionary: columnOf(Text, ['only']),
  } as const;
  expect(isBlockSound(blockOf(), TYPES)).toBe(true);
  expect(isBlockSound(blockOf(), [Double, Text])).toBe(false);
  expect(isBlockSound({ ...blockOf(), rowCount: 1000 }, TYPES)).toBe(false);
  for (const [row, offset] of [
    [0, -4],
    [1, 100],
    [3, 100],
  ])
    expect(isBlockSound(withOffset(row, offset), TYPES)).toBe(false);
  expect(
    isBlockSound(
      writeBlock(2, [dictionary], (size) => new Uint8Array(size)),
      [Text],
    ),
  ).toBe(false);
});

test('a fingerprint heeds the order of rows, and not what lies under a NULL', async () => {
  const print = (block: Block): Promise<number> => fingerprintOf([{ ...block, partition: 0 }], 2);
  const dirty = blockOf();
  Reflect.get(readBlock(dirty).column(0), 'values')[1] = 77;
  expect(await print(dirty)).toBe(await print(blockOf()));
  expect(await print(blockOf([3, null, 1]))).not.toBe(await print(blockOf()));
});

test('a frame has only the columns that are wanted, each in its place', () => {
  const [whole, part] = [true, false].map((isWanted) => frameOf(blockOf(), [isWanted, true], 0, 3));
  const block = { rowCount: 3, bytes: part.subarray(8) };
  expect(part.length).toBeLessThan(whole.length);
  expect(isBlockSound(block, [undefined, TYPES[1]])).toBe(true);
  expect(readBlock(block).column(1)).toEqual(readBlock(blockOf()).column(1));
});
