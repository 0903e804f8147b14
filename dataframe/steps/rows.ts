import { derived } from '../../catalyst/syntax/derived.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm, type Term } from '../../catalyst/syntax/terms.ts';
import { positiveInteger } from '../options.ts';
import { changeColumns, findAll, select, termsOf } from './syntax.ts';

/** `first` does not skip NULLs, so all the values of a result come from one row. */
export const withoutDuplicates = (input: Relation, names: readonly string[]): Relation =>
  derived([input], (known) => {
    const keys = findAll(known, names);
    const firsts = changeColumns(known, (column) =>
      keys.includes(column) ? undefined : callTerm('first', column.term),
    );
    return { ...firsts, groupBy: termsOf(keys) };
  });

/** A transform sees all the rows as one partition, so one that changes nothing gathers them. */
const gathered = (input: Relation): Relation =>
  derived([input], ({ relation, columns }) => ({
    kind: 'transform',
    input: relation,
    name: 'coalesce',
    schema: columns.map(({ name, type, nullable }) => ({ name, type, nullable })),
    isRowWise: true,
    transformFor: () => (batches) => batches,
  }));

export function repartitioned(input: Relation, count: number | undefined, keys: readonly Term[]): Relation {
  // The keys are only resolved, so that a mistake in one is still an error.
  const checked = keys.length === 0 ? input : derived([input, select(input, keys)], ({ relation }) => relation);
  return count !== undefined && positiveInteger('count', count) === 1 ? gathered(checked) : checked;
}
