import { describeOperator } from '../../catalyst/planner/explain.ts';
import type { PhysicalPlan } from '../../catalyst/planner/physical-plan.ts';
import { Scan } from '../../catalyst/plans/nodes.ts';
import { printTree } from '../../catalyst/trees/print-tree.ts';
import { getOrCreate, range } from '../../core/collections.ts';
import { type Axis, mapScans, type Subject } from './axes.ts';

/** A step on each of the two axes. */
export type Point = readonly [x: number, y: number];

export interface Cell {
  readonly point: Point;
  readonly physical: PhysicalPlan;
}

/** The cells at which the planner makes the same choices. */
export interface Region {
  readonly outline: string;
  readonly cells: readonly Cell[];
}

const withoutFilters = (plan: PhysicalPlan): PhysicalPlan =>
  plan.op.kind === 'Filter'
    ? withoutFilters(plan.children[0])
    : { ...plan, children: plan.children.map(withoutFilters) };

/** A plan without its filters, which hold what the axes vary. */
const outlineOf = (plan: PhysicalPlan): string =>
  printTree(withoutFilters(plan), (node, nameOf) =>
    node.op.kind === 'Scan' ? `Scan ${node.op.table.name ?? 'table'}` : describeOperator(node, nameOf),
  );

/** Plans the query at each point of the grid. The largest region comes first. */
export function planGrid({ engine, query, steps }: Subject, [xAxis, yAxis]: readonly Axis[]): Region[] {
  const byOutline = new Map<string, Cell[]>();
  for (const x of range(steps)) {
    for (const y of range(steps)) {
      const varied = mapScans(query, (scan) =>
        xAxis.vary(scan, x).transformUp((node) => (node instanceof Scan ? yAxis.vary(node, y) : node)),
      );
      const { physical } = engine.planResolved(varied, query.context);
      getOrCreate(byOutline, outlineOf(physical), () => []).push({ point: [x, y], physical });
    }
  }
  return [...byOutline].map(([outline, cells]) => ({ outline, cells })).sort((a, b) => b.cells.length - a.cells.length);
}
