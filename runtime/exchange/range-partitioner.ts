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
import { keyAt, rowsBefore } from './key-cuts.ts';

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

const keysOf = (block: OutputBlock, position: number): BytesColumn => readBlock(block).column(position) as BytesColumn;

/** About `size` evenly spaced values of the column at `position`. */
export function sampleKeys(blocks: readonly OutputBlock[], position: number, size: number): Uint8Array[] {
  const step = Math.max(rowsIn(blocks) / size, 1);
  return blocks.flatMap((block, i) => {
    const [keys, { rowCount }] = [keysOf(block, position), block];
    const count = Math.ceil(rowCount / step);
    // Each block starts at another phase, so that small blocks do not all give their median.
    const phase = (i + 0.5) / blocks.length;
    return range(count).map((sample) => Buffer.from(keyAt(keys, Math.floor(((sample + phase) * rowCount) / count))));
  });
}

/** The keys at which one bucket ends and the next starts. */
export function splittersOf(samples: readonly Uint8Array[]): Uint8Array[] {
  const sorted = samples.toSorted(Buffer.compare);
  return range(BUCKET_COUNT - 1).map((bucket) => sorted[Math.floor(((bucket + 1) * sorted.length) / BUCKET_COUNT)]);
}

export function bucketEndsOf(block: OutputBlock, position: number, splitters: readonly Uint8Array[]): number[] {
  const keys = keysOf(block, position);
  return [...splitters.map((key) => rowsBefore({ key, endsOneKey: false }, keys)), block.rowCount];
}

/** Cuts blocks whose rows are in the order of the column at `position` into buckets of about equal size. */
export function withRangeBuckets(blocks: readonly OutputBlock[], position: number): OutputBlock[] {
  const splitters = splittersOf(sampleKeys(blocks, position, SAMPLE_SIZE));
  return blocks.map((block) => ({ ...block, bucketEnds: bucketEndsOf(block, position, splitters) }));
}
