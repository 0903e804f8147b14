/** Some sources cannot list all their rows, and must be given a filter or a join's keys. */
import type { SourceFilter } from '../../core/connector/table.ts';
import { defineError } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import type { ScanArgs } from '../plans/nodes.ts';
import type { PhysicalPlan, RuntimeFilter } from './physical-plan.ts';

const missingFilter = defineError(
  'REQUIRED_FILTER_MISSING',
  (p: { source: string; column: string }) =>
    `${p.source} cannot be read without a condition on ${quoteName(p.column)} that it supports, such as \`${p.column} = …\`.`,
);

const isOn = (filter: SourceFilter, column: number): boolean =>
  'filters' in filter ? filter.filters.every((inner) => isOn(inner, column)) : filter.column === column;

/** The positions of the required columns that have no filter. */
export const lacksFilter = ({ table, filters }: ScanArgs): number[] =>
  (table.requires ?? []).filter((column) => !filters.some((filter) => isOn(filter, column)));

export function checkRequiredFilters({ op, children }: PhysicalPlan, offered: readonly RuntimeFilter[] = []): void {
  for (const child of children) checkRequiredFilters(child, op.kind === 'Filter' ? op.runtimeFilters : []);
  if (op.kind !== 'Scan') return;
  const lacking = lacksFilter(op);
  // A scan is given the keys of one column at most.
  const id = op.columns[op.positions.indexOf(lacking[0])]?.id;
  const isLookedUp = offered.some(({ column, lookupBatchSize }) => lookupBatchSize && column.id === id);
  const missing = lacking[isLookedUp ? 1 : 0];
  if (missing !== undefined)
    throw missingFilter({ source: op.table.name ?? 'The table', column: op.table.schema[missing].name });
}
