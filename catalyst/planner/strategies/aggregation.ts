import { widthOf } from '../../cost/cost-model.ts';
import { type Attribute, type Definition, newColumn } from '../../expressions/expression.ts';
import type { Fold } from '../../functions/definition.ts';
import { aggregateFunction } from '../../functions/registry.ts';
import { Aggregate } from '../../plans/nodes.ts';
import { ANY, bucketCountOf, type Requirement, SCATTERED, SINGLE, satisfies } from '../distribution.ts';
import { isGroupedBy, UNORDERED } from '../ordering.ts';
import type { AggregateOp } from '../physical-plan.ts';
import { type Candidate, overallOrdering, type Strategy, shapeOf } from '../search.ts';
import { finestGrouping } from './grouping-sets.ts';

const MOST_PARTIAL_GROUPS = 500_000;

interface AggregateStates {
  readonly aggregates: AggregateOp['aggregates'];
  /** The keys, and then the states. */
  readonly columns: readonly Attribute[];
  /** The results that are not simply the first column of their state. */
  readonly results: readonly Definition[];
}

export function aggregateStates(node: Aggregate): AggregateStates {
  const { keys } = node.args;
  const results: Definition[] = [];
  const aggregates = node.args.aggregates.map(({ column, expression: call }) => {
    const fold = aggregateFunction(call.name).fold as Fold;
    const alwaysUpdated = keys.length > 0 && !call.filter && !call.args.some(({ nullable }) => nullable);
    const slots = fold.state(
      call.args.map(({ type }) => type),
      alwaysUpdated,
    );
    const state = slots.map((slot, i) => (i === 0 && !fold.finish ? column : newColumn(`${call.name}_state`, slot)));
    if (fold.finish) results.push({ column, expression: fold.finish(state, call.type) });
    return { call, state };
  });
  return { aggregates, columns: [...keys, ...aggregates.flatMap(({ state }) => state)], results };
}

/** Aggregates where each group's rows already are or are sent, or first folds each task's rows and sends the states. */
export const planAggregate: Strategy = (node, [input], group, search) => {
  if (!(node instanceof Aggregate)) return [];
  const { keys } = node.args;
  const { aggregates, results } = aggregateStates(node);

  const aggregate = (phase: AggregateOp['phase'], child: Candidate, rows: number, by = keys): Candidate => {
    const output = [...by, ...aggregates.flatMap(({ state }) => state)];
    const width = widthOf(output);
    const isStreaming = phase === 'complete' && isGroupedBy(child.ordering, by);
    const buckets = phase === 'partial' || isStreaming ? undefined : bucketCountOf(child.distribution);
    const { build, probe } =
      child.distribution.kind === 'hash' || phase === 'partial' || isStreaming
        ? search.partitionedTable({ rows, width }, child.estimatedRows, buckets)
        : search.costs.hashTable({ rows, width }, child.estimatedRows, false);
    const ordering = isStreaming ? child.ordering.slice(0, by.length) : UNORDERED;
    const work = (isStreaming ? search.costs.stream(rows) : build) + probe * (1 + aggregates.length);
    const op: AggregateOp = { kind: 'HashAggregate', phase, isStreaming, keys: by, aggregates };
    const distribution = phase === 'partial' ? SCATTERED : child.distribution;
    return search.add({ op, children: [child], distribution, ordering, work }, { output, rows, width });
  };
  const together: Requirement = keys.length === 0 ? SINGLE : { kind: 'clustered', keys };
  const gathered = search.best(input, together);

  const spread = search.best(input, ANY);
  const needsOrder = aggregates.some(({ call }) => aggregateFunction(call.name).orderSensitive);
  const canSplit = spread.distribution.kind !== 'single' && !needsOrder;
  // A partial aggregate adapts to its rows, so it is never much worse than shuffling them all, and often far better.
  const plans = canSplit && gathered.op.kind === 'Exchange' ? [] : [aggregate('complete', gathered, group.rows)];
  // Rows that already lie by bucket or in order may be dearer to read, and still cheaper in all.
  for (const child of search.candidates(input)) {
    const isInPlace = bucketCountOf(child.distribution) && satisfies(child.distribution, together);
    if (isInPlace) plans.push(aggregate('complete', child, group.rows));
    else if (isGroupedBy(overallOrdering(child), keys))
      plans.push(aggregate('complete', search.enforce(child, SINGLE), group.rows));
  }
  if (canSplit) {
    // Group counts are mostly overestimated. But a table that keeps filling up passes each group on many times.
    const partialRows =
      group.rows > MOST_PARTIAL_GROUPS
        ? input.rows / 2
        : Math.min(group.rows * search.costs.parallelism, input.rows / 4);
    const partial = aggregate('partial', spread, partialRows);
    const estimatedRows = Math.max(partial.estimatedRows, Math.min(group.rows, input.rows / 2));
    plans.push(
      aggregate('final', search.enforce({ ...partial, estimatedRows }, together), Math.min(group.rows, estimatedRows)),
    );
  }
  const finest = canSplit ? finestGrouping(node, input, search) : undefined;
  if (finest) {
    const { source, keys: by } = finest;
    const rows = Math.min(search.estimator.groups(by, source.rows) * search.costs.parallelism, source.rows / 4);
    const states = finest.expand(aggregate('partial', search.best(source, ANY), rows, by));
    plans.push(aggregate('final', search.enforce(states, together), Math.min(group.rows, states.estimatedRows)));
  }
  if (results.length === 0) return plans;
  return plans.map((plan) =>
    search.add(
      { op: { kind: 'Project', definitions: results }, children: [plan], ordering: plan.ordering },
      shapeOf(group),
    ),
  );
};
