import { defineError } from '../../../core/errors.ts';
import { foldName, quoteName } from '../../../core/names.ts';
import type { CommonTable, WithRelation } from '../../syntax/relations.ts';
import { usesOfTable } from '../../syntax/search.ts';
import type { Context } from '../context.ts';
import { resolveRelation } from '../relations.ts';
import type { Resolved } from '../scope.ts';
import { resolveRecursive } from './recursive.ts';
import { isVolatile, readAs, sharedTable } from './stored.ts';

const duplicateCommonTable = defineError(
  'DUPLICATED_CTE_NAMES',
  (p: { name: string }) => `WITH defines ${quoteName(p.name)} more than once.`,
);

const levelsWithoutRecursion = defineError(
  'INVALID_SQL_SYNTAX',
  () => 'MAX RECURSION LEVEL can only be given in a WITH RECURSIVE.',
);

/**
 * Resolves a definition at once, so that an unused one is checked too, and gives the way to use it. Each use is a copy,
 * which the optimizer fits to its place, unless copies could give different rows.
 */
function define(definition: CommonTable, clause: WithRelation, context: Context): () => Resolved {
  const resolve = (): Resolved =>
    clause.recursive ? resolveRecursive(definition, context) : resolveRelation(definition, context);
  const first = resolve();
  const mayBeReadAgain = (): boolean => clause.recursive === true || usesOfTable(clause, definition.name) > 1;
  if (isVolatile(first.plan) && mayBeReadAgain()) {
    const table = sharedTable(definition.name, first, context);
    return () => readAs(table, definition.name);
  }
  const unused = [first];
  return () => unused.pop() ?? resolve();
}

export function resolveWith(clause: WithRelation, context: Context): Resolved {
  const defined = new Set<string>();
  let inner = context;
  for (const definition of clause.definitions) {
    const [name, at] = [foldName(definition.name), definition.origin];
    if (defined.size === defined.add(name).size) throw duplicateCommonTable({ name }, { at });
    if (definition.maxLevels !== undefined && !clause.recursive) throw levelsWithoutRecursion({}, { at });
    inner = { ...inner, commonTables: new Map(inner.commonTables).set(name, define(definition, clause, inner)) };
  }
  return resolveRelation(clause.input, inner);
}
