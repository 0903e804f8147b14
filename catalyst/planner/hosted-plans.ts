import type { Table } from '../../core/connector/table.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { Scan } from '../plans/nodes.ts';
import type { Group } from './memo.ts';

/** A system that can run whole plans over its own tables. */
export interface PlanHost {
  /**
   * A table whose columns are `plan.output` and whose rows are the plan's, in one partition if the plan orders them.
   * It gives `undefined` unless the answer would be exactly Quern's. Asking must run nothing.
   */
  tableFor(plan: LogicalPlan): Table | undefined;
}

/** Plans that read only tables with the same `host` are offered to it. */
export interface HostedTable extends Table {
  readonly host?: PlanHost | undefined;
}

/** The tables that `plan` reads, if one host has them all. */
function hostedTables(plan: LogicalPlan): HostedTable[] | undefined {
  if (plan instanceof Scan) return (plan.args.table as HostedTable).host && [plan.args.table];
  const tables: HostedTable[] = [];
  for (const child of plan.children) {
    const below = hostedTables(child);
    if (!below) return undefined;
    tables.push(...below);
  }
  return tables.length > 0 && tables.every(({ host }) => host === tables[0].host) ? tables : undefined;
}

/** A scan of `table`, which a host has made for `plan`. */
export const hostedScan = ({ output }: LogicalPlan, table: Table, replaces: readonly Table[] | undefined): Scan =>
  new Scan({ table, columns: output, positions: output.map((_, i) => i), filters: [], replaces });

/** `group` with one more alternative, if a host will compute it: a scan, priced by the rows that it transfers. */
export function withHostedAlternative(group: Group): Group {
  const { plan } = group;
  const replaces = plan instanceof Scan ? undefined : hostedTables(plan);
  const table = replaces?.[0].host?.tableFor(plan);
  if (!table) return group;
  const node = hostedScan(plan, table, replaces);
  return { ...group, alternatives: [...group.alternatives, { node, inputs: [] }] };
}
