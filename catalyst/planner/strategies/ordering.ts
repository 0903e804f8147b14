import { Limit, Sort } from '../../plans/nodes.ts';
import { ANY, SCATTERED, SINGLE } from '../distribution.ts';
import type { Group } from '../memo.ts';
import type { PhysicalOp } from '../physical-plan.ts';
import { type Candidate, type Search, type Strategy, shapeOf, volumeOf } from '../search.ts';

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

export const planSort: Strategy = (node, [input], group, search) => {
  if (!(node instanceof Sort)) return [];
  const op: PhysicalOp = { kind: 'Sort', ...node.args };
  return gathered(input, node.args.limit ?? Number.POSITIVE_INFINITY, op, search).map((child) =>
    search.add({ op, children: [child], work: search.costs.sort(volumeOf(child), node.args.limit) }, shapeOf(group)),
  );
};

export const planLimit: Strategy = (node, [input], group, search) => {
  if (!(node instanceof Limit)) return [];
  const count = node.args.count + node.args.offset;
  return gathered(input, count, { kind: 'Limit', count, offset: 0 }, search).map((child) =>
    search.add({ op: { kind: 'Limit', ...node.args }, children: [child] }, shapeOf(group)),
  );
};
