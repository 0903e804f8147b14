import { partition, uniqueBy } from '../../../core/collections.ts';
import { containsType, isFloating } from '../../../core/types.ts';
import { type Expression, expressionKey, idsOf, substitute, usesAny, usesOnly } from '../../expressions/expression.ts';
import { needsGuard } from '../../expressions/guards.ts';
import { allOf, conjunctsOf } from '../../expressions/predicates.ts';
import { isDeterministic, isSafe } from '../../expressions/properties.ts';
import { Barrier } from '../../plans/barrier.ts';
import { filtered } from '../../plans/build.ts';
import { Generate } from '../../plans/generate.ts';
import { AwaitCall } from '../../plans/javascript.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import {
  Aggregate,
  Expand,
  Filter,
  Join,
  keepsUnmatchedLeft,
  keepsUnmatchedRight,
  Project,
  Sort,
  Union,
} from '../../plans/nodes.ts';
import { Repartition } from '../../plans/repartition.ts';
import { Window } from '../../plans/window.ts';
import { defineRule } from '../rule.ts';

/**
 * Moves conditions towards the scans. One that may fail never moves ahead of an earlier one that stays, since that
 * one may be its guard, and so may a join that drops rows. Volatile conditions do not move, and nothing moves past them.
 */
export const pushDownFilters = defineRule('PushDownFilters', 'top-down', (plan) => {
  if (plan instanceof Join) return pushJoinCondition(plan);
  if (!(plan instanceof Filter) || !isDeterministic(plan.args.condition)) return plan;
  const conjuncts = conjunctsOf(plan.args.condition);
  return conjuncts.length === 0 ? plan.child : (pushInto(plan.child, conjuncts) ?? plan);
});

/** Splits into the conjuncts that move and those that stay. */
function split(
  conjuncts: readonly Expression[],
  canMove: (conjunct: Expression) => boolean,
): [Expression[], Expression[]] {
  let anyStays = false;
  return partition(conjuncts, (conjunct) => {
    const moves = canMove(conjunct) && (!anyStays || isSafe(conjunct));
    anyStays ||= !moves;
    return moves;
  });
}

function pushSome(
  conjuncts: readonly Expression[],
  canMove: (conjunct: Expression) => boolean,
  push: (moved: Expression[]) => LogicalPlan,
): LogicalPlan | undefined {
  const [moved, kept] = split(conjuncts, canMove);
  return moved.length === 0 ? undefined : filtered(push(moved), kept);
}

/** `child` filtered by `conjuncts`, or `undefined` if none of them can go below it. */
function pushInto(child: LogicalPlan, conjuncts: readonly Expression[]): LogicalPlan | undefined {
  const below = (moved: readonly Expression[]): LogicalPlan => child.mapChildren((input) => filtered(input, moved));
  if (child instanceof Filter && isDeterministic(child.args.condition)) {
    const merged = uniqueBy([...conjunctsOf(child.args.condition), ...conjuncts], expressionKey);
    return pushInto(child.child, merged) ?? filtered(child.child, merged);
  }
  if (child instanceof Project) return pushThroughProject(child, conjuncts);
  if (child instanceof Join) return pushIntoJoin(child, conjuncts);
  if (child instanceof Repartition) return pushSome(conjuncts, isDeterministic, below);
  if (child instanceof Barrier) return pushSome(conjuncts, isSafe, below);
  if (child instanceof Sort && child.args.limit === undefined) return below(conjuncts);
  if (child instanceof Expand || child instanceof Generate || child instanceof AwaitCall)
    return pushSome(conjuncts, (conjunct) => usesOnly(conjunct, child.child.outputIds), below);
  if ((child instanceof Aggregate && child.args.keys.length > 0) || child instanceof Window) {
    const grouped = child instanceof Window ? child.args.partitionBy : child.args.keys;
    // Grouping turns -0.0 into 0.0, and a condition may tell them apart.
    const keys = idsOf(grouped.filter(({ type }) => !containsType(type, isFloating)));
    return pushSome(conjuncts, (conjunct) => usesOnly(conjunct, keys), below);
  }
  if (child instanceof Union) {
    const { columns, inputs } = child.args;
    return child.mapChildren((input, i) => {
      const renames = new Map(columns.map(({ id }, position) => [id, inputs[i][position]]));
      return filtered(
        input,
        conjuncts.map((conjunct) => substitute(conjunct, renames)),
      );
    });
  }
  return undefined;
}

/** Inlining a large definition at every level of a stack of projections would grow without bound. */
const MAX_INLINED_LENGTH = 2000;

const definitionsIn = ({ args }: Project): Map<number, Expression> =>
  new Map(args.definitions.map(({ column, expression }) => [column.id, expression]));

function pushThroughProject(project: Project, conjuncts: readonly Expression[]): LogicalPlan | undefined {
  const { definitions } = project.args;
  if (!definitions.every(({ expression }) => isDeterministic(expression))) return undefined;
  const byId = definitionsIn(project);
  const isSmall = (conjunct: Expression): boolean =>
    usesOnly(conjunct, project.child.outputIds) ||
    expressionKey(substitute(conjunct, byId)).length < MAX_INLINED_LENGTH;
  return pushSome(conjuncts, isSmall, (moved) =>
    project.withChild(
      filtered(
        project.child,
        moved.map((conjunct) => substitute(conjunct, byId)),
      ),
    ),
  );
}

/** Whether `conjunct` is what links some of the tables under `plan`, which would otherwise make a cross product. */
function linksTables(conjunct: Expression, plan: LogicalPlan): boolean {
  if (!(plan instanceof Join || plan instanceof Project || plan instanceof Filter)) return false;
  const inlined = plan instanceof Project ? substitute(conjunct, definitionsIn(plan)) : conjunct;
  const input = plan.children.find((child) => usesOnly(inlined, child.outputIds));
  return input === undefined || linksTables(inlined, input);
}

const waitsForJoin = (conjunct: Expression, side: LogicalPlan): boolean =>
  needsGuard(conjunct) && !linksTables(conjunct, side);

function pushIntoJoin(join: Join, conjuncts: readonly Expression[]): LogicalPlan | undefined {
  const { type, condition } = join.args;
  if (type === 'inner' && isDeterministic(condition))
    return pushJoinCondition(join.withArgs({ condition: allOf([condition, ...conjuncts]) }));
  // Only a side whose rows all come through unchanged can be filtered first.
  const preserved = type === 'right' ? join.right : type === 'full' ? undefined : join.left;
  const dropsRows = type === 'semi' || type === 'anti';
  return pushSome(
    conjuncts,
    (conjunct) =>
      preserved !== undefined &&
      usesOnly(conjunct, preserved.outputIds) &&
      !(dropsRows && waitsForJoin(conjunct, preserved)),
    (moved) => join.mapChildren((side) => (side === preserved ? filtered(side, moved) : side)),
  );
}

/** A part of the condition that needs only one side filters that side, unless its unmatched rows are kept. */
function pushJoinCondition(join: Join): Join {
  const { type, condition } = join.args;
  if (!isDeterministic(condition)) return join;
  const conjuncts = conjunctsOf(condition);
  const [toLeft, rest] = partition(
    conjuncts,
    (conjunct) =>
      !keepsUnmatchedLeft(type) && !usesAny(conjunct, join.right.outputIds) && !waitsForJoin(conjunct, join.left),
  );
  const [toRight, kept] = partition(
    rest,
    (conjunct) =>
      !keepsUnmatchedRight(type) && !usesAny(conjunct, join.left.outputIds) && !waitsForJoin(conjunct, join.right),
  );
  if (kept.length === conjuncts.length) return join;
  return new Join({ ...join.args, condition: allOf(kept) }, filtered(join.left, toLeft), filtered(join.right, toRight));
}
