/** The relations that only DataFrames build, since they depend on columns that the text of a query would list. */
import { defineError } from '../../core/errors.ts';
import { foldName, quoteName, sameName } from '../../core/names.ts';
import {
  arrayOf,
  type DataType,
  innerTypes,
  isIntegral,
  isNested,
  isNumeric,
  mapOf,
  sameType,
  sqlTypeName,
  structOf,
  Text,
} from '../../core/types.ts';
import { declaredLong, distinctNames } from '../../core/values/to-js.ts';
import { castTo, widerType } from '../expressions/coercion.ts';
import { literal } from '../expressions/expression.ts';
import { call } from '../functions/call.ts';
import { Projection } from '../plans/build.ts';
import type { ConformRelation, RenameRelation } from '../syntax/relations.ts';
import { nameTerm } from '../syntax/terms.ts';
import { withAliasesApart } from './aliases.ts';
import type { Context } from './context.ts';
import { resolveRelation } from './relations.ts';
import { type Resolved, Scope, unqualified, visibleColumns } from './scope.ts';
import { findName } from './terms/terms.ts';

const schemaMismatch = defineError(
  'CANNOT_UP_CAST_DATATYPE',
  (p: { column: string; actual: string; declared: string }) =>
    `${quoteName(p.column)} is ${p.actual}, but the schema declares ${p.declared}. Change the schema, or cast the column first.`,
);

/** As in Spark, a name that no column has changes nothing. */
export function resolveRename({ input, changes }: RenameRelation, context: Context): Resolved {
  const resolved = resolveRelation(input, context);
  const newNames = new Map(changes.map(([from, to]) => [foldName(from), to]));
  const columns = visibleColumns(resolved).flatMap((named) => {
    const name = newNames.get(foldName(named.name));
    return name === undefined ? named : name === null ? [] : { ...named, name, nameInTable: undefined };
  });
  return { plan: resolved.plan, columns };
}

export function withDistinctNames(resolved: Resolved): Resolved {
  const visible = visibleColumns(resolved);
  const names = distinctNames(visible.map(({ name }) => name));
  const newNames = new Map(visible.map((named, i) => [named, names[i]]));
  const columns = resolved.columns.map((named) => {
    const name = newNames.get(named) ?? named.name;
    return name === named.name ? named : { ...named, name, nameInTable: named.nameInTable ?? named.name };
  });
  return { plan: resolved.plan, columns };
}

function conformedNested(actual: DataType, declared: DataType): DataType | undefined {
  const [ours, theirs] = [innerTypes(actual), innerTypes(declared)];
  if (actual.kind !== declared.kind || ours.length !== theirs.length) return undefined;
  const inner = ours.map((type, i) => conformedType(type, theirs[i]));
  if (!inner.every((type) => type !== undefined)) return undefined;
  if (actual.kind !== 'struct' || declared.kind !== 'struct') {
    return actual.kind === 'array' ? arrayOf(inner[0]) : mapOf(inner[0], inner[1]);
  }
  const hasSameFields = declared.fields.every(({ name }, i) => sameName(name, actual.fields[i].name));
  return hasSameFields ? structOf(declared.fields.map((field, i) => ({ ...field, type: inner[i] }))) : undefined;
}

/** The type that a column takes under a declaration, if that fits. Integers that are declared numbers stay exact. */
function conformedType(actual: DataType, declared: DataType): DataType | undefined {
  if (actual.kind === 'void' || (isIntegral(actual) && isIntegral(declared))) return declared;
  if (isNested(declared)) return conformedNested(actual, declared);
  if (isIntegral(actual) && declared.kind === 'double') return declaredLong('number');
  const wider = isNumeric(actual) && isNumeric(declared) ? widerType(actual, declared) : actual;
  return wider && sameType(wider, declared) ? declared : undefined;
}

export function resolveConform({ input, schema }: ConformRelation, context: Context): Resolved {
  const resolved = withAliasesApart(resolveRelation(input, context), context);
  const scope = new Scope(resolved.columns);
  const projection = new Projection(resolved.plan);
  const columns = schema.map(({ name, type: declared, nullable }) => {
    const { column } = findName(nameTerm(name), scope).named;
    const type = conformedType(column.type, declared);
    if (!type)
      throw schemaMismatch({ column: name, actual: sqlTypeName(column.type), declared: sqlTypeName(declared) });
    const cast = castTo(column, type);
    const checked =
      cast.nullable && !nullable ? call('coalesce', cast, call('missing_value', literal(name, Text))) : cast;
    return unqualified({ ...projection.columnFor(checked, name), type }, name);
  });
  return { plan: projection.plan, columns };
}
