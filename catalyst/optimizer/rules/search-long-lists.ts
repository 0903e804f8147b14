import { arrayOf, Bool } from '../../../core/types.ts';
import { isCall, literal } from '../../expressions/expression.ts';
import { anyOf, predicate } from '../../expressions/predicates.ts';
import { sortedCandidates } from '../../functions/scalar/comparison.ts';
import { defineExpressionRule } from '../rule.ts';

const LONGEST_PLAIN_LIST = 12;

/** A long IN list of literals becomes one sorted array to search. A NULL in it turns false into NULL, as OR NULL does. */
export const searchLongLists = defineExpressionRule('SearchLongLists', (part) => {
  if (!isCall(part, 'in') || part.args.length <= LONGEST_PLAIN_LIST + 1) return part;
  const [value, ...candidates] = part.args;
  if (!candidates.every((candidate) => candidate.kind === 'literal')) return part;
  const sorted = sortedCandidates(candidates.map((candidate) => candidate.value));
  if (sorted.length === 0) return literal(null, Bool);
  const search = predicate('in_sorted', value, literal(sorted, arrayOf(value.type)));
  return sorted.length === candidates.length ? search : anyOf([search, literal(null, Bool)]);
});
