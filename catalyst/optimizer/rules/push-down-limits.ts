import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Limit, Project, Scan, Sort, Union } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

/** Tells the sorts and scans whose first `count` rows are all that `plan` passes on. */
function needingOnly(count: number, plan: LogicalPlan): LogicalPlan {
  if (plan instanceof Project || plan instanceof Union) return plan.mapChildren((child) => needingOnly(count, child));
  const takesLimit = plan instanceof Sort || plan instanceof Scan;
  return takesLimit && (plan.args.limit ?? Number.POSITIVE_INFINITY) > count ? plan.withArgs({ limit: count }) : plan;
}

/** A projection gives a row for each row, so a limit can go below it; a sort under a limit keeps only its top rows. */
export const pushDownLimits = defineRule('PushDownLimits', 'top-down', (plan) => {
  if (!(plan instanceof Limit)) return plan;
  if (plan.child instanceof Project) return plan.child.withChild(plan.withChild(plan.child.child));
  return plan.withChild(needingOnly(plan.args.offset + plan.args.count, plan.child));
});
