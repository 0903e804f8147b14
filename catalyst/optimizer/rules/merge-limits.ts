import { Limit } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

/** Stacked limits take a slice of a slice. */
export const mergeLimits = defineRule('MergeLimits', 'bottom-up', (plan) => {
  if (!(plan instanceof Limit && plan.child instanceof Limit)) return plan;
  const [outer, inner] = [plan.args, plan.child.args];
  const count = Math.max(Math.min(outer.count, inner.count - outer.offset), 0);
  return new Limit({ count, offset: inner.offset + outer.offset }, plan.child.child);
});
