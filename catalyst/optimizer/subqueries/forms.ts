/** What each form of subquery means, as a join whose right side may depend on its left. */
import { unsupported } from '../../../core/errors.ts';
import { Bool } from '../../../core/types.ts';
import {
  type AggregateCall,
  asNullable,
  define,
  type Expression,
  literal,
  longLiteral,
  newColumn,
  type Subquery,
  TRUE,
} from '../../expressions/expression.ts';
import { allOf, anyOf, isNotFalse, predicate } from '../../expressions/predicates.ts';
import { call, typedCall } from '../../functions/call.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Aggregate, Filter, Join, type JoinType, Limit, Project, Sort, Values } from '../../plans/nodes.ts';
import { copyPlan } from '../../plans/rename.ts';
import { dependentJoin } from './dependent-join.ts';

export interface Joined {
  /** The input's rows, each once, with further columns. */
  readonly plan: LogicalPlan;
  /** The subquery's value, from those columns. */
  readonly value: Expression;
}

/** One subquery can stand in several places, as in BETWEEN, and each join needs columns of its own. */
function ownCopy(subquery: Subquery): Subquery {
  if (subquery.standIns)
    throw unsupported({ feature: 'A subquery in a key, an aggregate or a window that uses an alias of its query' });
  const { plan, copyOf } = copyPlan(subquery.plan);
  return { ...subquery, plan, columns: subquery.columns.map(copyOf) };
}

/** Whether there is a row does not depend on order, on repeats or on a limit. */
function forExistence(plan: LogicalPlan): LogicalPlan {
  const keepsExistence =
    plan instanceof Project ||
    plan instanceof Sort ||
    (plan instanceof Limit && plan.args.count > 0 && plan.args.offset === 0) ||
    (plan instanceof Aggregate && plan.args.keys.length > 0);
  return keepsExistence ? forExistence(plan.children[0]) : plan;
}

const equalities = ({ args, columns }: Subquery): Expression[] => args.map((arg, i) => call('=', arg, columns[i]));

function joinFor(type: JoinType, input: LogicalPlan, subquery: Subquery, conditions: Expression[]): Joined {
  const mark = type === 'mark' ? newColumn('exists', { type: Bool, nullable: false }) : undefined;
  let right = subquery.form === 'exists' ? forExistence(subquery.plan) : subquery.plan;
  if (subquery.form === 'exists' && right.freeColumns.length === 0) right = new Limit({ count: 1, offset: 0 }, right);
  return {
    plan: dependentJoin(new Join({ type, condition: allOf(conditions), mark }, input, right)),
    value: mark ?? TRUE,
  };
}

/** `WHERE [NOT] EXISTS` and `WHERE x [NOT] IN`. NOT IN drops a row unless every comparison is false. */
export function filterBySubquery(input: LogicalPlan, shared: Subquery, isNegated: boolean): LogicalPlan {
  const subquery = ownCopy(shared);
  const conditions = equalities(subquery);
  return joinFor(isNegated ? 'anti' : 'semi', input, subquery, isNegated ? conditions.map(isNotFalse) : conditions)
    .plan;
}

export function joinSubquery(input: LogicalPlan, shared: Subquery): Joined {
  const subquery = ownCopy(shared);
  if (subquery.form === 'scalar') return joinScalar(input, subquery);
  const found = joinFor('mark', input, subquery, equalities(subquery));
  if (!subquery.nullable) return found;
  const again = ownCopy(shared);
  const possible = joinFor('mark', found.plan, again, equalities(again).map(isNotFalse));
  return { plan: possible.plan, value: anyOf([found.value, allOf([possible.value, literal(null, Bool)])]) };
}

function hasAtMostOneRow(plan: LogicalPlan): boolean {
  if (plan instanceof Aggregate) return plan.args.keys.length === 0;
  if (plan instanceof Values) return plan.args.rows.length <= 1;
  if (plan instanceof Limit && plan.args.count <= 1) return true;
  return [Project, Filter, Sort, Limit].some((node) => plan instanceof node) && hasAtMostOneRow(plan.children[0]);
}

function joinScalar(input: LogicalPlan, { plan, columns: [column] }: Subquery): Joined {
  const joined = (right: LogicalPlan): LogicalPlan =>
    dependentJoin(new Join({ type: 'left', condition: TRUE }, input, right));
  if (hasAtMostOneRow(plan)) return { plan: joined(plan), value: asNullable(column) };
  const [value, rows] = [
    define(column.name, call('first', column) as AggregateCall),
    define('rows', call('count') as AggregateCall),
  ];
  return {
    plan: joined(new Aggregate({ keys: [], aggregates: [value, rows] }, plan)),
    value: typedCall('only_row', column.type, value.column, predicate('>', rows.column, longLiteral(1))),
  };
}
