/** Conditions that fail on ordinary values, such as a cast of text, and so rely on what has removed those rows. */
import { partition } from '../../core/collections.ts';
import { isNested } from '../../core/types.ts';
import { scalarFunction } from '../functions/registry.ts';
import { type Call, columnsIn, type Expression, mapChildren, somePart } from './expression.ts';
import { anyOf, predicate } from './predicates.ts';
import { isDeterministic, isSafeCall } from './properties.ts';

/** These fail only by overflow, and are too common to keep from moving. */
const OVERFLOWING = new Set(['+', '-', '*', 'negative', 'abs']);

const mayFail = (part: Expression): part is Call => part.kind === 'call' && !part.orNull && !isSafeCall(part);

/** A user's function is left out, so that it is called once for a row. */
export const needsGuard = (expression: Expression): boolean =>
  somePart(expression, (part) => mayFail(part) && !OVERFLOWING.has(part.name) && columnsIn([part]).length > 0) &&
  !somePart(expression, (part) => part.kind === 'call' && part.code !== undefined);

/** Splits off the conjuncts that are `late`, and with them any that one of those may guard. */
export function partitionGuarded(
  conjuncts: readonly Expression[],
  isLate: (conjunct: Expression) => boolean,
): [late: Expression[], early: Expression[]] {
  let anyIsLate = false;
  return partition(conjuncts, (conjunct) => {
    const waits = isLate(conjunct) || (anyIsLate && needsGuard(conjunct));
    anyIsLate ||= waits;
    return waits;
  });
}

/** The `try_` form of any other call is NULL exactly where the call fails. */
const resistsTry = (part: Expression): boolean =>
  part.kind === 'lambda' ||
  part.kind === 'subquery' ||
  (mayFail(part) &&
    (scalarFunction(part.name).emitLazily !== undefined || (part.name === 'cast' && isNested(part.type))));

/** A test that never fails, and passes every row for which `condition` is true or fails. */
export function mayHold(condition: Expression): Expression | undefined {
  if (!isDeterministic(condition) || somePart(condition, resistsTry)) return undefined;
  const attempts: Expression[] = [];
  const tried = (part: Expression): Expression => {
    if (part.kind !== 'call' || !somePart(part, mayFail)) return part;
    const call = { ...(mapChildren(part, tried) as Call), nullable: true };
    if (!mayFail(part)) return call;
    attempts.push({ ...call, orNull: true });
    return attempts[attempts.length - 1];
  };
  const test = tried(condition);
  return anyOf([test, ...attempts.map((attempt) => predicate('isnull', attempt))]);
}
