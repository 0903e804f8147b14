import { isNested } from '../../core/types.ts';
import { type Expression, usesAny, usesOnly } from '../expressions/expression.ts';
import { isDeterministic, isSafe } from '../expressions/properties.ts';

/** A comparison between a value from each side of a join. */
export interface Bound {
  readonly probe: Expression;
  readonly build: Expression;
}

/** What a pair needs in order to match: that the build row's `low` is no more than the probe's, and its `high` no less. */
export interface JoinRange {
  readonly low: Bound | undefined;
  readonly high: Bound | undefined;
}

/** Which of a comparison's two operands is the lesser. */
const LESSER = new Map([
  ['<', 0],
  ['<=', 0],
  ['>', 1],
  ['>=', 1],
]);

function endOf(
  conjunct: Expression,
  buildIds: ReadonlySet<number>,
): { end: keyof JoinRange; bound: Bound } | undefined {
  if (conjunct.kind !== 'call' || !LESSER.has(conjunct.name) || !isDeterministic(conjunct)) return undefined;
  const position = conjunct.args.findIndex((arg) => usesAny(arg, buildIds));
  if (position < 0) return undefined;
  const [build, probe] = [conjunct.args[position], conjunct.args[1 - position]];
  if (!usesOnly(build, buildIds) || usesAny(probe, buildIds) || isNested(build.type)) return undefined;
  return { end: LESSER.get(conjunct.name) === position ? 'low' : 'high', bound: { probe, build } };
}

/** Bounds are computed for every row, so one that can fail counts only if no other kind of condition guards it. */
export function joinRangeOf(conjuncts: readonly Expression[], buildIds: ReadonlySet<number>): JoinRange | undefined {
  const bounds: Record<keyof JoinRange, Bound | undefined> = { low: undefined, high: undefined };
  let isGuarded = false;
  for (const conjunct of conjuncts) {
    const found = endOf(conjunct, buildIds);
    if (found && (!isGuarded || isSafe(conjunct))) bounds[found.end] ??= found.bound;
    else isGuarded = true;
  }
  return bounds.low || bounds.high ? bounds : undefined;
}
