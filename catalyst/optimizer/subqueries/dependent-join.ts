/** Turns a join whose right side uses columns of its left into joins that do not. */

import { partition, uniqueBy } from '../../../core/collections.ts';
import {
  type Attribute,
  type Definition,
  type Expression,
  idsOf,
  isCall,
  isLiteral,
  substitute,
  usesAny,
} from '../../expressions/expression.ts';
import { needsGuard, partitionGuarded } from '../../expressions/guards.ts';
import { allOf, conjunctsOf, predicate } from '../../expressions/predicates.ts';
import { isNullWhenNull } from '../../expressions/properties.ts';
import { aggregateFunction } from '../../functions/registry.ts';
import { filtered, givesOneRow, Projection, projected } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Aggregate, Filter, Join, keepsUnmatchedRight, Project, Sort } from '../../plans/nodes.ts';
import { dependsOn, overDomain, restoringEmptyResults } from './domain.ts';

type Ids = ReadonlySet<number>;

export function dependentJoin(join: Join): LogicalPlan {
  const { left, right, args } = join;
  const outer = right.freeColumns.filter(({ id }) => left.outputIds.has(id));
  if (outer.length === 0)
    return args.type === 'left' && isLiteral(args.condition, true) && givesOneRow(right)
      ? join.withArgs({ type: 'inner' })
      : join;
  const ids = idsOf(outer);
  const joinOn = (input: LogicalPlan, conditions: readonly Expression[]): Join =>
    new Join({ ...args, condition: allOf([...conditions, args.condition]) }, left, input);

  const lifted = liftConditions(right, ids);
  if (lifted) return joinOn(lifted.plan, lifted.conditions);
  const isPlain = (args.type === 'left' || args.type === 'inner') && isLiteral(args.condition, true);
  const grouped = isPlain ? joinOneRow(left, right, ids) : undefined;
  if (grouped) return grouped;
  const general = overDomain(right, left, outer);
  return joinOn(
    general.plan,
    outer.map((column, i) => predicate('<=>', column, general.domain[i])),
  );
}

interface Lifted {
  /** Uses no outer column. */
  readonly plan: LogicalPlan;
  /** What its rows must meet, for one outer row, to be the rows of the original. */
  readonly conditions: readonly Expression[];
}

/** The usual case: outer columns occur only in conditions, which can move up into the join. */
function liftConditions(plan: LogicalPlan, outer: Ids): Lifted | undefined {
  if (!dependsOn(plan, outer)) return { plan, conditions: [] };
  if (plan instanceof Join) return liftFromJoin(plan, outer);
  const passes =
    plan instanceof Filter ||
    plan instanceof Project ||
    plan instanceof Sort ||
    (plan instanceof Aggregate && plan.args.keys.length > 0);
  const below = passes ? liftConditions(plan.child, outer) : undefined;
  if (!below) return undefined;
  // Below the lifted conditions, an expression would meet the rows that they leave out.
  const isGuarded = (expression: Expression): boolean => below.conditions.length > 0 && needsGuard(expression);
  if (plan instanceof Filter) {
    const isLifted = (conjunct: Expression): boolean => usesAny(conjunct, outer) || isGuarded(conjunct);
    const [correlated, local] = partitionGuarded(conjunctsOf(plan.args.condition), isLifted);
    return { plan: filtered(below.plan, local), conditions: [...below.conditions, ...correlated] };
  }
  if (plan.references.some(({ id }) => outer.has(id)) || plan.expressions.some(isGuarded)) return undefined;
  return plan instanceof Aggregate
    ? liftOverGroups(plan, below, outer)
    : { ...below, plan: plan.withChildren([below.plan]) };
}

function liftFromJoin(join: Join, outer: Ids): Lifted | undefined {
  const { type, condition } = join.args;
  const [correlated, local] = partition(conjunctsOf(condition), (conjunct) => usesAny(conjunct, outer));
  if (keepsUnmatchedRight(type) || (type !== 'inner' && (correlated.length > 0 || dependsOn(join.right, outer))))
    return undefined;
  const [left, right] = join.children.map((side) => liftConditions(side, outer));
  if (!left || !right) return undefined;
  const plan = new Join({ ...join.args, condition: allOf(local) }, left.plan, right.plan);
  return { plan, conditions: [...left.conditions, ...right.conditions, ...correlated] };
}

/** `inner = outer` picks whole groups once `inner` is a key, and a condition on outer columns alone picks all or none. */
function liftOverGroups(aggregate: Aggregate, below: Lifted, outer: Ids): Lifted | undefined {
  const projection = new Projection(below.plan);
  const keys: Attribute[] = [...aggregate.args.keys];
  const isInner = (expression: Expression): boolean => usesAny(expression, below.plan.outputIds);
  const conditions = below.conditions.map((condition) => {
    if (!isInner(condition)) return condition;
    if (!isCall(condition, '=') && !isCall(condition, '<=>')) return undefined;
    const [inner, other] = isInner(condition.args[0]) ? condition.args : condition.args.toReversed();
    if (isInner(other) || usesAny(inner, outer)) return undefined;
    const key = projection.columnFor(inner);
    keys.push(key);
    return { ...condition, args: [other, key] };
  });
  if (!conditions.every((condition) => condition !== undefined)) return undefined;
  return {
    plan: new Aggregate({ ...aggregate.args, keys: uniqueBy(keys, ({ id }) => id) }, projection.plan),
    conditions,
  };
}

/** An aggregate without keys gives one row for each outer row, even one that matches nothing. */
function joinOneRow(left: LogicalPlan, right: LogicalPlan, outer: Ids): LogicalPlan | undefined {
  const layers: Project[] = [];
  let core = right;
  for (; core instanceof Project; core = core.child) layers.unshift(core);
  if (!(core instanceof Aggregate) || core.args.keys.length > 0 || core.references.some(({ id }) => outer.has(id)))
    return undefined;
  if (core.expressions.some(needsGuard)) return undefined;
  const below = liftConditions(core.child, outer);
  const lifted = below && liftOverGroups(core, below, outer);
  if (!lifted) return undefined;
  const joinTo = (input: LogicalPlan): Join =>
    new Join({ type: 'left', condition: allOf(lifted.conditions) }, left, input);

  // A projection that is NULL for no rows can run once a group, below the join, and not once an outer row.
  const [first, ...others] = layers;
  const nullWhenEmpty = idsOf(
    core.args.aggregates
      .filter(({ expression }) => aggregateFunction(expression.name).empty === undefined)
      .map(({ column }) => column),
  );
  const [early, late] = partition(
    first?.args.definitions ?? [],
    ({ expression }) => !usesAny(expression, outer) && isNullWhenNull(expression, nullWhenEmpty),
  );
  const joined = restoringEmptyResults(lifted.plan as Aggregate, (aggregate, renamed) =>
    joinTo(
      projected(
        aggregate,
        early.map(({ column, expression }): Definition => ({ column, expression: substitute(expression, renamed) })),
      ),
    ),
  );
  return others.reduce((input: LogicalPlan, layer) => layer.withChild(input), projected(joined, late));
}
