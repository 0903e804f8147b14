/** Short ways to write the syntax that the steps in this folder build. */
import type { KnownColumn, KnownInput } from '../../catalyst/syntax/derived.ts';
import type { FilterRelation, Relation, SelectRelation } from '../../catalyst/syntax/relations.ts';
import type { Term } from '../../catalyst/syntax/terms.ts';
import type { DataType } from '../../core/types.ts';
import { namesIn } from '../frames/items.ts';
import type { OneOrMore } from '../types/frames.ts';

export const select = (input: Relation, items: readonly Term[]): SelectRelation => ({ kind: 'select', input, items });

export const where = (input: Relation, condition: Term): FilterRelation => ({ kind: 'filter', input, condition });

export const named = (name: string, term: Term): Term => ({ kind: 'alias', name, term });

export const cast = (term: Term, type: DataType): Term => ({ kind: 'cast', term, type });

export const termsOf = (columns: readonly KnownColumn[]): Term[] => columns.map(({ term }) => term);

export const findAll = (input: KnownInput, names: OneOrMore<string>): KnownColumn[] => namesIn(names).map(input.find);

/** All the columns, of which those that `change` gives a term for are replaced by it. */
export function changeColumns(input: KnownInput, change: (column: KnownColumn) => Term | undefined): SelectRelation {
  const items = input.columns.map((column) => {
    const changed = change(column);
    return changed ? named(column.name, changed) : column.term;
  });
  return select(input.relation, items);
}
