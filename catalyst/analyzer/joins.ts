import { uniqueBy } from '../../core/collections.ts';
import { defineError, unsupported } from '../../core/errors.ts';
import { closestName, foldName, sameName } from '../../core/names.ts';
import { asNullable, type Expression, TRUE } from '../expressions/expression.ts';
import { allOf } from '../expressions/predicates.ts';
import { call } from '../functions/call.ts';
import { Projection } from '../plans/build.ts';
import { givesRightColumns, Join, type JoinType, keepsUnmatchedLeft, keepsUnmatchedRight } from '../plans/nodes.ts';
import type { JoinRelation } from '../syntax/relations.ts';
import type { Context } from './context.ts';
import { misplacedAggregate, unresolvedUsingColumn } from './errors.ts';
import { resolveRelation } from './relations.ts';
import { type NamedColumn, type Resolved, Scope, unqualified, visibleColumns } from './scope.ts';
import { forbidAggregates, resolveCondition } from './terms/terms.ts';

const invalidLateralType = defineError(
  'INVALID_LATERAL_JOIN_TYPE',
  (p: { type: string }) => `A LATERAL join is INNER, CROSS or LEFT, not ${p.type}.`,
);

const cannotBeNatural = defineError(
  'INCOMPATIBLE_JOIN_TYPES',
  (p: { type: string }) => `A ${p.type} join cannot be NATURAL.`,
);

export function resolveJoin({ type, on, using, lateral, ...sides }: JoinRelation, context: Context): Resolved {
  if (lateral && type !== 'inner' && type !== 'left') throw invalidLateralType({ type: type.toUpperCase() });
  if (using === 'natural' && (lateral || !givesRightColumns(type)))
    throw cannotBeNatural({ type: lateral ? 'LATERAL' : type.toUpperCase() });
  if (using && lateral) throw unsupported({ feature: 'A LATERAL join with USING' });
  const left = resolveRelation(sides.left, context);
  const right = resolveRelation(
    sides.right,
    lateral ? { ...context, outer: new Scope(left.columns, context.outer) } : context,
  );
  if (using) return joinUsing(type, left, right, using === 'natural' ? sharedNames(left, right) : using);
  const condition = on
    ? resolveCondition(on, new Scope([...left.columns, ...right.columns], context.outer), context)
    : TRUE;
  forbidAggregates(condition, (aggregate) => misplacedAggregate({ aggregate, clause: 'a join condition' }));
  return joined(type, left, right, condition);
}

export function joined(type: JoinType, left: Resolved, right: Resolved, condition: Expression): Resolved {
  const plan = new Join({ type, condition }, left.plan, right.plan);
  if (!givesRightColumns(type)) return { plan, columns: left.columns };
  const side = ({ columns }: Resolved, mayBeMissing: boolean): readonly NamedColumn[] =>
    mayBeMissing ? columns.map((named) => ({ ...named, column: asNullable(named.column) })) : columns;
  return { plan, columns: [...side(left, keepsUnmatchedRight(type)), ...side(right, keepsUnmatchedLeft(type))] };
}

const namesOf = (side: Resolved): string[] => visibleColumns(side).map(({ name }) => name);

const sharedNames = (left: Resolved, right: Resolved): string[] =>
  uniqueBy(namesOf(left), foldName).filter((name) => namesOf(right).some((other) => sameName(name, other)));

/** The positions in `side.columns` of the USING columns. As in Spark, the first of several with one name is taken. */
function positionsIn(side: Resolved, sideName: string, names: readonly string[]): number[] {
  return names.map((name) => {
    const position = side.columns.findIndex((named) => !named.hidden && sameName(named.name, name));
    if (position < 0) throw unresolvedUsingColumn({ name, side: sideName, nearest: closestName(name, namesOf(side)) });
    return position;
  });
}

/** Each USING column appears once, and first. Each side's own copy can still be named through its table. */
function joinUsing(type: JoinType, left: Resolved, right: Resolved, names: readonly string[]): Resolved {
  const [lefts, rights] = [positionsIn(left, 'left', names), positionsIn(right, 'right', names)];
  const equalities = names.map((_, i) => call('=', left.columns[lefts[i]].column, right.columns[rights[i]].column));
  const { plan, columns } = joined(type, left, right, allOf(equalities));
  const pairs = names.map((_, i) => [columns[lefts[i]], columns[left.columns.length + rights[i]]]);
  const projection = new Projection(plan);
  const keys = pairs.map(([ours, theirs]) => {
    if (type !== 'full') return type === 'right' ? theirs : ours;
    return unqualified(projection.columnFor(call('coalesce', ours.column, theirs.column), ours.name), ours.name);
  });
  const merged = new Set(pairs.flat());
  const others = columns
    .filter((named) => !keys.includes(named))
    .map((named) => (merged.has(named) ? { ...named, hidden: true } : named));
  return { plan: projection.plan, columns: [...keys, ...others] };
}
