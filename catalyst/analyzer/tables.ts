/** Resolves the leaves of a query, and the relations that only name things. */

import { invariant, QuernError, unsupported } from '../../core/errors.ts';
import { closestName, foldName } from '../../core/names.ts';
import { scanOf } from '../plans/build.ts';
import type {
  AliasRelation,
  Catalog,
  FileRelation,
  Relation,
  SourceRelation,
  TableRelation,
} from '../syntax/relations.ts';
import type { Context } from './context.ts';
import { aliasCountMismatch, recursiveView, tableNotFound } from './errors.ts';
import { resolveRelation } from './relations.ts';
import { type Resolved, unqualified, visibleColumns } from './scope.ts';
import { unevenRows } from './terms/constants.ts';

export function lookUpTable(relation: TableRelation | FileRelation, catalog: Catalog): Relation | undefined {
  if (relation.kind === 'file') return catalog.findFile?.(relation.path);
  const { name } = relation;
  return catalog.find(name) ?? (name.length === 2 ? catalog.findFile?.(name[1], foldName(name[0])) : undefined);
}

export function resolveSource({ open, declared }: SourceRelation, context: Context): Resolved {
  const table = context.tables.get(open);
  invariant(table, 'The catalog changed while a query was being analyzed');
  if (table instanceof QuernError) throw table;
  const plan = scanOf(table);
  for (const { name, width } of declared?.() ?? []) {
    const column = width?.kind === 'char' && plan.output.find((each) => each.name === name);
    if (column) context.paddedColumns.set(column.id, width.length);
  }
  return { plan, columns: plan.output.map((column) => unqualified(column)) };
}

/** Resolves a view or a DataFrame, which sees nothing of the query that uses it. */
export const resolveApart = (relation: Relation, context: Context): Resolved =>
  resolveRelation(relation, { ...context, commonTables: new Map(), outer: undefined });

function qualified(resolved: Resolved, qualifier: readonly string[]): Resolved {
  return {
    plan: resolved.plan,
    columns: visibleColumns(resolved).map((named) => ({ ...named, qualifier, nameInTable: undefined })),
  };
}

export function resolveTable(relation: TableRelation, context: Context): Resolved {
  const { name } = relation;
  const commonTable = name.length === 1 ? context.commonTables.get(foldName(name[0])) : undefined;
  if (commonTable) return commonTable();
  const view = lookUpTable(relation, context.catalog);
  const written = name.join('.');
  if (!view)
    throw tableNotFound({
      name: written,
      nearest: closestName(written, [...context.commonTables.keys(), ...context.catalog.names()]),
    });
  if (context.views.includes(view)) throw recursiveView({ name: written });
  return qualified(
    resolveApart(view, { ...context, views: [...context.views, view] }),
    context.catalog.fullName?.(name) ?? name,
  );
}

export function resolveFile(relation: FileRelation, context: Context): Resolved {
  const source = lookUpTable(relation, context.catalog);
  if (!source) throw unsupported({ feature: `Reading '${relation.path}' as a table` });
  return resolveApart(source, context);
}

export function resolveAlias({ input, name, columns: names }: AliasRelation, context: Context): Resolved {
  const { plan, columns } = qualified(resolveRelation(input, context), name === undefined ? [] : [name]);
  if (!names) return { plan, columns };
  if (names.length !== columns.length && input.kind === 'values')
    throw unevenRows({ row: 1, expected: names.length, actual: columns.length });
  if (names.length !== columns.length) throw aliasCountMismatch({ names: names.length, columns: columns.length });
  return { plan, columns: columns.map((named, i) => ({ ...named, name: names[i] })) };
}
