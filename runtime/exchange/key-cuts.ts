/** Finds the keys at which sorted runs divide into ranges of about equal size in bytes. */
import { sumOf } from '../../core/collections.ts';
import type { BytesColumn, FlatColumn } from '../../core/columns/batch.ts';

export const SAMPLES_PER_PIECE = 64;

/** Its multiples spread evenly between whole numbers. */
const GOLDEN_FRACTION = 0.618_034;

/** Just before the rows of `key`, or just after them if it ends a range that has no other key. */
export interface Cut {
  readonly key: Uint8Array;
  readonly endsOneKey: boolean;
}

export const keyAt = ({ offsets, bytes }: BytesColumn, row: number): Uint8Array =>
  bytes.subarray(offsets[row], offsets[row + 1]);

/** How many of the first `count` numbers pass `test`, which holds up to some number and for none after it. */
function countWhile(count: number, test: (index: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const rowsBefore = ({ key, endsOneKey }: Cut, keys: BytesColumn): number =>
  countWhile(keys.offsets.length - 1, (row) => Buffer.compare(keyAt(keys, row), key) < Number(endsOneKey));

/**
 * The key, which is the first column, at every `step` of the run's `size` bytes, so that long rows weigh more.
 * Each run starts at another phase, or all would be wrong in the same way.
 */
export function sampleByBytes(columns: readonly FlatColumn[], size: number, step: number, run: number): Uint8Array[] {
  const keys = columns[0] as BytesColumn;
  const rowCount = keys.offsets.length - 1;
  const texts = columns.filter((column) => column.storage === 'bytes');
  const textBefore = (row: number): number => sumOf(texts, ({ offsets }) => offsets[row]);
  const fixedSize = (size - textBefore(rowCount)) / rowCount;
  const samples: Uint8Array[] = [];
  let last: { row: number; key: Uint8Array } | undefined;
  for (let at = (((run + 1) * GOLDEN_FRACTION) % 1) * step; at < size; at += step) {
    const row = countWhile(rowCount, (row) => row * fixedSize + textBefore(row) <= at) - 1;
    if (last?.row !== row) last = { row, key: new Uint8Array(keyAt(keys, row)) };
    samples.push(last.key);
  }
  return samples;
}

/** A key that fills half a piece gets a range to itself, which can be divided anywhere. */
export function cutsOf(samples: readonly Uint8Array[]): Cut[] {
  const sorted = samples.toSorted(Buffer.compare);
  const cuts: Cut[] = [];
  let filled = 0;
  for (let first = 0; first < sorted.length; ) {
    const key = sorted[first];
    const count = countWhile(sorted.length - first, (i) => Buffer.compare(sorted[first + i], key) === 0);
    const isFrequent = count >= SAMPLES_PER_PIECE / 2;
    if (isFrequent || filled + count > SAMPLES_PER_PIECE) {
      cuts.push({ key, endsOneKey: false });
      filled = 0;
    }
    if (isFrequent) cuts.push({ key, endsOneKey: true });
    else filled += count;
    first += count;
  }
  return cuts;
}
