/**
 * A range exchange needs no pass to sample its input. Each block is written in key order, and once all are known the
 * same splitters are looked up in each.
 */
import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { range } from '../../core/collections.ts';
import type { BytesColumn } from '../../core/columns/batch.ts';
import { readBlock } from '../../core/columns/block.ts';
import type { Arena } from '../../core/memory/arena.ts';
import { BUCKET_COUNT, type OutputBlock, rowsIn } from '../scheduler/stage.ts';
import { type Chunk, Selector } from '../vectors/chunk.ts';
import { KeySorter } from '../vectors/key-sorter.ts';

const SAMPLE_SIZE = 8 * BUCKET_COUNT;

export class RangePartitioner {
  private readonly sorter: KeySorter;
  private readonly selector: Selector;

  constructor(
    arena: Arena,
    private readonly key: Attribute,
  ) {
    [this.sorter, this.selector] = [new KeySorter(arena), new Selector(arena)];
  }

  group(chunk: Chunk): { rows: Chunk; bucketEnds?: undefined } {
    return { rows: this.selector.select(chunk, this.sorter.sort(chunk.column(this.key), chunk.count), chunk.count) };
  }
}

function keyReader(block: OutputBlock, position: number): (row: number) => Uint8Array {
  const { offsets, bytes } = readBlock(block).column(position) as BytesColumn;
  return (row) => bytes.subarray(offsets[row], offsets[row + 1]);
}

function countBelow(limit: Uint8Array, keyAt: (row: number) => Uint8Array, rowCount: number): number {
  let [low, high] = [0, rowCount];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (Buffer.compare(keyAt(middle), limit) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Cuts blocks whose rows are in the order of the column at `position` into buckets of about equal size. */
export function withRangeBuckets(blocks: readonly OutputBlock[], position: number): OutputBlock[] {
  const step = Math.max(rowsIn(blocks) / SAMPLE_SIZE, 1);
  const samples = blocks
    .flatMap((block, i) => {
      const [keyAt, { rowCount }] = [keyReader(block, position), block];
      const count = Math.ceil(rowCount / step);
      // Each block starts at another phase, so that small blocks do not all give their median.
      const phase = (i + 0.5) / blocks.length;
      return range(count).map((sample) => Buffer.from(keyAt(Math.floor(((sample + phase) * rowCount) / count))));
    })
    .sort(Buffer.compare);
  const splitters = range(BUCKET_COUNT - 1).map(
    (bucket) => samples[Math.floor(((bucket + 1) * samples.length) / BUCKET_COUNT)],
  );
  return blocks.map((block) => {
    const keyAt = keyReader(block, position);
    return {
      ...block,
      bucketEnds: [...splitters.map((splitter) => countBelow(splitter, keyAt, block.rowCount)), block.rowCount],
    };
  });
}
