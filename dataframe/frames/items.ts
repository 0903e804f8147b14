/** Reads the several forms in which DataFrame methods take their columns. */
import { parseExpression } from '../../catalyst/parser/parse.ts';
import type { OrderTerm, Term } from '../../catalyst/syntax/terms.ts';
import { invalidArgument } from '../../core/errors.ts';
import { describeValue } from '../../core/values/from-js.ts';
import { Column, columnRefs, columnTerm, SortOrder, valueTerm } from './column.ts';

/** What a callback makes of the columns, or the value itself. */
export const evaluated = (given: unknown): unknown => (typeof given === 'function' ? given(columnRefs()) : given);

/** An object literal, of any realm. */
const isRecord = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value);

export function namedTerms(record: unknown): [name: string, term: Term][] {
  if (isRecord(record)) return Object.entries(record).map(([name, operand]) => [name, valueTerm(operand)]);
  const given =
    typeof record === 'object' && record !== null ? `This ${record.constructor.name}` : describeValue(record);
  throw invalidArgument({ detail: `${given} is neither a column nor an object of named columns` });
}

/** Names, columns, objects of named expressions, and callbacks that give any of these. */
export function itemTerms(items: readonly unknown[]): Term[] {
  return items.flatMap(evaluated).flatMap((item): Term | Term[] => {
    if (typeof item === 'string' || item instanceof Column) return columnTerm(item);
    return namedTerms(item).map(([name, term]) => ({ kind: 'alias', name, term }));
  });
}

/** Text among aggregates is refused: `{ total: 'sum' }` is meant as a function, as it is in Spark. */
export function aggregateTerms(items: readonly unknown[]): Term[] {
  const given = items.flatMap(evaluated);
  const [name, text] =
    given
      .flatMap((item) => (isRecord(item) ? Object.entries(item) : []))
      .find(([, value]) => typeof value === 'string') ?? [];
  if (name === undefined) return itemTerms(given);
  throw invalidArgument({
    detail: `An aggregate is a column, such as \`sum('${name}')\`, not the text ${describeValue(text)}`,
  });
}

/** Names of columns, one by one or in arrays. */
export function namesIn(...given: readonly unknown[]): string[] {
  return given.flat().map((name) => {
    if (typeof name === 'string') return name;
    throw invalidArgument({
      detail: `The name of a column is needed here, not ${name instanceof Column ? 'a column' : describeValue(name)}`,
    });
  });
}

export const orderTerms = (keys: readonly unknown[]): OrderTerm[] =>
  keys.flatMap(evaluated).map((key) => {
    if (key instanceof SortOrder) return key.order;
    if (typeof key !== 'object' || key instanceof Column) return { term: columnTerm(key), descending: false };
    throw invalidArgument({
      detail: `Rows are ordered by names, columns or the likes of \`desc('total')\`, not ${describeValue(key)}`,
    });
  });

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
