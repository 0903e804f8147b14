/**
 * Aggregating one side of a join first, by its join keys and its share of the grouping keys (Yan and Larson, 1995).
 * The rows of such a group all meet the same partners, so the join repeats or drops the group's result just as it
 * would have each of them, and a second aggregate above the join combines what is left.
 */
import { uniqueBy } from '../../core/collections.ts';
import { containsType, isFloating } from '../../core/types.ts';
import {
  type AggregateCall,
  type Attribute,
  asNullable,
  childrenOf,
  type Definition,
  define,
  longLiteral,
  usesOnly,
} from '../expressions/expression.ts';
import { isDeterministic, isNullWhenNull, isSafe } from '../expressions/properties.ts';
import { typedCall } from '../functions/call.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { Aggregate, Join, Project } from '../plans/nodes.ts';
import type { Alternative, Group, Memo } from './memo.ts';

/** The function that combines the results of each aggregate that can be done in two steps. */
const COMBINERS = new Map([
  ['sum', 'sum'],
  ['count', 'sum'],
  ['min', 'min'],
  ['max', 'max'],
]);

/** The first aggregate is not worth pricing unless it has this many rows for each group. */
const MIN_REDUCTION = 4;
const MIN_ROWS = 10_000;

/** A part of a sum may overflow where the whole would not, unless its type has room to spare. */
function hasHeadroom({ name, args, type }: AggregateCall): boolean {
  if (name !== 'sum') return true;
  const summed = args[0].type;
  if (summed.kind === 'decimal') return type.kind === 'decimal' && type.precision >= summed.precision + 10;
  return isFloating(summed) || (type.kind === 'bigint' && summed.kind !== 'bigint');
}

/** It will also see rows that the join drops, so it must not fail on any. */
function canMove(call: AggregateCall, side: LogicalPlan, isNullExtended: boolean): boolean {
  return (
    COMBINERS.has(call.name) &&
    !call.distinct &&
    hasHeadroom(call) &&
    childrenOf(call).every((part) => usesOnly(part, side.outputIds) && isSafe(part) && isDeterministic(part)) &&
    (!isNullExtended || call.args.some((arg) => isNullWhenNull(arg, side.outputIds)))
  );
}

function belowJoin(
  { args: { keys, aggregates } }: Aggregate,
  joined: Group,
  { node: join, inputs }: Alternative,
  index: number,
  memo: Memo,
): Alternative | undefined {
  if (!(join instanceof Join) || !isDeterministic(join.args.condition)) return undefined;
  const side = inputs[index];
  const isNullExtended = join.args.type === 'left' && index === 1;
  if ((join.args.type !== 'inner' && !isNullExtended) || side.rows < MIN_ROWS || side.hint) return undefined;
  if (!aggregates.every(({ expression }) => canMove(expression, side.plan, isNullExtended))) return undefined;
  const isOwn = ({ id }: Attribute): boolean => side.plan.outputIds.has(id);
  const earlyKeys = uniqueBy([...join.references, ...keys].filter(isOwn), ({ id }) => id);
  // Grouping turns -0.0 into 0.0, and with no keys it makes a row out of none.
  if (earlyKeys.length === 0 || earlyKeys.some(({ type }) => containsType(type, isFloating))) return undefined;

  const parts = aggregates.map(({ column, expression }) => define(column.name, expression));
  const early = memo.groupOver(new Aggregate({ keys: earlyKeys, aggregates: parts }, side.plan), [side]);
  if (early.rows * MIN_REDUCTION > side.rows) return undefined;
  const sides = inputs.with(index, early);
  const rejoined: Group = {
    ...memo.groupOver(join.withChildren(sides.map(({ plan }) => plan)), sides),
    rows: Math.max((joined.rows * early.rows) / side.rows, isNullExtended ? inputs[0].rows : 1),
  };

  const counts: Definition[] = [];
  const combined = aggregates.map(({ column, expression: { name, type } }, i): Definition<AggregateCall> => {
    const args = [asNullable(parts[i].column)];
    const combiner = COMBINERS.get(name) as string;
    const expression: AggregateCall = {
      kind: 'aggregate',
      name: combiner,
      args,
      distinct: false,
      type,
      nullable: true,
    };
    if (name !== 'count') return { column, expression };
    const total = define(column.name, expression);
    counts.push({
      column,
      expression: { ...typedCall('coalesce', type, total.column, longLiteral(0)), nullable: false },
    });
    return total;
  });
  const late = new Aggregate({ keys, aggregates: combined }, rejoined.plan);
  if (counts.length === 0) return { node: late, inputs: [rejoined] };
  return { node: new Project({ definitions: counts }, late), inputs: [memo.groupOver(late, [rejoined])] };
}

/** The ways to compute `aggregate` that start below the last join of its `input`. */
export function eagerAggregations(aggregate: Aggregate, input: Group, memo: Memo): Alternative[] {
  return input.alternatives.flatMap((alternative) =>
    alternative.inputs.flatMap((_, index) => belowJoin(aggregate, input, alternative, index, memo) ?? []),
  );
}
