import { define } from '../../expressions/expression.ts';
import { call } from '../../functions/call.ts';
import { Repartition } from '../../plans/repartition.ts';
import { MAX_EXCHANGE_BUCKETS } from '../buckets.ts';
import { ANY, SCATTERED, SINGLE } from '../distribution.ts';
import { type Candidate, type Search, type Strategy, shapeOf, volumeOf } from '../search.ts';

/** Adds a last column that differs in every row, so that hashing it spreads them evenly. */
function numbered(child: Candidate, search: Search): Candidate {
  const number = define('row', call('monotonically_increasing_id'));
  return search.add(
    { op: { kind: 'Project', definitions: [number] }, children: [child] },
    { ...volumeOf(child), output: [...child.output, number.column] },
  );
}

export const planRepartition: Strategy = (node, [input], group, search) => {
  if (!(node instanceof Repartition)) return [];
  const { method, count, keys } = node.args;
  if (count === 1) return [search.best(input, SINGLE)];
  const child = search.best(input, ANY);
  if (method === 'coalesce') {
    const op = { kind: 'Coalesce', buckets: count, joinsNeighbours: true } as const;
    return [search.add({ op, children: [child], distribution: SCATTERED }, shapeOf(group))];
  }
  const keyed = keys.length > 0 ? child : numbered(child, search);
  const exchange = search.exchange(keyed, {
    kind: 'hash',
    keys: keys.length > 0 ? keys : keyed.output.slice(-1),
    buckets: count && Math.min(count, MAX_EXCHANGE_BUCKETS),
  });
  return [{ ...exchange, output: child.output, distribution: SCATTERED }];
};
