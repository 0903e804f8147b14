import { conjunctsOf } from '../../expressions/predicates.ts';
import { hasNoRows, noRows } from '../../plans/build.ts';
import { Generate } from '../../plans/generate.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import {
  Aggregate,
  Expand,
  Filter,
  Join,
  keepsUnmatchedLeft,
  keepsUnmatchedRight,
  Limit,
  Project,
  Sort,
  Union,
} from '../../plans/nodes.ts';
import { Window } from '../../plans/window.ts';
import { defineRule } from '../rule.ts';

function isSureToBeEmpty(plan: LogicalPlan): boolean {
  if (plan instanceof Join) {
    const [left, right] = plan.children.map(hasNoRows);
    return (left && (right || !keepsUnmatchedRight(plan.args.type))) || (right && !keepsUnmatchedLeft(plan.args.type));
  }
  if (plan instanceof Filter && conjunctsOf(plan.args.condition).some(({ kind }) => kind === 'literal')) return true;
  if (plan instanceof Limit && plan.args.count === 0) return true;
  const needsRows =
    plan instanceof Aggregate
      ? plan.args.keys.length > 0
      : [Filter, Project, Sort, Limit, Expand, Generate, Union, Window].some((node) => plan instanceof node);
  return needsRows && plan.children.every(hasNoRows);
}

function withoutEmptyBranches(union: Union): Union {
  if (!union.children.some(hasNoRows)) return union;
  const kept = <T>(items: readonly T[]): T[] => items.filter((_, i) => !hasNoRows(union.children[i]));
  return new Union({ ...union.args, inputs: kept(union.args.inputs) }, ...kept(union.children));
}

/** What can give no rows need not be read. An aggregate without keys gives a row even then. */
export const removeEmptyInputs = defineRule('RemoveEmptyInputs', 'bottom-up', (plan) =>
  isSureToBeEmpty(plan) ? noRows(plan.output) : plan instanceof Union ? withoutEmptyBranches(plan) : plan,
);
