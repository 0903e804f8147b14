/** The keys of GROUP BY: expressions, positions, aliases, ALL and grouping sets. */

import { getOrCreate, uniqueBy } from '../../../core/collections.ts';
import { defineError, type ErrorFactory } from '../../../core/errors.ts';
import { sameName } from '../../../core/names.ts';
import { canonicalKey } from '../../expressions/canonical.ts';
import { childrenOf, columnsIn, type Expression, forEachPart, somePart } from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import { checkSetCount, type GroupingSets } from '../../syntax/grouping-sets.ts';
import { sameSyntax } from '../../syntax/same-syntax.ts';
import type { Term } from '../../syntax/terms.ts';
import type { Context } from '../context.ts';
import { aggregateInGroupBy, groupByPositionOutOfRange } from '../errors.ts';
import type { NamedColumn, Scope } from '../scope.ts';
import { aliasInGroupBy, type Item, inlineItems } from '../select-items.ts';
import { forbidAggregates, resolveTerm } from '../terms/terms.ts';
import { forbidWindows } from '../terms/windows.ts';
import type { GroupKeys } from './grouping.ts';
import { groupingWithoutSets, isGroupingCall } from './grouping-sets.ts';

const aggregateAtPosition = defineError(
  'GROUP_BY_POS_AGGREGATE',
  (p: { aggregate: string }) => `This position of GROUP BY is an item with the aggregate ${p.aggregate}.`,
);

const positionWithStar = defineError(
  'STAR_GROUP_BY_POS',
  () => 'GROUP BY cannot refer to a position in a select list that has `*`.',
);

const cannotInferKeys = defineError(
  'UNRESOLVED_ALL_IN_GROUP_BY',
  (p: { item: string }) => `GROUP BY ALL cannot tell the keys, since ${p.item} mixes columns and aggregates.`,
);

const keyOutsideList = defineError(
  'GROUPING_COLUMN_MISMATCH',
  (p: { key: string }) => `A grouping set has ${p.key}, which is not in the list before GROUPING SETS.`,
);

export const hasAggregate = (expression: Expression): boolean =>
  somePart(expression, ({ kind }) => kind === 'aggregate');

/** The item that `term` means if it is a plain integer, which counts from 1. */
export function atPosition<T>(
  term: Term,
  items: readonly T[],
  outOfRange: ErrorFactory<{ position: number; count: number }>,
): T | undefined {
  if (term.kind !== 'literal' || term.type.kind !== 'int' || !term.origin) return undefined;
  const position = term.value as number;
  if (position < 1 || position > items.length) throw outOfRange({ position, count: items.length }, { at: term.origin });
  return items[position - 1];
}

/** Whether `terms` are the word ALL alone, and no column has that name. */
export function meansAll(terms: readonly (Term | GroupingSets)[], columns: readonly NamedColumn[]): boolean {
  const [term] = terms;
  const isAll = (name: string): boolean => sameName(name, 'all');
  return (
    terms.length === 1 &&
    term.kind === 'name' &&
    isAll(term.parts.join('.')) &&
    !columns.some(({ name }) => isAll(name))
  );
}

/** Each resolution of a subquery has columns of its own, so a key that repeats such an item must share the item's. */
const itemWithSubquery = (term: Term, items: readonly Item[]): Item | undefined =>
  items.find(
    (item) =>
      somePart(item.expression, ({ kind }) => kind === 'subquery') &&
      sameSyntax(term, item.term.kind === 'alias' ? item.term.term : item.term),
  );

/** The items without aggregates. */
function inferKeys(items: readonly Item[]): Expression[] {
  const expressions = items.map(({ expression, uses }) => inlineItems(expression, uses));
  const keys = expressions.filter((expression) => !hasAggregate(expression));
  for (const key of keys) forbidWindows(key);
  const usesRows = (part: Expression): boolean =>
    part.kind === 'column' || (part.kind !== 'aggregate' && childrenOf(part).some(usesRows));
  const mixed = keys.length === 0 ? expressions.find(usesRows) : undefined;
  if (mixed) throw cannotInferKeys({ item: printExpression(mixed) });
  return keys;
}

export function resolveGroupBy(
  terms: readonly (Term | GroupingSets)[],
  items: readonly Item[],
  scope: Scope,
  context: Context,
): GroupKeys {
  if (meansAll(terms, [...scope.columns, ...items.map(({ named }) => named)])) return { keys: inferKeys(items) };

  const resolveKey = (term: Term): Expression => {
    const at = term.origin;
    const item = atPosition(term, items, groupByPositionOutOfRange);
    if (item && items.some(({ term: { kind } }) => kind === 'star')) throw positionWithStar({}, { at });
    const written = (item ?? itemWithSubquery(term, items))?.named.column ?? resolveTerm(term, scope, context);
    for (const { id } of columnsIn([written])) {
      const alias = items.find(({ named }) => named.column.id === id)?.uses[0];
      if (alias) throw aliasInGroupBy({ name: alias.named.name }, { at });
    }
    const key = inlineItems(written, items);
    forEachPart(key, (part) => {
      if (part.kind === 'aggregate' && isGroupingCall(part)) throw groupingWithoutSets({}, { at });
    });
    forbidAggregates(key, (aggregate) => (item ? aggregateAtPosition : aggregateInGroupBy)({ aggregate }, { at }));
    return key;
  };
  const resolved = new Map<Term, Expression>();
  const keyFor = (term: Term): Expression => getOrCreate(resolved, term, () => resolveKey(term));

  const keys = uniqueBy(
    terms.flatMap((term) => (term.kind === 'groupingSets' ? term.keys : term)).map(keyFor),
    canonicalKey,
  );
  if (terms.every(({ kind }) => kind !== 'groupingSets')) return { keys };
  let sets: Expression[][] = [[]];
  for (const term of terms) {
    const choices = term.kind === 'groupingSets' ? term.sets : [[term]];
    checkSetCount(sets.length * choices.length);
    sets = sets.flatMap((set) => choices.map((choice) => [...set, ...choice.map(keyFor)]));
  }
  const known = new Set(keys.map(canonicalKey));
  const stray = sets.flat().find((key) => !known.has(canonicalKey(key)));
  if (stray) throw keyOutsideList({ key: printExpression(stray) });
  return { keys, sets };
}
