/**
 * `df.col('k')` names the column `k` of one relation, wherever that stands in a query. By then other DataFrames may
 * have been built on the relation, so its mark is kept beside it.
 */
import { getOrCreate } from '../../core/collections.ts';
import { newTag } from './derived.ts';
import type { Relation } from './relations.ts';
import type { OrderTerm, Term } from './terms.ts';

const marks = new WeakMap<object, number>();

export const mark = (relation: Relation): number => getOrCreate(marks, relation, newTag);

export const markOf = (node: object): number | undefined => marks.get(node);

export function usesMark(orders: readonly OrderTerm[], wanted: number): boolean {
  const uses = (term: Term): boolean => {
    if (term.kind === 'call') return term.args.some(uses);
    return term.kind === 'cast' || term.kind === 'alias'
      ? uses(term.term)
      : term.kind === 'name' && term.tag === wanted;
  };
  return orders.some(({ term }) => uses(term));
}
