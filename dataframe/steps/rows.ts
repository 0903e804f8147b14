import { derived } from '../../catalyst/syntax/derived.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm } from '../../catalyst/syntax/terms.ts';
import { changeColumns, findAll, termsOf } from './syntax.ts';

/** `first` does not skip NULLs, so all the values of a result come from one row. */
export const withoutDuplicates = (input: Relation, names: readonly string[]): Relation =>
  derived([input], (known) => {
    const keys = findAll(known, names);
    const firsts = changeColumns(known, (column) =>
      keys.includes(column) ? undefined : callTerm('first', column.term),
    );
    return { ...firsts, groupBy: termsOf(keys) };
  });
