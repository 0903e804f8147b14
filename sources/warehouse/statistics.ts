import {
  type ColumnBounds,
  type ColumnStatistics,
  compareValues,
  type DataType,
  isBigintType,
  sumOf,
  type Value,
} from '../../core/connector/index.ts';
import type { FileRecord } from './format.ts';

type ColumnRecord = FileRecord['columns'][number];

const LONGEST_BOUND = 64;

/** A bound that JSON cannot hold exactly, or only at length, is left out. */
function toBound(value: Value | undefined): ColumnRecord['min'] {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'string') return value.length <= LONGEST_BOUND && !value.includes('\uFFFD') ? value : undefined;
  return typeof value === 'boolean' || (typeof value === 'number' && Number.isFinite(value)) ? value : undefined;
}

export const toColumnRecord = ({ min, max, nullCount }: ColumnStatistics = {}): ColumnRecord => ({
  min: toBound(min),
  max: toBound(max),
  nullCount,
});

/** Whether the record's bounds are what `toBound` makes of values of `type`. */
export function suitsType({ min, max }: ColumnRecord, type: DataType): boolean {
  const wanted = type.kind === 'string' || type.kind === 'boolean' ? type.kind : 'number';
  const suits = (bound: unknown): boolean =>
    isBigintType(type) ? /^-?\d+$/.test(String(bound)) : typeof bound === wanted;
  return [min, max].every((bound) => bound === undefined || suits(bound));
}

export function boundsOfRecord({ min, max, nullCount }: ColumnRecord, type: DataType, rowCount: number): ColumnBounds {
  const toValue = (bound: ColumnRecord['min']): Value | undefined =>
    bound !== undefined && isBigintType(type) ? BigInt(bound) : bound;
  return {
    min: toValue(min),
    max: toValue(max),
    hasNulls: nullCount === undefined ? undefined : nullCount > 0,
    hasValues: nullCount === undefined ? undefined : nullCount < rowCount,
  };
}

/** One column of one segment. */
export interface SegmentColumn {
  readonly rowCount: number;
  readonly distinctCount: number;
  readonly size: number | undefined;
  readonly nullCounts: readonly (number | undefined)[];
  readonly bounds: readonly ColumnBounds[];
}

export function columnStatistics(segments: readonly SegmentColumn[]): ColumnStatistics {
  const filled = segments.flatMap(({ bounds }) => bounds.filter(({ hasValues }) => hasValues !== false));
  const ends = filled.flatMap(({ min, max }) => [min, max]);
  const sorted = ends.every((end) => end !== undefined) ? ends.sort(compareValues) : [];
  const nullCount = sumOf(
    segments.flatMap(({ nullCounts }) => nullCounts),
    (count = Number.NaN) => count,
  );
  // Writes whose values seldom repeat have different ones, and any others have much the same.
  const total = sumOf(segments, ({ distinctCount }) => distinctCount);
  const rows = sumOf(segments, ({ rowCount }) => rowCount);
  const seldomRepeat = 10 * total > rows;
  const storedWidth = sumOf(segments, ({ size = Number.NaN }) => size) / rows;
  return {
    storedWidth: Number.isNaN(storedWidth) ? undefined : storedWidth,
    min: sorted[0],
    max: sorted.at(-1),
    nullCount: Number.isNaN(nullCount) ? undefined : nullCount,
    distinctCount: seldomRepeat
      ? total
      : segments.reduce((most, { distinctCount }) => Math.max(most, distinctCount), 0),
  };
}
