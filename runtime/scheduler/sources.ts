/** Turns a stage's scans into the partitions that its tasks read. */
import type { PhysicalPlan, ScanOp } from '../../catalyst/planner/physical-plan.ts';
import { rememberingFor } from '../../core/collections.ts';
import type { Table } from '../../core/connector/table.ts';
import { sourceFailure } from '../operators/source.ts';
import { arrangedByBucket } from './buckets.ts';
import type { Source } from './task.ts';

/** A larger table would fill the shelf long before it was scanned again. */
const MAX_SHELVED_ROWS = 1_000_000;

const tablesIn = ({ op, children }: PhysicalPlan): Table[] =>
  op.kind === 'Scan' ? [op.table] : children.flatMap(tablesIn);

/** The small tables that a plan scans more than once. */
export const rescannedIn = rememberingFor((plan: PhysicalPlan): ReadonlySet<Table> => {
  const [seen, again] = [new Set<Table>(), new Set<Table>()];
  for (const table of tablesIn(plan)) {
    if (seen.has(table) && table.statistics && table.statistics.rowCount <= MAX_SHELVED_ROWS) again.add(table);
    seen.add(table);
  }
  return again;
});

export async function sourceOf(scan: ScanOp, shelfId: number | undefined): Promise<Source> {
  const { table, positions, filters, limit, topN } = scan;
  const name = table.name ?? 'table';
  try {
    const partitions = (await table.partitions?.({ columns: positions, filters, limit, topN })) ?? [undefined];
    return { name, scanner: table, shelfId, ...arrangedByBucket(scan, partitions) };
  } catch (error) {
    throw sourceFailure(name, error);
  }
}
