/** The select list, in which an item can use the aliases of those before it. */

import { defineError, type ErrorFactory } from '../../core/errors.ts';
import { quoteName, sameName } from '../../core/names.ts';
import {
  type Attribute,
  columnsIn,
  type Expression,
  forEachPart,
  newColumn,
  replaceParts,
} from '../expressions/expression.ts';
import { Projection } from '../plans/build.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { mapColumns } from '../plans/rename.ts';
import { outputName } from '../syntax/naming.ts';
import { type NameTerm, nameTerm, type Term } from '../syntax/terms.ts';
import type { Context } from './context.ts';
import { type Match, type NamedColumn, type Resolved, Scope, unqualified } from './scope.ts';
import { expandStar, spreadStructs } from './stars.ts';
import { findName, resolveTerm } from './terms/terms.ts';

export interface Item {
  /** Its column is a placeholder, which later items and the other clauses use to refer to the item. */
  readonly named: NamedColumn;
  readonly expression: Expression;
  readonly term: Term;
  /** The earlier items whose placeholders it uses. */
  readonly uses: readonly Item[];
}

const ambiguousAlias = defineError(
  'AMBIGUOUS_LATERAL_COLUMN_ALIAS',
  (p: { name: string }) => `Several items before this one are named ${quoteName(p.name)}. Rename one of them.`,
);

const aliasErrorIn = (code: string, place: string): ErrorFactory<{ name: string }> =>
  defineError(
    `UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_${code}`,
    (p: { name: string }) => `The alias ${quoteName(p.name)} of an earlier item cannot be used in ${place}.`,
  );

const ALIAS_ERRORS = {
  aggregate: aliasErrorIn('AGGREGATE_FUNC', 'an aggregate'),
  window: aliasErrorIn('WINDOW', 'a window function'),
};

export const aliasInGroupBy = aliasErrorIn('GROUP_BY', 'an item that GROUP BY refers to');

/** The aliases so far. */
class AliasScope extends Scope {
  readonly aliases: NamedColumn[] = [];

  override findHere({ parts: [name, ...fields], tag }: NameTerm): Match | undefined {
    const found = tag === undefined ? this.aliases.filter((named) => sameName(named.name, name)) : [];
    if (found.length > 1) throw ambiguousAlias({ name });
    return found.length === 0 ? undefined : { named: found[0], fields };
  }
}

/** A name is first a column of `input`, then an earlier alias, and only then a column of an outer query. */
export function resolveItems(terms: readonly Term[], input: Resolved, context: Context): Item[] {
  const earlier = new AliasScope([], context.outer);
  const scope = new Scope(input.columns, earlier);
  const byPlaceholder = new Map<number, Item>();
  const itemsIn = (expression: Expression): Item[] =>
    byPlaceholder.size === 0 ? [] : columnsIn([expression]).flatMap(({ id }) => byPlaceholder.get(id) ?? []);

  return spreadStructs(terms, scope, context).flatMap((term): Item[] => {
    if (term.kind === 'star')
      return expandStar(term, scope).map((named) => ({ named, expression: named.column, term, uses: [] }));
    const expression = resolveTerm(term, scope, context);
    const uses = itemsIn(expression);
    if (uses.length > 0) {
      forEachPart(expression, (part) => {
        if (part.kind !== 'aggregate' && part.kind !== 'window') return;
        for (const { named } of itemsIn(part)) throw ALIAS_ERRORS[part.kind]({ name: named.name }, { at: term.origin });
      });
    }
    const whole = term.kind === 'name' ? term.whole : undefined;
    const name = whole !== undefined && scope.find(nameTerm(whole)) ? whole : outputName(term);
    const isPlain = expression.kind === 'column' && uses.length === 0;
    const column = isPlain ? expression : newColumn(name, expression);
    const named =
      isPlain && term.kind === 'name'
        ? { ...findName(term, scope).named, name, hidden: false }
        : unqualified(column, name);
    const item = { named, expression, term, uses };
    if (term.kind === 'alias' || (term.kind === 'name' && expression.kind !== 'column')) earlier.aliases.push(named);
    if (!isPlain) byPlaceholder.set(column.id, item);
    return [item];
  });
}

/** `expression` with each placeholder replaced by its item's expression. */
export function inlineItems(expression: Expression, items: readonly Item[]): Expression {
  const itemFor = ({ id }: Attribute): Item | undefined =>
    items.find((item) => item.named.column.id === id && item.expression !== item.named.column);
  return replaceParts(expression, (part) => {
    const item = part.kind === 'column' ? itemFor(part) : undefined;
    if (item) return inlineItems(item.expression, item.uses);
    if (part.kind !== 'subquery') return undefined;
    const used = part.plan.freeColumns.filter((column) => itemFor(column));
    if (used.length === 0) return undefined;
    const args = [...part.args, ...used].map((arg) => inlineItems(arg, items));
    return { ...part, args, standIns: [...(part.standIns ?? []), ...used] };
  });
}

/** Computes `values`, which are those of `items`. An item that uses others starts a further projection. */
export function projectItems(input: LogicalPlan, items: readonly Item[], values: readonly Expression[]): Resolved {
  let projection = new Projection(input);
  const computed = new Map<number, Attribute>();
  const columns = items.map(({ named, uses }, i) => {
    let value = values[i];
    if (uses.length > 0) {
      projection = new Projection(projection.plan);
      value = mapColumns(value, (column) => computed.get(column.id) ?? column);
    }
    const column = projection.columnFor(value, named.name);
    if (!input.outputIds.has(named.column.id)) computed.set(named.column.id, column);
    return { ...named, column };
  });
  return { plan: projection.plan, columns };
}
