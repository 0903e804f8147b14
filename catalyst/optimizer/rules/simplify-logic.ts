import { uniqueBy } from '../../../core/collections.ts';
import {
  type Call,
  type Expression,
  expressionKey,
  FALSE,
  isCall,
  isLiteral,
  TRUE,
} from '../../expressions/expression.ts';
import { allOf, anyOf, conjunctsOf, disjunctsOf, predicate } from '../../expressions/predicates.ts';
import { isDeterministic } from '../../expressions/properties.ts';
import { defineExpressionRule } from '../rule.ts';

const OPPOSITE_PAIRS = [
  ['=', '<>'],
  ['<', '>='],
  ['>', '<='],
  ['isnull', 'isnotnull'],
];
const OPPOSITES = new Map(OPPOSITE_PAIRS.flatMap(([a, b]) => [[a, b] as const, [b, a] as const]));

function negated(condition: Expression): Expression {
  if (isCall(condition, 'not')) return condition.args[0];
  if (isCall(condition, 'and')) return anyOf(condition.args.map(negated));
  if (isCall(condition, 'or')) return allOf(condition.args.map(negated));
  const opposite = condition.kind === 'call' && OPPOSITES.get(condition.name);
  return opposite ? { ...condition, name: opposite } : predicate('not', condition);
}

function flattened(connective: Call): Expression {
  const isAnd = connective.name === 'and';
  const all = (isAnd ? conjunctsOf : disjunctsOf)(connective);
  if (all.some((operand) => isLiteral(operand, !isAnd))) return isAnd ? FALSE : TRUE;
  const operands = uniqueBy(all, (operand) => (isDeterministic(operand) ? expressionKey(operand) : operand));
  const unchanged =
    operands.length === connective.args.length && operands.every((operand, i) => operand === connective.args[i]);
  return unchanged ? connective : (isAnd ? allOf : anyOf)(operands);
}

/** These identities hold with NULL as a third truth value, and with NaN, because NaN has a place in Spark's order. */
export const simplifyLogic = defineExpressionRule('SimplifyLogic', (part) => {
  if (part.kind === 'aggregate' && part.name === 'count' && !part.distinct) {
    const mayBeNull = part.args.filter((arg) => arg.nullable || arg.kind === 'call');
    return mayBeNull.length === part.args.length ? part : { ...part, args: mayBeNull };
  }
  if (part.kind !== 'call') return part;
  if (part.name === 'and' || part.name === 'or') return flattened(part);
  if (part.name !== 'not') return part;
  const simpler = negated(part.args[0]);
  return isCall(simpler, 'not') && simpler.args[0] === part.args[0] ? part : simpler;
});
