import { scalarFunction } from '../functions/registry.ts';
import { type Call, type Expression, isCall, somePart, usesOnly } from './expression.ts';
import { allOf, anyOf } from './predicates.ts';

/** Whether evaluating it twice on one row gives the same value. */
export const isDeterministic = (expression: Expression): boolean =>
  !somePart(expression, (part) => part.kind === 'call' && scalarFunction(part.name).volatile === true);

export function isSafeCall(call: Call): boolean {
  const { safe } = scalarFunction(call.name);
  return typeof safe === 'function' ? safe(call) : safe === true;
}

/** Whether it can be evaluated on rows that the query would not have reached, because it never fails. */
export const isSafe = (expression: Expression): boolean =>
  !somePart(
    expression,
    (part) => part.kind === 'subquery' || (part.kind === 'call' && !part.orNull && !isSafeCall(part)),
  );

/** Whether it is sure to be NULL when all of the columns `ids` are. */
export function isNullWhenNull(expression: Expression, ids: ReadonlySet<number>): boolean {
  if (expression.kind === 'column') return ids.has(expression.id);
  if (expression.kind !== 'call') return false;
  if (expression.name === 'in') return isNullWhenNull(expression.args[0], ids);
  const { nulls, emitLazily } = scalarFunction(expression.name);
  return nulls !== 'handle' && !emitLazily && expression.args.some((arg) => isNullWhenNull(arg, ids));
}

/** Whether `condition` is sure not to be true when all of the columns `ids` are NULL. */
export function rejectsNulls(condition: Expression, ids: ReadonlySet<number>): boolean {
  if (isCall(condition, 'and')) return condition.args.some((arg) => rejectsNulls(arg, ids));
  if (isCall(condition, 'or')) return condition.args.every((arg) => rejectsNulls(arg, ids));
  return isNullWhenNull(isCall(condition, 'isnotnull') ? condition.args[0] : condition, ids);
}

/** A weaker condition on the columns `ids` alone, if `condition` implies one. */
export function implied(condition: Expression, ids: ReadonlySet<number>): Expression | undefined {
  if (usesOnly(condition, ids) && isSafe(condition) && isDeterministic(condition)) return condition;
  if (!isCall(condition, 'and') && !isCall(condition, 'or')) return undefined;
  const parts = condition.args.flatMap((arg) => implied(arg, ids) ?? []);
  if (condition.name === 'and') return parts.length > 0 ? allOf(parts) : undefined;
  return parts.length === condition.args.length ? anyOf(parts) : undefined;
}
