import { getOrCreate, range } from '../../core/collections.ts';
import type { ColumnData } from '../../core/columns/batch.ts';
import { distinctCountOf, mergeSketch, SKETCH_SIZE } from '../../core/columns/sketch.ts';
import { valueReader } from '../../core/columns/values.ts';
import type { ColumnStatistics } from '../../core/connector/table.ts';
import { type DataType, isNested } from '../../core/types.ts';
import { compareValues, type Value, valueKey } from '../../core/values/value.ts';

const MAX_SAMPLE_SIZE = 20_000;
const HISTOGRAM_BUCKETS = 100;
const MAX_FREQUENT_VALUES = 50;

/** A value that is seen fewer times may be in the sample by chance. */
const MIN_SIGHTINGS = 10;

const GOLDEN_FRACTION = (Math.sqrt(5) - 1) / 2;

/** Gathers the statistics of one column from its batches, in bounded memory. */
export class ColumnSurvey {
  private readonly sketch = new Uint8Array(SKETCH_SIZE);
  /** One value from each run of `stride` rows. */
  private sample: Value[] = [];
  private stride = 1;
  private rows = 0;

  constructor(private readonly type: DataType) {}

  add(column: ColumnData, rowCount: number, sketch: Uint8Array): void {
    mergeSketch(this.sketch, sketch);
    const read = valueReader(column, this.type);
    const first = this.rows;
    this.rows += rowCount;
    if (isNested(this.type)) return;
    for (let row = this.nextSampledRow(); row < this.rows; row = this.nextSampledRow()) {
      this.sample.push(read(Math.max(row - first, 0)));
      if (this.sample.length === MAX_SAMPLE_SIZE) this.thin();
    }
  }

  get statistics(): ColumnStatistics {
    const distinctCount = distinctCountOf(this.sketch, this.rows);
    const values = this.sample.filter((value) => value !== null).sort(compareValues);
    if (values.length === 0) return { distinctCount };
    return {
      distinctCount,
      nullCount: Math.round(this.rows * (1 - values.length / this.sample.length)),
      histogram: range(HISTOGRAM_BUCKETS + 1).map(
        (i) => values[Math.round((i * (values.length - 1)) / HISTOGRAM_BUCKETS)],
      ),
      frequentValues: this.frequentAmong(values),
    };
  }

  /** The place within each run varies without a period, so that data which has one is still sampled evenly. */
  private nextSampledRow(): number {
    const run = this.sample.length;
    return Math.floor((run + ((run * GOLDEN_FRACTION) % 1)) * this.stride);
  }

  private thin(): void {
    const { sample } = this;
    this.sample = range(sample.length / 2).map((i) => sample[2 * i + Math.round((i * GOLDEN_FRACTION) % 1)]);
    this.stride *= 2;
  }

  private frequentAmong(values: readonly Value[]): ColumnStatistics['frequentValues'] {
    const tallies = new Map<string, { value: Value; count: number }>();
    for (const value of values) getOrCreate(tallies, valueKey(value), () => ({ value, count: 0 })).count++;
    return [...tallies.values()]
      .filter(({ count }) => count >= MIN_SIGHTINGS)
      .sort((a, b) => b.count - a.count)
      .slice(0, MAX_FREQUENT_VALUES)
      .map(({ value, count }) => ({ value, share: count / this.sample.length }));
  }
}
