import { type ColumnBounds, MICROS_PER_DAY, parseDecimal, rescale, type Value } from '../../core/connector/index.ts';
import type { Message } from './protobuf.ts';
import type { OrcColumn } from './schema.ts';

const STATISTICS = { values: 1, integer: 2, double: 3, string: 4, decimal: 6, date: 7, timestamp: 9, hasNull: 10 };
const RANGE = { min: 1, max: 2, sum: 3, minUtc: 3, maxUtc: 4 };
/** The start of 1900, in days. Earlier days and times may be in another calendar. */
const FIRST_MODERN_DAY = -25_567n;

type Extreme = (side: 'min' | 'max') => Value | undefined;

function extremeOf({ kind, type }: OrcColumn, statistics: Message): Extreme {
  const range = (field: number, read: (range: Message, side: 'min' | 'max') => Value | undefined): Extreme => {
    const found = statistics.message(field);
    return (side) => found && read(found, side);
  };
  switch (kind) {
    case 'byte':
    case 'short':
    case 'int':
    case 'long':
      return range(STATISTICS.integer, (found, side) => {
        const value = found.signed(RANGE[side]);
        return kind === 'long' || value === undefined ? value : Number(value);
      });
    case 'float':
    case 'double':
      // The extremes pass over NaN, but the sum shows it.
      return range(STATISTICS.double, (found, side) =>
        Number.isFinite(found.double(RANGE.sum)) ? found.double(RANGE[side]) : undefined,
      );
    case 'string':
    case 'varchar':
      return range(STATISTICS.string, (found, side) => {
        const text = found.text(RANGE[side]);
        return text?.includes('\ufffd') ? undefined : text;
      });
    case 'decimal':
      return range(STATISTICS.decimal, (found, side) => {
        const value = parseDecimal(found.text(RANGE[side]) ?? '');
        return value && type.kind === 'decimal' ? rescale(value.unscaled, value.scale, type.scale) : undefined;
      });
    case 'date':
      return range(STATISTICS.date, (found, side) => {
        const day = found.signed(RANGE[side]);
        return day !== undefined && day >= FIRST_MODERN_DAY ? Number(day) : undefined;
      });
    case 'timestamp':
    case 'instant':
      // These are milliseconds on the writer's clock, which is within a day of UTC.
      return range(STATISTICS.timestamp, (found, side) => {
        const millis = found.signed(RANGE[`${side}Utc`]);
        if (millis === undefined || millis * 1000n < FIRST_MODERN_DAY * MICROS_PER_DAY) return undefined;
        return millis * 1000n + (side === 'min' ? -MICROS_PER_DAY : MICROS_PER_DAY);
      });
    default:
      return () => undefined;
  }
}

/** What the statistics of a stripe or of a row group make certain. */
export function boundsIn(column: OrcColumn, statistics: Message | undefined, hasOldFaults: boolean): ColumnBounds {
  if (!statistics) return {};
  const isDoubtful = hasOldFaults && (column.type.kind === 'string' || column.kind === 'decimal');
  const extreme = isDoubtful ? undefined : extremeOf(column, statistics);
  return {
    min: extreme?.('min'),
    max: extreme?.('max'),
    hasNulls: statistics.number(STATISTICS.hasNull) !== 0,
    hasValues: statistics.number(STATISTICS.values) !== 0,
  };
}
