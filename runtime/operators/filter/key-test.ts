/** Runtime filters: a bitmap of the keys of a join's build side, exact where their range is small and else a Bloom filter. */
import { keyWord, mix } from '../../../catalyst/codegen/compare.ts';
import type { SqlValue } from '../../../catalyst/codegen/sql-value.ts';
import type { Whole } from '../../../catalyst/codegen/whole.ts';
import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import { nextPowerOfTwo } from '../../../core/collections.ts';
import { rangesKernels } from '../../../core/kernels/generated/ranges.ts';
import { type Bounds, STORAGE_BOUNDS, within } from '../../../core/storage.ts';
import { I32, I64 } from '../../../core/wasm/binary.ts';
import type { Address, Staged } from '../../../core/wasm/staged.ts';
import { boundsFinder } from '../../vectors/bounds.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { ChunkKernel, type Frame, type Workspace } from '../../vectors/chunk-kernel.ts';
import { simdWidth } from '../../vectors/vector.ts';
import { maskNulls } from './row-mask.ts';
import { type RowTest, selectRows } from './row-test.ts';

const BLOOM_BITS_PER_KEY = 16;
const EXACT_BITS_PER_KEY = 1024;
/** Clearing this many bits takes far less time than testing a row. */
const EXACT_BITS_PER_ROW = 64;
const SMALL_EXACT_BITS = 1 << 23;
const MAX_EXACT_BITS = 1 << 28;

interface Bitmap {
  readonly words: number;
  /** The key of the first bit of an exact bitmap. */
  readonly first: bigint;
  /** For an exact bitmap, the number of bits, after which comes one that is never set. Otherwise a mask for words. */
  readonly size: bigint;
}

/** The 32-bit word that holds a key, and the bits in it that stand for the key. */
function locate({ g, bind }: Frame<Bitmap>, isExact: boolean): (key: SqlValue) => { word: Address; bits: Staged<I32> } {
  const [words, first, size] = [
    bind(I32, (map) => map.words),
    bind(I64, (map) => map.first),
    bind(I64, (map) => map.size),
  ];
  return (key) => {
    if (isExact) {
      const offset = (key.payload as Whole).low.sub(first);
      const bit = offset.ltU(size).choose(offset, size).wrap();
      return { word: words.add(bit.shrU(5).shl(2)), bits: g.i32(1).shl(bit) };
    }
    const hash = mix(keyWord([key]));
    const bits = [59, 54, 49].map((shift) => g.i32(1).shl(hash.shrU(shift).wrap())).reduce((a, b) => a.or(b));
    return { word: words.add(hash.shrU(24).and(size).wrap().shl(2)), bits };
  };
}

function buildInsert(frame: Frame<Bitmap>, column: Attribute, isExact: boolean): undefined {
  const { g } = frame;
  const find = locate(frame, isExact);
  frame.forEachRow((row) => {
    const key = row.evaluate(column);
    g.unless(key.isNull, () => {
      const { word, bits } = find(key);
      g.store('i32', word, g.load('i32', word).or(bits));
    });
  });
}

function buildLookUp(frame: Frame<Bitmap & { out: number }>, column: Attribute, isExact: boolean) {
  const find = locate(frame as Frame<Bitmap>, isExact);
  return selectRows(frame, (row) => {
    const key = row.evaluate(column);
    const { word, bits } = find(key);
    const found = frame.g.load('i32', word).and(bits).eq(bits);
    return key.isNull ? found.and(key.isNull.not()) : found;
  });
}

/** A test that passes every row whose `column` is among the values of `keyColumn` in `keys`, and few others. It is for about `rows` rows. */
export function keyTest(
  workspace: Workspace,
  column: Attribute,
  keys: Chunk,
  keyColumn: Attribute,
  rows = 0,
): { test: RowTest; bounds: Bounds | undefined } {
  const bounds = boundsFinder(workspace, keyColumn)(keys);
  const span = bounds ? Number(bounds.max - bounds.min) + 1 : Number.POSITIVE_INFINITY;
  const affordable = Math.max(EXACT_BITS_PER_KEY * keys.count, EXACT_BITS_PER_ROW * rows, SMALL_EXACT_BITS);
  const isExact = span <= Math.min(affordable, MAX_EXACT_BITS);
  const wordCount = isExact ? (span >> 5) + 1 : nextPowerOfTwo((BLOOM_BITS_PER_KEY * keys.count) / 32);
  const bitmap: Bitmap = {
    words: workspace.arena.allocateZeroed(4 * wordCount),
    first: bounds?.min ?? 0n,
    size: BigInt(isExact ? span : wordCount - 1),
  };

  new ChunkKernel<Bitmap>(workspace, {
    name: `addKeys ${isExact}`,
    expressions: [keyColumn],
    build: (frame) => buildInsert(frame, keyColumn, isExact),
  }).run(keys, bitmap);
  const lookUp = new ChunkKernel<Bitmap & { out: number }>(workspace, {
    name: `testKeys ${isExact}`,
    expressions: [column],
    build: (frame) => buildLookUp(frame, column, isExact),
  });
  const { words, first, size } = bitmap;
  const select = (chunk: Chunk, out: number): number => lookUp.run(chunk, { words, first, size, out });
  const isNarrow = isExact && bounds !== undefined && within(bounds, STORAGE_BOUNDS.i32);
  const mask = isNarrow ? bitmapMask(workspace, column, bitmap) : undefined;
  return { bounds, test: { cost: isExact ? 1 : 2, isOptional: true, select, mask } };
}

function bitmapMask({ arena }: Workspace, column: Attribute, { words, first, size }: Bitmap): RowTest['mask'] {
  const space = arena.allocate(64);
  return (chunk, bits) => {
    const vector = chunk.column(column);
    const width = simdWidth(vector);
    if (!width) return false;
    rangesKernels().keepInBitmap(bits, vector.data, width, chunk.count, words, Number(first), Number(size), space);
    maskNulls(vector, chunk.count, bits);
    return true;
  };
}
