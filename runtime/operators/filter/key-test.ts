/** Runtime filters: a bitmap of the keys of a join's build side, exact where their range is small and else a Bloom filter. */
import { keyWord, mix } from '../../../catalyst/codegen/compare.ts';
import type { SqlValue } from '../../../catalyst/codegen/sql-value.ts';
import type { Whole } from '../../../catalyst/codegen/whole.ts';
import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import { getOrCreate, nextPowerOfTwo } from '../../../core/collections.ts';
import { rangesKernels } from '../../../core/kernels/generated/ranges.ts';
import { Region } from '../../../core/memory/arena.ts';
import { type Bounds, STORAGE_BOUNDS, within } from '../../../core/storage.ts';
import { I32, I64 } from '../../../core/wasm/binary.ts';
import type { Address, Staged } from '../../../core/wasm/staged.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import { boundsFinder } from '../../vectors/bounds.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { ChunkKernel, type Frame } from '../../vectors/chunk-kernel.ts';
import { simdWidth } from '../../vectors/vector.ts';
import { maskNulls } from './row-mask.ts';
import { type RowTest, selectRows } from './row-test.ts';

const BLOOM_BITS_PER_KEY = 16;
const EXACT_BITS_PER_KEY = 1024;
/** Clearing this many bits takes far less time than testing a row. */
const EXACT_BITS_PER_ROW = 64;
const SMALL_EXACT_BITS = 1 << 23;
const MAX_EXACT_BITS = 1 << 28;
/** Of a thread's part of the memory limit. A Bloom filter is smaller than its keys. */
const MAX_EXACT_SHARE = 1 / 16;

interface Bitmap {
  readonly words: number;
  /** The key of the first bit of an exact bitmap. */
  readonly first: bigint;
  /** For an exact bitmap, the number of bits, after which comes one that is never set. Otherwise a mask for words. */
  readonly size: bigint;
}

interface KeyKernels {
  readonly insert: ChunkKernel<Bitmap>;
  readonly lookUp: ChunkKernel<Bitmap & { out: number }>;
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

/** Passes every row whose `column` is among the keys that were last loaded, and few others. Without keys it passes all. */
export class KeyTest implements RowTest {
  readonly isOptional = true;
  private bitmap: (Bitmap & { readonly isExact: boolean; readonly isNarrow: boolean }) | undefined;
  private readonly words: Region;
  private readonly space: number;
  private readonly findBounds: (keys: Chunk) => Bounds | undefined;
  private readonly kernels = new Map<boolean, KeyKernels>();

  constructor(
    private readonly context: TaskContext,
    private readonly column: Attribute,
    private readonly keyColumn: Attribute,
  ) {
    this.words = new Region(context.arena);
    this.space = context.arena.allocate(64);
    this.findBounds = boundsFinder(context, keyColumn);
  }

  get cost(): number {
    return this.bitmap?.isExact === false ? 2 : 1;
  }

  /** Takes the keys for about `rows` rows to come, and gives their range if they have one. */
  load(keys: Chunk | undefined, rows = 0): Bounds | undefined {
    this.bitmap = undefined;
    if (!keys) return undefined;
    const bounds = this.findBounds(keys);
    const span = bounds ? Number(bounds.max - bounds.min) + 1 : Number.POSITIVE_INFINITY;
    const affordable = Math.max(EXACT_BITS_PER_KEY * keys.count, EXACT_BITS_PER_ROW * rows, SMALL_EXACT_BITS);
    const { memoryLimit, threads } = this.context.task.settings;
    const isExact = span <= Math.min(affordable, MAX_EXACT_BITS, (8 * MAX_EXACT_SHARE * memoryLimit) / threads);
    const wordCount = isExact ? (span >> 5) + 1 : nextPowerOfTwo((BLOOM_BITS_PER_KEY * keys.count) / 32);
    this.bitmap = {
      words: this.words.reserveZeroed(4 * wordCount),
      first: bounds?.min ?? 0n,
      size: BigInt(isExact ? span : wordCount - 1),
      isExact,
      isNarrow: isExact && bounds !== undefined && within(bounds, STORAGE_BOUNDS.i32),
    };
    this.kernelsFor(isExact).insert.run(keys, this.bitmap);
    return bounds;
  }

  select(chunk: Chunk, out: number): number {
    if (!this.bitmap) return chunk.count;
    const { words, first, size, isExact } = this.bitmap;
    return this.kernelsFor(isExact).lookUp.run(chunk, { words, first, size, out });
  }

  mask(chunk: Chunk, bits: number): boolean {
    if (!this.bitmap) return true;
    if (!this.bitmap.isNarrow) return false;
    const { words, first, size } = this.bitmap;
    const vector = chunk.column(this.column);
    const width = simdWidth(vector);
    if (!width) return false;
    rangesKernels().keepInBitmap(bits, vector.data, width, chunk.count, words, Number(first), Number(size), this.space);
    maskNulls(vector, chunk.count, bits);
    return true;
  }

  private kernelsFor(isExact: boolean): KeyKernels {
    const { context, column, keyColumn } = this;
    return getOrCreate(this.kernels, isExact, () => ({
      insert: new ChunkKernel<Bitmap>(context, {
        name: `addKeys ${isExact}`,
        expressions: [keyColumn],
        build: (frame) => buildInsert(frame, keyColumn, isExact),
      }),
      lookUp: new ChunkKernel<Bitmap & { out: number }>(context, {
        name: `testKeys ${isExact}`,
        expressions: [column],
        build: (frame) => buildLookUp(frame, column, isExact),
      }),
    }));
  }
}
