import { getOrCreate, uniqueBy } from '../../../core/collections.ts';
import { Int } from '../../../core/types.ts';
import {
  type AggregateCall,
  type Attribute,
  asNullable,
  type Definition,
  type Expression,
  expressionKey,
  intLiteral,
  literal,
  newColumn,
  renew,
  TRUE,
} from '../../expressions/expression.ts';
import { allOf, predicate } from '../../expressions/predicates.ts';
import { call } from '../../functions/call.ts';
import { aggregateFunction } from '../../functions/registry.ts';
import { Projection, projected } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Aggregate, Expand } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

type Computed = Definition<AggregateCall>;

/** The aggregates that need the same values made distinct. The last input is their filter, if they have one. */
interface DistinctSet {
  readonly inputs: readonly Attribute[];
  readonly aggregates: Computed[];
}

/**
 * DISTINCT aggregates become two plain ones: the first groups by their arguments as well, and the second aggregates
 * those groups. With several sets of arguments, each row is first repeated for each set, with the others' as NULL.
 */
export const expandDistinctAggregates = defineRule('ExpandDistinctAggregates', 'bottom-up', (plan) => {
  if (!(plan instanceof Aggregate && plan.args.aggregates.some(({ expression }) => expression.distinct))) return plan;
  const projection = new Projection(plan.child);
  const sets = new Map<string, DistinctSet>();
  const plain: Computed[] = [];
  for (const aggregate of plan.args.aggregates) {
    const { distinct, args, filter } = aggregate.expression;
    if (!distinct) {
      plain.push(aggregate);
      continue;
    }
    // Rows that the filter drops must not be evaluated, and must not count as further distinct values.
    const guarded = filter ? [...args, TRUE].map((arg) => call('when', filter, arg)) : args;
    const inputs = guarded.map((input) => projection.columnFor(input));
    getOrCreate(sets, inputs.map(expressionKey).join(), () => ({ inputs, aggregates: [] })).aggregates.push(aggregate);
  }
  const [first] = sets.values();
  if (sets.size > 1 || plain.length > 0) return viaExpand(plan.args.keys, projection.plan, [...sets.values()], plain);
  const deduplicated = new Aggregate(
    { keys: uniqueBy([...plan.args.keys, ...first.inputs], ({ id }) => id), aggregates: [] },
    projection.plan,
  );
  return new Aggregate({ keys: plan.args.keys, aggregates: overInputs(first, first.inputs, []) }, deduplicated);
});

function overInputs(
  { aggregates }: DistinctSet,
  inputs: readonly Attribute[],
  conditions: readonly Expression[],
): Computed[] {
  return aggregates.map(({ column, expression }) => {
    const args = inputs.slice(0, expression.args.length);
    const tests = [...conditions, ...inputs.slice(args.length)];
    return {
      column,
      expression: { ...expression, args, distinct: false, filter: tests.length > 0 ? allOf(tests) : undefined },
    };
  });
}

function viaExpand(
  keys: readonly Attribute[],
  input: LogicalPlan,
  sets: readonly DistinctSet[],
  plain: readonly Computed[],
): LogicalPlan {
  const tag = newColumn('distinct_set', { type: Int, nullable: false });
  const hasTag = (value: number): Expression => predicate('=', tag, intLiteral(value));
  const copies = sets.map(({ inputs }) => inputs.map((column) => asNullable(renew(column))));
  const projectionFor = (value: number): Expression[] => [
    intLiteral(value),
    ...sets.flatMap(({ inputs }, i) => inputs.map((column) => (i === value ? column : literal(null, column.type)))),
  ];
  const plainTag = sets.length;
  const projections = Array.from({ length: plain.length > 0 ? plainTag + 1 : plainTag }, (_, value) =>
    projectionFor(value),
  );
  const expanded = new Expand({ columns: [tag, ...copies.flat()], projections }, input);

  const early = plain.map(({ column, expression }) => ({
    column: renew(column),
    expression: { ...expression, filter: allOf([hasTag(plainTag), expression.filter ?? TRUE]) },
  }));
  // Each group has one such row. `first` would pick it too, but could not be done in two steps.
  const carried = early.map(({ column }) => ({
    column: asNullable(renew(column)),
    expression: { ...(call('max_by', column, tag) as AggregateCall), filter: hasTag(plainTag) },
  }));
  const deduplicated = new Aggregate({ keys: [...keys, ...expanded.args.columns], aggregates: early }, expanded);
  const aggregates = [...sets.flatMap((set, i) => overInputs(set, copies[i], [hasTag(i)])), ...carried];
  const results = plain.map(({ column, expression }, i) => {
    const { empty = null } = aggregateFunction(expression.name);
    return { column, expression: call('coalesce', carried[i].column, literal(empty, column.type)) };
  });
  return projected(new Aggregate({ keys, aggregates }, deduplicated), results);
}
