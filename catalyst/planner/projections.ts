import type { TableProjection } from '../../core/connector/layout.ts';
import type { SourceFilter } from '../../core/connector/table.ts';
import { Scan } from '../plans/nodes.ts';
import type { Group } from './memo.ts';

export const filteredColumns = (filter: SourceFilter): number[] =>
  'filters' in filter ? filter.filters.flatMap(filteredColumns) : [filter.column];

/** `scan` as a scan of the projection, if that has all the columns which it reads and filters by. */
function scanOfProjection(scan: Scan, { table, columns }: TableProjection): Scan | undefined {
  const { positions, filters, topN } = scan.args;
  const needed = [...positions, ...filters.flatMap(filteredColumns)];
  if (topN || !needed.every((position) => columns.includes(position))) return undefined;
  const moved = (filter: SourceFilter): SourceFilter =>
    'filters' in filter
      ? { ...filter, filters: filter.filters.map(moved) }
      : { ...filter, column: columns.indexOf(filter.column) };
  return scan.withArgs({
    table,
    positions: positions.map((position) => columns.indexOf(position)),
    fields: scan.args.fields?.map((field) => ({ ...field, column: columns.indexOf(field.column) })),
    filters: filters.map(moved),
  });
}

/** The group of a scan, with one more alternative for each projection that can stand in for its table. */
export function withProjections(group: Group): Group {
  const { plan } = group;
  if (!(plan instanceof Scan && plan.args.table.projections)) return group;
  const scans = plan.args.table.projections.flatMap((projection) => scanOfProjection(plan, projection) ?? []);
  return { ...group, alternatives: [...group.alternatives, ...scans.map((node) => ({ node, inputs: [] }))] };
}
