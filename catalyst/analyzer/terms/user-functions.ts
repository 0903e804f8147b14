import { unsupported } from '../../../core/errors.ts';
import { quoteName } from '../../../core/names.ts';
import { newColumn } from '../../expressions/expression.ts';
import type { SqlFunction } from '../../functions/definition.ts';
import { Transform } from '../../plans/javascript.ts';
import type { TransformRelation } from '../../syntax/relations.ts';
import type { CallTerm } from '../../syntax/terms.ts';
import type { TableFunction } from '../../table-functions/definition.ts';
import type { Context } from '../context.ts';
import { resolveRelation } from '../relations.ts';
import { type Resolved, unqualified, visibleColumns } from '../scope.ts';

const find = (term: CallTerm, { catalog }: Context): SqlFunction | TableFunction | undefined =>
  term.find?.() ?? catalog.findFunction?.(term.name);

const givesRows = (definition: SqlFunction | TableFunction): definition is TableFunction => 'produce' in definition;

export function userFunction(term: CallTerm, context: Context): SqlFunction | undefined {
  const definition = find(term, context);
  if (!definition || !givesRows(definition)) return definition;
  throw unsupported({ feature: `Calling the table function ${quoteName(term.name)} outside FROM or a LATERAL VIEW` });
}

export function userTableFunction(term: CallTerm, context: Context): TableFunction | undefined {
  const definition = find(term, context);
  return definition && givesRows(definition) ? definition : undefined;
}

export function resolveTransform(relation: TransformRelation, context: Context): Resolved {
  const { name, schema, isRowWise } = relation;
  const input = resolveRelation(relation.input, context);
  const inputs = visibleColumns(input).map((named) => ({ ...named.column, name: named.name }));
  const columns = schema.map((field) => newColumn(field.name, field));
  const transform = relation.transformFor(inputs);
  return {
    plan: new Transform({ name, inputs, columns, isRowWise, transform }, input.plan),
    columns: columns.map((column) => unqualified(column)),
  };
}
