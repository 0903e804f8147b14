import { compareValues, type Value } from '../values/value.ts';
import type { Comparison, SourceFilter } from './table.ts';

/** What is certain about a column in one part of a table. Leave out whatever is not. */
export interface ColumnBounds {
  /** No value is less than `min` or greater than `max`, in Spark's order, where NaN is the greatest number. */
  readonly min?: Value | undefined;
  readonly max?: Value | undefined;
  readonly hasNulls?: boolean | undefined;
  readonly hasValues?: boolean | undefined;
}

/** False only if no row within the bounds can pass `filter`, so that the part can be skipped. */
export function mayMatch(filter: SourceFilter, boundsOf: (column: number) => ColumnBounds): boolean {
  if ('filters' in filter) {
    const test = (inner: SourceFilter): boolean => mayMatch(inner, boundsOf);
    return filter.kind === 'and' ? filter.filters.every(test) : filter.filters.some(test);
  }
  const bounds = boundsOf(filter.column);
  if (filter.kind === 'isNull') return bounds.hasNulls !== false;
  if (bounds.hasValues === false) return false;
  switch (filter.kind) {
    case 'compare':
      return mayCompare(bounds, filter.op, filter.value);
    case 'in':
      return filter.values.some((value) => mayCompare(bounds, '=', value));
    case 'startsWith':
      return (
        mayCompare(bounds, '>=', filter.prefix) &&
        (mayCompare(bounds, '<=', filter.prefix) || (bounds.min as string).startsWith(filter.prefix))
      );
    default:
      return true;
  }
}

function mayCompare({ min, max }: ColumnBounds, op: Comparison, value: Value): boolean {
  const low = min === undefined ? -1 : compareValues(min, value);
  const high = max === undefined ? 1 : compareValues(max, value);
  switch (op) {
    case '=':
      return low <= 0 && high >= 0;
    case '<>':
      return low !== 0 || high !== 0;
    case '<':
      return low < 0;
    case '<=':
      return low <= 0;
    case '>':
      return high > 0;
    case '>=':
      return high >= 0;
  }
}
