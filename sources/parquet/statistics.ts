import { isUtf8 } from 'node:buffer';
import {
  type ColumnBounds,
  type ColumnStatistics,
  compareValues,
  type Field,
  foldName,
  getOrCreate,
  isBigintType,
  isFloating,
  sumOf,
  type Value,
} from '../../core/connector/index.ts';
import type { Footer } from './footer.ts';
import { needsRebase } from './legacy-calendar.ts';
import type { ChunkStatistics } from './metadata.ts';
import type { Leaf } from './schema.ts';

/** What a footer says of one column in one row group, in terms of the column's own type. */
interface GroupStatistics extends ColumnStatistics {
  readonly rowCount: number;
  /** Writers leave NaN out of the bounds, though it is the greatest number. */
  readonly mayHaveNaN?: boolean;
}

function storedInteger({ physical, conversion }: Leaf, bytes: Buffer): bigint | undefined {
  if (bytes.length !== (physical === 'INT32' ? 4 : 8)) return undefined;
  const value = physical === 'INT32' ? BigInt(bytes.readInt32LE()) : bytes.readBigInt64LE();
  if (conversion === 'unsigned') return BigInt.asUintN(8 * bytes.length, value);
  if (conversion === 'nanos') return value / 1000n - BigInt(value % 1000n < 0n);
  return conversion === 'millis' ? value * 1000n : value;
}

function boundOf(leaf: Leaf, stored: Uint8Array | undefined): Value | undefined {
  if (!stored) return undefined;
  const bytes = Buffer.from(stored.buffer, stored.byteOffset, stored.length);
  const { physical, type, conversion } = leaf;
  if (physical === 'INT32' || physical === 'INT64') {
    const value = storedInteger(leaf, bytes);
    if (value !== undefined && needsRebase(leaf, value)) return undefined;
    return value === undefined || isBigintType(type) ? value : Number(value);
  }
  // A shortened bound may end in the middle of a character.
  if (type.kind === 'string') return isUtf8(bytes) ? bytes.toString() : undefined;
  if (type.kind === 'binary') return stored;
  if (bytes.length === 0) return undefined;
  if (conversion === 'bigEndian') return BigInt.asIntN(8 * bytes.length, BigInt(`0x${bytes.toString('hex')}`));
  if (physical === 'FLOAT' && bytes.length === 4) return bytes.readFloatLE();
  if (physical === 'DOUBLE' && bytes.length === 8) return bytes.readDoubleLE();
  return physical === 'BOOLEAN' ? bytes[0] !== 0 : undefined;
}

function rangeOf(leaf: Leaf, statistics: ChunkStatistics): Pick<ColumnStatistics, 'min' | 'max'> {
  const sortsAsSigned = !leaf.physical.endsWith('BYTE_ARRAY') && leaf.conversion !== 'unsigned';
  if (statistics.signedOrder && !sortsAsSigned) return {};
  const [min, max] = [boundOf(leaf, statistics.min), boundOf(leaf, statistics.max)];
  if (min === undefined || max === undefined || Number.isNaN(min) || Number.isNaN(max)) return {};
  return compareValues(min, max) <= 0 ? { min, max } : {};
}

function readStatistics({ columns, rowGroups }: Footer, name: string): GroupStatistics[] {
  const column = columns.get(name);
  return rowGroups.map(({ rowCount, chunks }) => {
    if (!column) return { rowCount, nullCount: rowCount };
    const [leaf] = column.shape.leaves;
    const statistics = column.shape.kind === 'leaf' && !leaf.unsupported ? chunks[leaf.index]?.statistics : undefined;
    const nullCount = column.nullable ? statistics?.nullCount : 0;
    if (!statistics) return { rowCount, nullCount };
    const mayHaveNaN = isFloating(leaf.type) && statistics.nanCount !== 0;
    return { rowCount, nullCount, mayHaveNaN, distinctCount: statistics.distinctCount, ...rangeOf(leaf, statistics) };
  });
}

const remembered = new WeakMap<Footer, Map<string, GroupStatistics[]>>();

function groupStatistics(footer: Footer, { name }: Pick<Field, 'name'>): GroupStatistics[] {
  const byName = getOrCreate(remembered, footer, () => new Map<string, GroupStatistics[]>());
  return getOrCreate(byName, name, () => readStatistics(footer, foldName(name)));
}

/** An INT in one file may be a BIGINT in the table. */
const asTypeOf = ({ type }: Field, value: Value | undefined): Value | undefined =>
  typeof value === 'number' && isBigintType(type) ? BigInt(value) : value;

const nullsAmong = (rowCount: number, nullCount: number | undefined): ColumnBounds =>
  nullCount === undefined ? {} : { hasNulls: nullCount > 0, hasValues: nullCount < rowCount };

/** What is certain about a column of the table in one row group. */
export function boundsIn(footer: Footer, rowGroup: number, field: Field): ColumnBounds {
  const { rowCount, nullCount, min, max, mayHaveNaN } = groupStatistics(footer, field)[rowGroup];
  return {
    min: asTypeOf(field, min),
    max: mayHaveNaN ? undefined : asTypeOf(field, max),
    ...nullsAmong(rowCount, nullCount),
  };
}

export function pageBounds(leaf: Leaf, statistics: ChunkStatistics, rowCount: number): ColumnBounds {
  const { min, max } = rangeOf(leaf, statistics);
  return { min, max: isFloating(leaf.type) ? undefined : max, ...nullsAmong(rowCount, statistics.nullCount) };
}

/** Row groups with ranges of their own, or few repeats, have different values; any others have much the same ones. */
function distinctCountOf(groups: readonly GroupStatistics[]): number | undefined {
  const counted = groups.filter(({ distinctCount }) => distinctCount);
  const countedRows = sumOf(counted, ({ rowCount }) => rowCount);
  const rows = sumOf(groups, ({ rowCount }) => rowCount);
  if (counted.length === 0 || 2 * countedRows < rows) return undefined;
  const total = sumOf(counted, ({ distinctCount = 0 }) => distinctCount);
  const ascends = counted.every(
    ({ min }, i) => i === 0 || (min !== undefined && compareValues(counted[i - 1].max ?? null, min) < 0),
  );
  if (ascends || 2 * total > countedRows) return Math.round((total * rows) / countedRows);
  return counted.reduce((most, { distinctCount = 0 }) => Math.max(most, distinctCount), 0);
}

export function columnStatistics(footers: readonly Footer[], field: Field): ColumnStatistics {
  const groups = footers.flatMap((footer) => groupStatistics(footer, field));
  const withValues = groups.filter(({ rowCount, nullCount }) => rowCount > (nullCount ?? 0));
  const extreme = (side: 'min' | 'max', sign: number): Value | undefined => {
    const bounds = withValues.map((group) => asTypeOf(field, group[side]));
    if (bounds.length === 0 || !bounds.every((bound) => bound !== undefined)) return undefined;
    return bounds.reduce((best, bound) => (sign * compareValues(bound, best) > 0 ? bound : best));
  };
  const nullCount = sumOf(groups, ({ nullCount = Number.NaN }) => nullCount);
  return {
    min: extreme('min', -1),
    max: extreme('max', 1),
    nullCount: Number.isNaN(nullCount) ? undefined : nullCount,
    distinctCount: distinctCountOf(withValues),
  };
}
