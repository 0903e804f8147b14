import { getOrCreate } from '../../core/collections.ts';
import { type Attribute, idsOf, renew } from '../expressions/expression.ts';
import { LogicalPlan } from './logical-plan.ts';

/** Replaces every column in plain data, such as a node's `args`, wherever it stands. Tables and values are opaque. */
export function mapColumns<T>(data: T, replace: (column: Attribute) => Attribute): T {
  if (typeof data !== 'object' || data === null) return data;
  if (data instanceof LogicalPlan) return renameColumns(data, replace) as T;
  if (Array.isArray(data)) return data.map((item) => mapColumns(item, replace)) as T;
  const { kind } = data as { kind?: unknown };
  if (kind === 'column') return replace(data as unknown as Attribute) as T;
  if (kind === 'literal') return data;
  const mapped: Record<string, unknown> = {};
  for (const [key, item] of Object.entries(data)) {
    mapped[key] = key === 'table' || key === 'filters' ? item : mapColumns(item, replace);
  }
  return mapped as T;
}

export function renameColumns(plan: LogicalPlan, replace: (column: Attribute) => Attribute): LogicalPlan {
  return plan.transformUp((node) => node.withArgs(mapColumns(node.args, replace)));
}

/** A copy of `plan` with new ids for the columns that it produces, and the copy's column for each of the original's. */
export function copyPlan(plan: LogicalPlan): { plan: LogicalPlan; copyOf: (column: Attribute) => Attribute } {
  const free = idsOf(plan.freeColumns);
  const ids = new Map<number, number>();
  const copyOf = (column: Attribute): Attribute =>
    free.has(column.id) ? column : { ...column, id: getOrCreate(ids, column.id, () => renew(column).id) };
  return { plan: renameColumns(plan, copyOf), copyOf };
}
