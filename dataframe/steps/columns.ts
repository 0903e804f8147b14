import { callsGenerator } from '../../catalyst/analyzer/generators.ts';
import { derived } from '../../catalyst/syntax/derived.ts';
import type { Relation, WithColumnsRelation } from '../../catalyst/syntax/relations.ts';
import { nameTerm } from '../../catalyst/syntax/terms.ts';
import { defineError } from '../../core/errors.ts';
import { sameName } from '../../core/names.ts';
import type { OneOrMore } from '../types/frames.ts';
import { changeColumns, findAll, named, select, termsOf } from './syntax.ts';

const nothingToUnpivot = defineError('UNPIVOT_REQUIRES_VALUE_COLUMNS', () => '`unpivot` needs a column of values.');

/** Generators stand only in a select list, so with one of those the list is written out. */
export function withColumns(input: Relation, items: WithColumnsRelation['items']): Relation {
  if (!items.some(([, term]) => callsGenerator(term))) return { kind: 'withColumns', input, items };
  return derived([input], (known) => {
    const kept = changeColumns(known, (column) => items.find(([name]) => sameName(name, column.name))?.[1]);
    const added = items.filter(([name]) => !known.columns.some((column) => sameName(name, column.name)));
    return select(known.relation, [...kept.items, ...added.map(([name, term]) => named(name, term))]);
  });
}

export const unpivoted = (
  input: Relation,
  idNames: OneOrMore<string>,
  valueNames: OneOrMore<string> | null,
  labelName: string,
  valueName: string,
): Relation =>
  derived([input], (known) => {
    const ids = findAll(known, idNames);
    const values = valueNames ? findAll(known, valueNames) : known.columns.filter((column) => !ids.includes(column));
    if (values.length === 0) throw nothingToUnpivot({});
    const items = values.map(({ term }) => ({ columns: [term] }));
    const [label, value] = ['unpivoted label', 'unpivoted value'];
    return select(
      { kind: 'unpivot', input: known.relation, labelName: label, valueNames: [value], items, includesNulls: true },
      [...termsOf(ids), named(labelName, nameTerm(label)), named(valueName, nameTerm(value))],
    );
  });
