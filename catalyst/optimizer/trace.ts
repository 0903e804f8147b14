import type { LogicalPlan } from '../plans/logical-plan.ts';
import { columnNamer } from '../trees/print-tree.ts';

export interface RuleChange {
  readonly rule: string;
  readonly before: LogicalPlan;
  readonly after: LogicalPlan;
}

const nodesOf = (plan: LogicalPlan): LogicalPlan[] => [plan, ...plan.children.flatMap(nodesOf)];

/** The topmost subtrees at which two plans differ. */
function differences(before: LogicalPlan, after: LogicalPlan): [LogicalPlan, LogicalPlan][] {
  if (before === after) return [];
  if (before.args !== after.args || before.children.length !== after.children.length) return [[before, after]];
  return before.children.flatMap((child, i) => differences(child, after.children[i]));
}

/** The rule's name, and what it took out (`-`) and put in (`+`). A subtree that it kept is cut to its first line. */
export function describeChange({ rule, before, after }: RuleChange): string {
  const nameOf = columnNamer();
  const old = new Set(nodesOf(before));
  const kept = new Set(nodesOf(after).filter((node) => old.has(node)));
  const linesOf = (node: LogicalPlan, indent: string): string[] => {
    const line = `${indent}${node.kind} ${node.describe(nameOf)}`.trimEnd();
    if (kept.has(node) && node.children.length > 0) return [`${line} …`];
    return [line, ...node.children.flatMap((child) => linesOf(child, `${indent}  `))];
  };
  const lines = differences(before, after).flatMap(([from, to]) => [...linesOf(from, '- '), ...linesOf(to, '+ ')]);
  return [`== ${rule} ==`, ...lines].join('\n');
}
