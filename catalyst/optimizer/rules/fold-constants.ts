import { QuernError } from '../../../core/errors.ts';
import { evaluateConstant } from '../../codegen/constant.ts';
import { literal } from '../../expressions/expression.ts';
import { scalarFunction } from '../../functions/registry.ts';
import { defineExpressionRule } from '../rule.ts';

/** A larger value is left to the query, whose memory is counted. */
const MOST_FOLDED_BYTES = 4 << 20;

/** A call on literals has one value. One that fails is left in place, since no row may ever reach it. */
export const foldConstants = defineExpressionRule('FoldConstants', (part, { timeZone }) => {
  if (part.kind !== 'call' || part.args.some((arg) => arg.kind !== 'literal') || scalarFunction(part.name).volatile)
    return part;
  if (part.code) return part;
  try {
    return literal(evaluateConstant(part, timeZone, MOST_FOLDED_BYTES), part.type);
  } catch (error) {
    if (error instanceof QuernError) return part;
    throw error;
  }
});
