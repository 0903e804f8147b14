import { SINGLE } from '../distribution.ts';
import type { Group } from '../memo.ts';
import type { MapBatchesOp } from '../physical-plan.ts';
import { type Candidate, type Search, shapeOf } from '../search.ts';

/** JavaScript takes about this many times as long over a row as generated code does. */
const JAVASCRIPT_SLOWDOWN = 20;

/** For a strategy: computes `result` by running JavaScript over all the rows of `input`, on the calling thread. */
export function mapBatches(op: Omit<MapBatchesOp, 'kind'>, input: Group, result: Group, search: Search): Candidate {
  const work = JAVASCRIPT_SLOWDOWN * search.costs.stream(Math.max(input.rows, result.rows));
  const children = [search.best(input, SINGLE)];
  return search.add({ op: { kind: 'MapBatches', ...op }, children, distribution: SINGLE, work }, shapeOf(result));
}
