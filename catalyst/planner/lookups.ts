/** Joins that fetch a table's rows by key. The keys reach the scan as a runtime filter does. */
import { isFloating, isNested } from '../../core/types.ts';
import type { Attribute } from '../expressions/expression.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { Filter, Project, Scan, type ScanArgs } from '../plans/nodes.ts';
import type { KeyPair, PhysicalPlan } from './physical-plan.ts';
import { lacksFilter } from './required-filters.ts';

export interface KeyLookup {
  readonly column: Attribute;
  readonly batchSize: number;
  /** With more keys than this, reading the whole table is cheaper. */
  readonly maxKeys: number;
}

/** Fetching a row by its key costs about as much as scanning this many. */
const ROWS_PER_LOOKUP = 2;

export function lookupsOf(scan: ScanArgs): KeyLookup[] {
  const { table, columns, positions } = scan;
  const [required] = lacksFilter(scan);
  // A table of unknown size may be endless, or have no way to list its rows.
  const rowCount = required === undefined ? table.statistics?.rowCount : undefined;
  const maxKeys = Math.ceil((rowCount ?? Number.MAX_SAFE_INTEGER) / ROWS_PER_LOOKUP);
  return (table.lookups ?? []).flatMap(({ column: position, batchSize }) => {
    const column = columns[positions.indexOf(position)];
    // Equal floats can differ, as 0 and -0 do, and so could fetch one row in two batches.
    const isUsable = column && batchSize >= 1 && !isFloating(column.type) && !isNested(column.type);
    return isUsable && position === (required ?? position) ? { column, batchSize: Math.floor(batchSize), maxKeys } : [];
  });
}

export const lookupsIn = ({ op, children }: PhysicalPlan): KeyLookup[] =>
  op.kind === 'Scan' ? lookupsOf(op) : children.flatMap(lookupsIn);

/** The share of the cost of `probe` that is left if it fetches only the keys of the build side. */
export function lookupShare(probe: LogicalPlan, keys: readonly KeyPair[], buildRows: number): number {
  if (probe instanceof Filter || probe instanceof Project) return lookupShare(probe.child, keys, buildRows);
  if (!(probe instanceof Scan)) return 1;
  const usable = lookupsOf(probe.args).filter(({ column }) => keys.some((key) => key.probe.id === column.id));
  return Math.min(1, ...usable.map(({ maxKeys }) => buildRows / Math.max(maxKeys, 1)));
}
