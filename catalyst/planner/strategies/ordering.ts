import { define } from '../../expressions/expression.ts';
import { sortKeyOf } from '../../functions/scalar/sort-key.ts';
import { Limit, Sort } from '../../plans/nodes.ts';
import { ANY, SCATTERED, SINGLE } from '../distribution.ts';
import type { Group } from '../memo.ts';
import { isOrderedBy, orderedBy } from '../ordering.ts';
import type { PhysicalOp } from '../physical-plan.ts';
import { type Candidate, overallOrdering, type Search, type Strategy, shapeOf, volumeOf } from '../search.ts';

/** Even on one thread, a larger sort is faster in cache-sized ranges, and can pause between them. */
const MAX_ROWS_SORTED_WHOLE = 150_000;

/** The input in one partition: as it is, or after each task has cut its share down to `count` rows by `op`. */
function gathered(input: Group, count: number, op: PhysicalOp, search: Search): Candidate[] {
  const whole = search.best(input, SINGLE);
  const spread = search.best(input, ANY);
  const rows = count * search.costs.parallelism;
  if (spread.distribution.kind === 'single' || rows >= input.rows) return [whole];
  const work = op.kind === 'Sort' ? search.costs.sort(input, count) : 0;
  const partial = search.add({ op, children: [spread], distribution: SCATTERED, work }, { ...shapeOf(input), rows });
  return [whole, search.enforce(partial, SINGLE)];
}

/** Sorts ranges of the keys on all threads. */
function sortedByRanges(node: Sort, input: Group, group: Group, search: Search): Candidate {
  const key = define('sort_key', sortKeyOf(node.args.orders));
  const shape = { ...shapeOf(input), output: [...input.plan.output, key.column] };
  const work = search.costs.sort(input, undefined);
  const keyed = search.add(
    { op: { kind: 'Project', definitions: [key] }, children: [search.best(input, ANY)], work: work / 2 },
    shape,
  );
  const ranges = search.exchange(keyed, { kind: 'range', keys: [key.column] });
  return search.add(
    { op: { kind: 'Sort', ...node.args, rangeKey: key.column }, children: [ranges], work: work / 2 },
    shapeOf(group),
  );
}

/** The first `count` rows of a plan that is in order already. No task needs to give more than that. */
function firstRows(sorted: Candidate, count: number, group: Group, search: Search): Candidate {
  const limited = (child: Candidate): Candidate =>
    search.add(
      { op: { kind: 'Limit', count, offset: 0 }, children: [child], ordering: child.ordering },
      shapeOf(group),
    );
  return sorted.distribution.kind === 'single' ? limited(sorted) : limited(search.enforce(limited(sorted), SINGLE));
}

export const planSort: Strategy = (node, [input], group, search) => {
  if (!(node instanceof Sort)) return [];
  const { orders, limit } = node.args;
  const op: PhysicalOp = { kind: 'Sort', ...node.args };
  const inOrder = search.candidates(input).filter((child) => isOrderedBy(overallOrdering(child), orders));
  if (inOrder.length > 0)
    return inOrder.map((child) =>
      limit === undefined ? search.enforce(child, SINGLE) : firstRows(child, limit, group, search),
    );
  if (limit === undefined)
    return [
      input.rows > MAX_ROWS_SORTED_WHOLE
        ? sortedByRanges(node, input, group, search)
        : search.bestSorted(input, SINGLE, orders),
    ];
  return gathered(input, limit, op, search).map((child) =>
    search.add(
      { op, children: [child], ordering: orderedBy(orders), work: search.costs.sort(volumeOf(child), limit) },
      shapeOf(group),
    ),
  );
};

export const planLimit: Strategy = (node, [input], group, search) => {
  if (!(node instanceof Limit)) return [];
  const count = node.args.count + node.args.offset;
  return gathered(input, count, { kind: 'Limit', count, offset: 0 }, search).map((child) =>
    search.add({ op: { kind: 'Limit', ...node.args }, children: [child], ordering: child.ordering }, shapeOf(group)),
  );
};
