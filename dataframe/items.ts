/** Reads the several forms in which DataFrame methods take their columns. */
import { parseExpression } from '../catalyst/parser/parse.ts';
import type { OrderTerm, Term } from '../catalyst/syntax/terms.ts';
import { invalidArgument } from '../core/errors.ts';
import { describeValue } from '../core/values/from-js.ts';
import { Column, columnRefs, columnTerm, SortOrder, valueTerm } from './column.ts';

/** What a callback makes of the columns, or the value itself. */
export const evaluated = (given: unknown): unknown => (typeof given === 'function' ? given(columnRefs()) : given);

export const namedTerms = (record: object): [name: string, term: Term][] =>
  Object.entries(record).map(([name, operand]) => [name, valueTerm(operand)]);

/** Names, columns, objects of named expressions, and callbacks that give any of these. */
export function itemTerms(items: readonly unknown[]): Term[] {
  return items.flatMap(evaluated).flatMap((item): Term | Term[] => {
    if (typeof item === 'string' || item instanceof Column) return columnTerm(item);
    if (typeof item !== 'object' || item === null)
      throw invalidArgument({ detail: `${describeValue(item)} is not a column` });
    return namedTerms(item).map(([name, term]) => ({ kind: 'alias', name, term }));
  });
}

export const orderTerms = (keys: readonly unknown[]): OrderTerm[] =>
  keys
    .flatMap(evaluated)
    .map((key) => (key instanceof SortOrder ? key.order : { term: columnTerm(key), descending: false }));

/** A plain boolean is refused: it comes from `c.id === 1`, which JavaScript has already answered. */
export function conditionTerm(condition: unknown): Term {
  if (condition instanceof Column) return condition.term;
  throw invalidArgument({
    detail: `A condition must be a column, such as \`c.id.eq(1)\`, not ${describeValue(condition)}`,
  });
}

export const filterTerm = (condition: unknown): Term =>
  typeof condition === 'string' ? parseExpression(condition) : conditionTerm(evaluated(condition));

export function oneOf(what: string, given: unknown, choices: readonly string[]): void {
  if (choices.includes(given as string)) return;
  throw invalidArgument({
    detail: `${what} is one of ${choices.map(describeValue).join(', ')}, not ${describeValue(given)}`,
  });
}
