import { getOrCreate } from '../../../core/collections.ts';
import { type Attribute, type Definition, expressionKey } from '../../expressions/expression.ts';
import { isDeterministic } from '../../expressions/properties.ts';
import { projected } from '../../plans/build.ts';
import { Aggregate } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

/** Aggregates that other rules have made equal, such as the counts of columns without NULLs, are computed once. */
export const mergeEqualAggregates = defineRule('MergeEqualAggregates', 'bottom-up', (plan) => {
  if (!(plan instanceof Aggregate)) return plan;
  const firsts = new Map<string, Attribute>();
  const copies: Definition[] = [];
  const aggregates = plan.args.aggregates.filter(({ column, expression }) => {
    const first = isDeterministic(expression) ? getOrCreate(firsts, expressionKey(expression), () => column) : column;
    if (first !== column) copies.push({ column, expression: first });
    return first === column;
  });
  return copies.length === 0 ? plan : projected(plan.withArgs({ aggregates }), copies);
});
