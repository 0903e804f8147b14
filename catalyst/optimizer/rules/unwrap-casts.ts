import { boundsAround, boundsOf, within } from '../../../core/storage.ts';
import type { DataType } from '../../../core/types.ts';
import { isBigintType } from '../../../core/values/value.ts';
import { type Expression, literal } from '../../expressions/expression.ts';
import { MIRRORED } from '../../expressions/predicates.ts';
import { withoutWidening } from '../../functions/scalar/cast.ts';
import { defineExpressionRule } from '../rule.ts';

function narrowed(constant: Expression, type: DataType): Expression | undefined {
  if (constant.kind !== 'literal') return undefined;
  if (constant.value === null) return literal(null, type);
  const value = BigInt(constant.value as number | bigint);
  return within(boundsAround(value), boundsOf(type))
    ? literal(isBigintType(type) ? value : Number(value), type)
    : undefined;
}

/**
 * Puts a comparison's literal on the right, and drops a widening cast from the left if the literal fits the narrower
 * type: the integers compared are the same. That leaves `column op value`, which sources and estimates understand.
 */
export const unwrapCasts = defineExpressionRule('UnwrapCasts', (part) => {
  if (part.kind !== 'call') return part;
  const mirrored = MIRRORED.get(part.name);
  if (!mirrored && part.name !== 'in') return part;
  const flips = mirrored && part.args[0].kind === 'literal' && part.args[1].kind !== 'literal';
  const test = flips ? { ...part, name: mirrored, args: part.args.toReversed() } : part;
  const value = withoutWidening(test.args[0]);
  if (value === test.args[0]) return test;
  const constants = test.args.slice(1).map((constant) => narrowed(constant, value.type));
  return constants.every((constant) => constant !== undefined) ? { ...test, args: [value, ...constants] } : test;
});
