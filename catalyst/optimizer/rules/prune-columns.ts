import type { Attribute } from '../../expressions/expression.ts';
import { AwaitCall } from '../../plans/javascript.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Aggregate, Expand, Project, Scan, Union, Values } from '../../plans/nodes.ts';
import { Window } from '../../plans/window.ts';
import { defineRule } from '../rule.ts';

/** `plan` without those of its own columns that are not `used`. */
function withoutUnused(plan: LogicalPlan, used: ReadonlySet<number>): LogicalPlan {
  const isUsed = ({ id }: Attribute): boolean => used.has(id);
  if (plan instanceof Project || plan instanceof Aggregate) {
    const all = plan instanceof Project ? plan.args.definitions : plan.args.aggregates;
    const kept = all.filter(({ column }) => isUsed(column));
    if (kept.length === all.length) return plan;
    if (plan instanceof Aggregate) return plan.withArgs({ aggregates: kept as Aggregate['args']['aggregates'] });
    return kept.length === 0 ? withoutUnused(plan.child, used) : plan.withArgs({ definitions: kept });
  }
  if (plan instanceof AwaitCall) return isUsed(plan.args.column) ? plan : withoutUnused(plan.child, used);
  if (plan instanceof Window) {
    const functions = plan.args.functions.filter(({ column }) => isUsed(column));
    if (functions.length === 0) return withoutUnused(plan.child, used);
    return functions.length === plan.args.functions.length ? plan : plan.withArgs({ functions });
  }
  if (!(plan instanceof Scan || plan instanceof Union || plan instanceof Values || plan instanceof Expand)) return plan;
  const { columns } = plan.args;
  if (columns.every(isUsed)) return plan;
  const keep = <T>(items: readonly T[]): T[] => items.filter((_, i) => isUsed(columns[i]));
  if (plan instanceof Scan) return plan.withArgs({ columns: keep(columns), positions: keep(plan.args.positions) });
  if (plan instanceof Union) return plan.withArgs({ columns: keep(columns), inputs: plan.args.inputs.map(keep) });
  if (plan instanceof Values) return plan.withArgs({ columns: keep(columns), rows: plan.args.rows.map(keep) });
  return plan.withArgs({ columns: keep(columns), projections: plan.args.projections.map(keep) });
}

/** A column can only be used above the node that makes it, so on the way down it is known whether it is. */
export const pruneColumns = defineRule('PruneColumns', 'whole', (root) => {
  const used = new Set(root.outputIds);
  return root.transformDown((plan) => {
    const pruned = withoutUnused(plan, used);
    for (const { id } of pruned.references) used.add(id);
    return pruned;
  });
});
