import { type DerivedRelation, type KnownInput, newTag } from '../syntax/derived.ts';
import { nameTerm } from '../syntax/terms.ts';
import type { Context } from './context.ts';
import { resolveRelation } from './relations.ts';
import { type Resolved, Scope, visibleColumns } from './scope.ts';
import { findName } from './terms/terms.ts';

/** Gives each column a tag of its own. */
function prepared(input: Resolved, name: string): { resolved: Resolved; known: KnownInput } {
  const tagged = visibleColumns(input).map((named) => ({
    ...named,
    tags: { tag: newTag(), name: named.name, earlier: named.tags },
  }));
  const columns = tagged.map(({ name, column: { type, nullable }, tags: { tag } }) => ({
    name,
    type,
    nullable,
    term: { ...nameTerm(name), tag },
  }));
  const scope = new Scope(tagged);
  const find: KnownInput['find'] = (wanted) => columns[scope.columns.indexOf(findName(nameTerm(wanted), scope).named)];
  return {
    resolved: { plan: input.plan, columns: tagged },
    known: { relation: { kind: 'table', name: [name] }, columns, find },
  };
}

/** The inputs are resolved first, and the derived relation reads them as common tables. */
export function resolveDerived({ inputs, derive }: DerivedRelation, context: Context): Resolved {
  const commonTables = new Map<string, () => Resolved>();
  const knownInputs = inputs.map((input, i) => {
    const name = `input ${i}`;
    const { resolved, known } = prepared(resolveRelation(input, context), name);
    commonTables.set(name, () => resolved);
    return known;
  });
  return resolveRelation(derive(...knownInputs), { ...context, commonTables });
}
