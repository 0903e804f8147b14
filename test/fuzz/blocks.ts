/** Damaged blocks, as a worker takes them from another: checked, and then read by generated code. */
import { parseSchema } from '../../catalyst/parser/parse.ts';
import { range } from '../../core/collections.ts';
import { headerSizeOf, readBlock, type StoredColumn, writeBlock } from '../../core/columns/block.ts';
import { pack } from '../../core/columns/packing.ts';
import { columnOf } from '../../core/connector/index.ts';
import { Region, withArena } from '../../core/memory/arena.ts';
import { Int, Text } from '../../core/types.ts';
import { Quern } from '../../dataframe/index.ts';
import { isBlockSound } from '../../runtime/cluster/blocks/check-block.ts';
import { blocksUnavailable } from '../../runtime/cluster/errors.ts';
import { MARKERS } from './markers.ts';
import { damageBytes } from './mutations.ts';
import { AS_ARRAYS, OPTIONS, type Target } from './target.ts';

const ROWS = 200;
const MARGIN = 4096;

const column = <T>(value: (row: number) => T): T[] => range(ROWS).map(value);

function packedIntegers(value: (row: number) => number): StoredColumn {
  const values = Int32Array.from(column(value));
  return withArena((arena) => {
    const address = arena.allocate(values.byteLength);
    arena.heap.write(address, new Uint8Array(values.buffer));
    const packed = pack(address, ROWS, 4, { min: 0n, max: BigInt(Math.max(...values)) }, new Region(arena));
    return { storage: 'i32', values, valid: undefined, packed: packed && { ...packed, bytes: packed.bytes.slice() } };
  });
}

function soundColumns(): Record<string, StoredColumn> {
  const ofType = (type: string, value: (row: number) => Parameters<typeof columnOf>[1][number]) =>
    columnOf(parseSchema(`c ${type}`)[0].type, column(value));
  const codes = Uint8Array.from(column((row) => row % 3));
  return {
    'numbers INT': columnOf(
      Int,
      column((row) => (row % 7 === 0 ? null : row)),
    ),
    'runs INT': packedIntegers((row) => row >> 7),
    'frames INT': packedIntegers((row) => 100_000 + row),
    'flags BOOLEAN': ofType('BOOLEAN', (row) => row % 3 === 0),
    'vast DECIMAL(38,0)': ofType('DECIMAL(38,0)', (row) => 10n ** 30n * BigInt(row)),
    'texts STRING': columnOf(
      Text,
      column((row) => `row ${row}`),
    ),
    'coded STRING': { storage: 'dictionary', codes, dictionary: columnOf(Text, ['oak', null, 'ash']) },
    'lists ARRAY<STRING>': ofType('ARRAY<STRING>', (row) => [`a${row}`, null]),
    'pairs STRUCT<a: INT, b: ARRAY<INT>>': ofType('STRUCT<a: INT, b: ARRAY<INT>>', (row) => [row, [1, row]]),
  };
}

export const blocksTarget: Target = async () => {
  const quern: Quern = new Quern(OPTIONS);
  const sound = Object.entries(soundColumns()).map(([origin, stored]) => {
    const { bytes } = writeBlock(ROWS, [stored], (size) => new Uint8Array(size));
    return { origin, schema: parseSchema(origin), bytes: Buffer.from(bytes) };
  });
  return (random) => {
    const { origin, schema, bytes } = random.pick(sound);
    const input = damageBytes(random, bytes, 0, random.chance(0.5) ? headerSizeOf(1) : bytes.length);
    const isGrouped = random.chance(0.5);
    return {
      origin,
      input,
      async run() {
        // Blocks lie side by side with those of other queries.
        const memory = Buffer.alloc(input.length + 2 * MARGIN, MARKERS[0]);
        memory.set(input, MARGIN);
        const block = { rowCount: ROWS, bytes: memory.subarray(MARGIN, -MARGIN) };
        if (!isBlockSound(block, [schema[0].type]))
          throw blocksUnavailable({ holder: 'a worker', attempts: [], fault: 'gone', reason: 'a block is damaged' });
        const rows = quern.from({
          schema,
          async *scan() {
            yield readBlock(block);
          },
        });
        return (isGrouped ? rows.distinct().orderBy(schema[0].name) : rows).collect(AS_ARRAYS);
      },
    };
  };
};
