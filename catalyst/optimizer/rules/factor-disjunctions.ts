import { expressionKey, isCall } from '../../expressions/expression.ts';
import { allOf, anyOf, conjunctsOf } from '../../expressions/predicates.ts';
import { isDeterministic, isSafe } from '../../expressions/properties.ts';
import { defineExpressionRule } from '../rule.ts';

/**
 * `(a AND b) OR (a AND c)` is `a AND (b OR c)`, which can expose a join key. Only an `a` that cannot fail moves,
 * because `b` may be its guard.
 */
export const factorDisjunctions = defineExpressionRule('FactorDisjunctions', (part) => {
  if (!isCall(part, 'or') || !part.args.some((branch) => isCall(branch, 'and'))) return part;
  const branches = part.args.map(
    (branch) => new Map(conjunctsOf(branch).map((conjunct) => [expressionKey(conjunct), conjunct])),
  );
  const common = new Map(
    [...branches[0]].filter(([key, conjunct]) => branches.every((branch) => branch.has(key)) && isSafe(conjunct)),
  );
  if (common.size === 0 || !isDeterministic(part)) return part;
  const rests = branches.map((branch) =>
    [...branch].filter(([key]) => !common.has(key)).map(([, conjunct]) => conjunct),
  );
  return allOf([...common.values(), ...(rests.some((rest) => rest.length === 0) ? [] : [anyOf(rests.map(allOf))])]);
});
